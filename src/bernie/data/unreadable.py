"""Text that is mostly unknown to the vocabulary, on which any result would be noise."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from bernie.data.batch import Ints, Sequence
from bernie.data.records import Record
from bernie.data.tokenizer import Tokenizer, Tokens
from bernie.data.writers import UNREADABLE, Result
from bernie.errors import BernieError

_EXCERPT_CHARS = 100


def unknown_characters(tokens: Tokens, tokenizer: Tokenizer) -> Ints:
    """How many are unknown, and how many are known. Any vocabulary knows punctuation, so it is
    not counted."""
    sizes = tokens.ends - tokens.starts
    unknown, known = tokens.ids == tokenizer.unk, tokenizer.is_word[tokens.ids]
    return np.array([sizes[unknown].sum(), sizes[known].sum()])


def is_unreadable(texts: list[str], tokenizer: Tokenizer) -> bool:
    unknown, known = np.sum([unknown_characters(t, tokenizer) for t in tokenizer.encode(texts)], 0)
    return bool(unknown > known)


class Sample:
    """Excerpts at even distances through a stream of texts, so that all characters count alike."""

    def __init__(self, most: int = 512) -> None:
        self.most, self.size, self.step = most, 0, 1
        self.excerpts: list[str] = []  # the nth holds character n * step

    def add(self, text: str) -> None:
        start, self.size = self.size, self.size + len(text)
        while self.size > self.most * self.step:
            self.excerpts, self.step = self.excerpts[::2], 2 * self.step
        for place in range(len(self.excerpts) * self.step - start, len(text), self.step):
            first = max(0, min(place, len(text) - _EXCERPT_CHARS))
            self.excerpts.append(text[first : first + _EXCERPT_CHARS])


def require_readable(name: str, texts: Iterable[str] | Sample, tokenizer: Tokenizer) -> None:
    sample = texts if isinstance(texts, Sample) else Sample()
    for text in () if isinstance(texts, Sample) else texts:
        sample.add(text)
    pairs = list(zip(sample.excerpts, tokenizer.encode(sample.excerpts), strict=True))
    shares = (unknown_characters(tokens, tokenizer) / len(text) for text, tokens in pairs)
    unknown, known = sum(shares, np.zeros(2))
    if unknown > known:
        words = Counter(
            text[tokens.starts[i] : tokens.ends[i]][:12]
            for text, tokens in pairs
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


def flagged(
    records: list[Record],
    results: Iterable[Result],
    windows: list[list[Sequence]],
    tokenizer: Tokenizer,
) -> Iterator[Result]:
    """Each result with its record's id, and with a flag if the model cannot read that record."""
    # Only records with an unknown token are looked at again, which in most files is few.
    ids, suspects = [sequence.ids for own in windows for sequence in own], set()
    if ids and (unknown := np.flatnonzero(np.concatenate(ids) == tokenizer.unk)).size:
        ends = np.cumsum([sum(map(len, own)) for own in windows])
        suspects.update(ends.searchsorted(unknown, "right").tolist())
    for number, (record, result) in enumerate(zip(records, results, strict=True)):
        if number in suspects and is_unreadable([record.text, record.pair or ""], tokenizer):
            result = result | {UNREADABLE: True}
        yield result if record.id is None else {"id": record.id} | result
