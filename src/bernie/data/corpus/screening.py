"""Looks at the start of each file of a corpus, before any time is spent on it."""

from collections.abc import Iterator
from itertools import chain

from bernie.data.examples import SHOWN, quoted
from bernie.data.tokenizer import Tokenizer
from bernie.data.unreadable import require_readable
from bernie.errors import note

_SAMPLE_CHARS, _ENOUGH_CHARS = 20_000, 1000
_FILES_SHOWN, _MOST_UNJUDGED = 5, 2000

Texts = Iterator[tuple[str, str]]  # each with its place, for messages


class Screening:
    """Shows a few texts, and refuses what the vocabulary cannot read. Without one, does neither."""

    def __init__(self, tokenizer: Tokenizer | None) -> None:
        self.tokenizer, self.files, self.judged = tokenizer, 0, False
        self.unjudged: list[str] = []  # one short file in another language proves nothing

    def __call__(self, name: str, texts: Texts) -> Texts:
        if self.tokenizer is None:
            return texts
        head, size = [], 0
        for item in texts:
            head.append(item)
            if (size := size + len(item[1]) + 1) > _SAMPLE_CHARS:
                break
        sample = [text for _, text in head if text.strip()]
        self.files += 1
        if sample and self.files <= _FILES_SHOWN:
            note("\n  ".join([f"Examples from {name}:", *map(quoted, sample[:SHOWN])]))
        if size >= _ENOUGH_CHARS:
            require_readable(name, sample, self.tokenizer)
            self.judged = True
        elif len(self.unjudged) < _MOST_UNJUDGED:
            self.unjudged += sample
        return chain(head, texts)

    def finish(self, name: str) -> None:
        """The short files are judged together, if there were no others."""
        if self.tokenizer and not self.judged:
            require_readable(name, self.unjudged, self.tokenizer)
