import pickle
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bernie.data import characters
from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.errors import BernieError

LETTERS = "abcdeABC12éσςiᄒ"
VOCABULARY = [
    *SPECIAL_TOKENS,
    *"好吃的北京他住在上海，。-=[]$",
    *LETTERS,
    *(f"##{letter}" for letter in LETTERS + "ᅡᆫ京"),
    *["ab", "##cd", "北京", "a-b", "a b"],
]
SETTINGS = [
    TokenizerSettings(),
    TokenizerSettings(lowercase=False),
    TokenizerSettings(strip_accents=False),
    TokenizerSettings(lowercase=False, strip_accents=True),
    TokenizerSettings(split_chinese=False),
    TokenizerSettings(added=("北京", "a-b", "ab")),
    TokenizerSettings(added=("a b",)),
]
# Characters that normalising drops, expands, reorders or replaces.
TRICKY = "\x00\ufffd\u200b\u00ad\x1c\x85\u3000\u2028\t\r\n\u0301\u0323\U0001d165\u302e"
TRICKY += "≠İΣ한\uf900;🦩"
PIECES = st.sampled_from([*VOCABULARY, *TRICKY, " ", " ", "a" * 101]) | st.characters(codec="utf-8")


@cache
def make(options=SETTINGS[0]):
    return Tokenizer(VOCABULARY, options)


def rows(tokens):
    return np.stack([tokens.ids, tokens.starts, tokens.ends], 1).tolist()


def library_rows(tokenizer, text):
    encoding = tokenizer.backend.encode(text, add_special_tokens=False)
    return [[i, *span] for i, span in zip(encoding.ids, encoding.offsets, strict=True)]


@pytest.mark.parametrize("options", SETTINGS)
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.lists(PIECES, max_size=40).map("".join), max_size=6))
def test_fast_path_equals_the_library(options, texts):
    tokenizer = make(options)
    texts = [*texts, "好" * 1000]  # enough to take the fast path
    assert list(map(rows, tokenizer.encode(texts))) == [library_rows(tokenizer, t) for t in texts]


def test_texts_in_several_blocks(monkeypatch):
    monkeypatch.setattr(characters, "_BLOCK_CHARS", 50)
    texts = ["", "abcd 好" * 100, "", "北京", " ", "ab" * 30, ""] * 3
    assert list(map(rows, make().encode(texts))) == [library_rows(make(), t) for t in texts]
    assert make().encode([]) == []


@pytest.mark.parametrize("copies", [1, 100])
def test_offsets_index_the_untouched_text(copies):
    tokenizer = make()
    emoji, spaces = tokenizer.encode(["好🦩 🦚吃的北京", "他  住在\u3000上海\r\n"] * copies)[-2:]
    assert rows(emoji)[1:3] == [[tokenizer.unk, 1, 2], [tokenizer.unk, 3, 4]]
    assert (emoji.starts[-2], emoji.ends[-1]) == (6, 8)
    assert (spaces.starts[-2], spaces.ends[-1]) == (6, 8)


@pytest.mark.parametrize("copies", [1, 100])
def test_a_repeated_entry_keeps_its_place_and_its_last_id_wins(copies):
    tokenizer = Tokenizer(["a", "$", "b", "$", "c", *SPECIAL_TOKENS], TokenizerSettings())
    tokenizer = pickle.loads(pickle.dumps(tokenizer))
    assert len(tokenizer) == 5 + len(SPECIAL_TOKENS)
    assert tokenizer.encode(["a $ b c"] * copies)[-1].ids.tolist() == [0, 3, 2, 4]


def test_text_never_gives_a_special_token():
    assert make().sep not in make().encode(["好[SEP]好"])[0].ids


def test_join():
    tokenizer = make()
    sequence = tokenizer.join([np.array([7, 8]), np.array([9])])
    assert sequence.ids.tolist() == [tokenizer.cls, 7, 8, tokenizer.sep, 9, tokenizer.sep]
    assert sequence.type_ids.tolist() == [0, 0, 0, 0, 1, 1]


def test_a_vocabulary_of_another_kind_is_refused():
    with pytest.raises(BernieError, match=r"lacks \[PAD\]"):
        Tokenizer(["<s>", "a"], TokenizerSettings())
