"""Make a domain's terms tokens of their own, in the way that suits each kind of tokenizer."""

from collections.abc import Iterable

import tokenizers

from bernie.data.alignment import is_letter
from bernie.data.spacing import CJK
from bernie.data.tokenizer import Tokenizer
from bernie.data.wordpiece import MAX_WORD_CHARS, PREFIX, Definition, added_token


def add_terms(tokenizer: Tokenizer, terms: Iterable[str]) -> tuple[Tokenizer, dict[int, list[int]]]:
    """A tokenizer in which each word of the terms is one token, and each new id's old pieces.

    Existing ids stay as they are.
    """
    words = list(dict.fromkeys(word for term in terms for word in term.split()))
    pieces = {}
    for word, forms in zip(words, tokenizer.spellings(words), strict=True):
        ids = forms[-1 if CJK.match(word) else 0].tolist()
        if (len(ids) > 1 or ids == [tokenizer.unk]) and word not in tokenizer.special:
            pieces[word] = ids
    if tokenizer.is_wordpiece:
        entries, definition = _extend_wordpiece(tokenizer, pieces)
    elif isinstance(tokenizer.backend.model, tokenizers.models.Unigram):
        entries, definition = _extend_unigram(tokenizer, pieces)
    else:
        entries, definition = _extend_bpe(tokenizer, pieces)
    extended = Tokenizer([*tokenizer.vocabulary, *entries], definition, tokenizer.special)
    return extended, {i: pieces[word] for i, word in enumerate(entries.values(), len(tokenizer))}


# Each of these returns the new entries, with the word that each stands for, and the tokenizer.json.
Extension = tuple[dict[str, str], Definition]


def _extend_wordpiece(tokenizer: Tokenizer, words: Iterable[str]) -> Extension:
    entries: dict[str, str] = {}
    ids, old = dict(tokenizer.ids), tokenizer.definition
    added = {token["content"]: token for token in old["added_tokens"]}
    for word in words:
        parts = tokenizer.pre_tokenize(word)
        if (entry := "".join(parts)) in added or entry.startswith(PREFIX):
            continue
        if entry not in ids:
            ids[entry], entries[entry] = len(tokenizer) + len(entries), word
        # WordPiece never sees across Chinese characters or punctuation, so those are matched first.
        if len(parts) > 1 or len(entry) > MAX_WORD_CHARS:
            added[entry] = added_token(entry, ids[entry])
    model = old["model"] | {"vocab": ids}
    return entries, old | {"model": model, "added_tokens": list(added.values())}


def _extend_unigram(tokenizer: Tokenizer, words: Iterable[str]) -> Extension:
    """A piece with the best possible score wins over any way to spell it in parts."""
    entries: dict[str, str] = {}
    for word in words:
        entry = "".join(tokenizer.pre_tokenize(word))
        entry = entry.removeprefix(tokenizer.space) if CJK.match(word) else entry
        if entry not in tokenizer.ids:
            entries.setdefault(entry, word)
    model = tokenizer.definition["model"]
    later = [*tokenizer.vocabulary[len(model["vocab"]) :], *entries]  # ids are places in this list
    scored = [*model["vocab"], *([entry, 0.0] for entry in later)]
    return entries, tokenizer.definition | {"model": model | {"vocab": scored}}


def _extend_bpe(tokenizer: Tokenizer, words: Iterable[str]) -> Extension:
    """New merges would change other words too, so terms are matched before any merging."""
    entries: dict[str, str] = {}
    added = {token["content"]: token for token in tokenizer.definition["added_tokens"]}
    for word in words:
        known = tokenizer.ids.get(word)
        # An entry may look like the word and stand for other bytes, as "é" does.
        if word in added or (known is not None and tokenizer.token_text(known) != word):
            continue
        if known is None:
            known, entries[word] = len(tokenizer) + len(entries), word
        whole = is_letter(word[0]) and is_letter(word[-1])
        added[word] = added_token(word, known) | {"lstrip": True, "single_word": whole}
    return entries, tokenizer.definition | {"added_tokens": list(added.values())}
