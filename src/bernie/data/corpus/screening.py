"""Watches a corpus as it is read: shows a few texts, and refuses files that are unreadable."""

from collections.abc import Iterator

from bernie.data.examples import SHOWN, quoted
from bernie.data.tokenizer import Tokenizer
from bernie.data.unreadable import Sample, require_readable
from bernie.errors import note

_FILES_SHOWN, _EXCERPTS_OF_A_FILE = 5, 32
_ENOUGH_CHARS = 1000  # a shorter file in another language counts only towards the whole corpus
_EARLY_CHARS = 5_000_000  # a large file is judged here too, so that the refusal comes soon

Texts = Iterator[tuple[str, str]]  # each with its place, for messages


class Screening:
    """Without a tokenizer, it lets the texts pass."""

    def __init__(self, tokenizer: Tokenizer | None) -> None:
        self.tokenizer, self.files, self.whole = tokenizer, 0, Sample()

    def __call__(self, name: str, texts: Texts) -> Texts:
        if self.tokenizer is None:
            yield from texts
            return
        self.files += 1
        own, shown = Sample(_EXCERPTS_OF_A_FILE), 0 if self.files <= _FILES_SHOWN else SHOWN
        for where, text in texts:
            if shown < SHOWN and text.strip():
                note(f"Examples from {name}:\n" * (shown == 0) + f"  {quoted(text)}")
                shown += 1
            own.add(text)
            self.whole.add(text)
            if own.size - len(text) < _EARLY_CHARS <= own.size:
                require_readable(name, own, self.tokenizer)
            yield where, text
        if own.size >= _ENOUGH_CHARS:
            require_readable(name, own, self.tokenizer)

    def finish(self, name: str) -> None:
        if self.tokenizer:
            require_readable(name, self.whole, self.tokenizer)
