"""Text that is mostly unknown to the vocabulary, on which any result would be noise."""

from collections import Counter

import numpy as np

from bernie.data.batch import Ints
from bernie.data.tokenizer import Tokenizer, Tokens
from bernie.errors import BernieError

_SAMPLE_TEXTS, _SAMPLE_CHARS = 2000, 2000


def unknown_characters(tokens: Tokens, tokenizer: Tokenizer) -> Ints:
    """How many are unknown, and how many are known. Any vocabulary knows punctuation, so it is
    not counted."""
    sizes = tokens.ends - tokens.starts
    unknown, known = tokens.ids == tokenizer.unk, tokenizer.is_word[tokens.ids]
    return np.array([sizes[unknown].sum(), sizes[known].sum()])


def is_unreadable(texts: list[str], tokenizer: Tokenizer) -> bool:
    unknown, known = np.sum([unknown_characters(t, tokenizer) for t in tokenizer.encode(texts)], 0)
    return bool(unknown > known)


def require_readable(name: str, texts: list[str], tokenizer: Tokenizer) -> None:
    """Judges by a sample from all over the file."""
    texts = [text[:_SAMPLE_CHARS] for text in texts[:: 1 + len(texts) // _SAMPLE_TEXTS]]
    encoded = tokenizer.encode(texts)
    unknown, known = sum((unknown_characters(t, tokenizer) for t in encoded), np.zeros(2))
    if unknown > known:
        words = Counter(
            text[tokens.starts[i] : tokens.ends[i]][:12]
            for text, tokens in zip(texts, encoded, strict=True)
            for i in np.flatnonzero(tokens.ids == tokenizer.unk)
        )
        examples = " ".join(word for word, _ in words.most_common(6))
        raise BernieError(
            f"{name}: {unknown / (unknown + known):.0%} of the text is unknown to the model's "
            f"vocabulary, such as: {examples}\n"
            "If that is garbled, the file was read in the wrong encoding: name its own, as in "
            "--encoding FILE=utf-8.\n"
            "Otherwise the model is for another language, or the wrong column was read."
        )
