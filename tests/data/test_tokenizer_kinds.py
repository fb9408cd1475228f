"""Byte-level BPE and SentencePiece: offsets, words, templates and the way back to text."""

import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_tokenizers import KINDS, SPECIAL, TEXT, tokenizer_of

from bernie.data.corpus.annotate import Annotator
from bernie.data.vocabulary import add_terms

pytestmark = pytest.mark.parametrize("tokenizer", list(map(tokenizer_of, KINDS)), ids=KINDS)
PIECES = [*TEXT.split(), *SPECIAL, *"  \n\t\r\u3000\u200b\u200d\u0301👍🏽北京。é½ﬁ▁Ġ", "＜s＞"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=12).map("".join)
quickly = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def words(tokenizer, text):
    (tokens,) = tokenizer.encode([text])
    edges = [*np.flatnonzero(tokens.word_starts), len(tokens)]
    return [text[tokens.starts[first] : tokens.ends[stop - 1]] for first, stop in pairwise(edges)]


def test_words_have_exact_offsets(tokenizer):
    found = words(tokenizer, "  Anna  Ångström,\n\n👍🏽 张三 Ġorġ ")
    assert found == ["Anna", "Ångström", ",", "👍🏽", "张", "三", "Ġorġ"]


@quickly
@given(text=TEXTS)
def test_words_hold_each_character_once_and_no_outer_space(tokenizer, text):
    found = words(tokenizer, text)
    assert all(word and word == word.strip() for word in found)
    if text == tokenizer.normalize(text):
        assert "".join("".join(found).split()) == "".join(text.split())


@quickly
@given(text=TEXTS)
def test_an_answer_starts_and_ends_where_a_word_does(tokenizer, text):
    (tokens,) = tokenizer.encode([text])
    may_start, may_end = tokens.word_edges()
    spans = zip(tokens.starts[may_start], tokens.ends[may_end], strict=True)
    assert [text[start:end] for start, end in spans] == words(tokenizer, text)


@quickly
@given(documents=st.lists(TEXTS, min_size=1, max_size=3), turns=st.booleans())
def test_any_text_can_be_prepared(tokenizer, documents, turns):
    chunk = Annotator(tokenizer, ["北京"], ["river museum"], turns)(documents)
    assert (np.diff([*chunk.sentence_starts, len(chunk.ids)]) > 0).all()
    assert len(chunk.document_starts) == sum(bool(words(tokenizer, d)) for d in documents)


def test_special_tokens_in_a_text_stay_text(tokenizer):
    for copy in tokenizer, pickle.loads(pickle.dumps(tokenizer)):
        (tokens,) = copy.encode([f"{' '.join(SPECIAL)} a{'b'.join(SPECIAL)}"])
        assert not np.isin(tokens.ids, tokenizer.special_ids).any()


def test_pairs_follow_the_models_template(tokenizer):
    parts = [tokens.ids for tokens in tokenizer.encode(["Anna lives", "北京"])]
    sequence = tokenizer.join(parts)
    cls, sep = tokenizer.cls, tokenizer.sep
    assert sequence.ids.tolist() == [cls, *parts[0], sep, sep, *parts[1], sep]
    assert not sequence.type_ids.any()
    assert list(map(list, tokenizer.template.split(sequence.ids))) == list(map(list, parts))


@pytest.mark.parametrize(
    ("before", "after"), [("", "Anna lives."), ("Anna", " lives in Oslo."), ("张三", "住在北京。")]
)
def test_generated_tokens_read_as_text(tokenizer, before, after):
    ids = tokenizer.encode([after])[0].ids.tolist()
    assert "".join(map(tokenizer.detokenizer(before), ids)) == after


def test_added_terms_are_single_tokens(tokenizer):
    extended, pieces = add_terms(tokenizer, ["aspirin", "干净房间", "aspirin"])
    assert list(pieces) == [len(tokenizer), len(tokenizer) + 1]
    assert pieces[len(tokenizer)] == tokenizer.encode([" aspirin"])[0].ids.tolist()
    text = "she works for aspirin. 在干净房间工作"
    ids = extended.encode([text])[0].ids.tolist()
    assert [i for i in ids if i in pieces] == list(pieces)
    assert "".join(map(extended.detokenizer(), ids)) == text
    assert np.array_equal(extended.encode([TEXT])[0].ids, tokenizer.encode([TEXT])[0].ids)
    assert add_terms(extended, ["aspirin"])[1] == {}
