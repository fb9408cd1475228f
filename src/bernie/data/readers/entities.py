"""Records for tagging, from a text or its tokens, and from tags or spans."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from bernie.data.readers.cells import as_text, is_blank, native, structured
from bernie.data.readers.offsets import Mark, counts_unevenly, settle_counting, trim
from bernie.data.readers.spans import holds_spans, read_marks, read_spans
from bernie.data.readers.table import Row, Tally
from bernie.data.readers.tags import TagStyle, align_tokens, holds_tags, join_tokens, split_cell
from bernie.data.records import Record, Span
from bernie.errors import BernieError
from bernie.options import Offsets


class EntityReader:
    """Reads the rows of one file, which all spell their tags and count their offsets alike."""

    def __init__(
        self, name: str, rows: list[Row], text: str | None, gold: list[Any], offsets: Offsets | None
    ) -> None:
        """`gold` has each row's cell of tags or spans."""
        self.gold = [_parsed(cell, where) for cell, (where, _) in zip(gold, rows, strict=True)]
        self.tags = [cell for cell in self.gold if isinstance(cell, list) and not holds_spans(cell)]
        # Among spans, a word such as "none" is a slip, and no bare type.
        tags = () if any(map(holds_spans, self.gold)) else chain.from_iterable(self.tags)
        self.style = TagStyle.of(Counter(tags))
        self.counting = settle_counting(name, self._uneven(rows, text or ""), offsets)

    def _uneven(self, rows: list[Row], key: str) -> Iterator[tuple[str, str, list[Mark]]]:
        for (where, cells), gold in zip(rows, self.gold, strict=True):
            text = cells.get(key)
            if isinstance(text, str) and counts_unevenly(text) and holds_spans(gold):
                yield where, as_text(text, where), read_marks(gold, where)

    def record(self, text: Any, tokens: Any, gold: Any, where: str, tally: Tally) -> Record:
        """From a row's cells of text and tokens, and its item of `self.gold`."""
        if holds_spans(gold) or (gold in ([], {}) and native(text) is not None):
            if native(text) is None:
                raise BernieError(f"{where}: offsets count characters, so the record needs a text.")
            record = Record(as_text(text, where), where=where)
            spans = read_spans(record.text, gold, where, self.counting)
        else:
            tags, text = split_cell(gold, where), native(text)
            record = tokenized_record(text, native(tokens), where, len(tags)) or token_record(
                text, where, len(tags)
            )
            spans = self.style.decode(tags, record.words or [], where)
        # A selection often catches the space beside a name, which no prediction includes.
        trimmed = {Span(span.type, *trim(record.text, span.start, span.end)) for span in spans}
        record.spans = sorted(
            (span for span in trimmed if span.start < span.end), key=lambda s: (*s[1:], s.type)
        )
        for _ in range(len(trimmed) - len(record.spans)):
            tally.add("Spans left out, since they hold only spaces", where)
        return record


def _parsed(cell: Any, where: str) -> Any:
    """A list of tags, or spans as they are. None for an empty cell."""
    if is_blank(cell):
        return None
    value = structured(cell)
    return value if isinstance(value, dict) or holds_spans(value) else split_cell(value, where)


def tokenized_record(text: Any, tokens: Any, where: str, count: int | None = None) -> Record | None:
    """The record of a `tokens` cell and of any text beside it. None if the cell holds no tokens."""
    if is_blank(tokens):
        return None
    if is_blank(text):
        return token_record(tokens, where, count)
    text, split = as_text(text, where), split_cell(tokens, where)
    if (words := align_tokens(split, text)) is not None:
        return Record(text, words=words, where=where)
    if split and isinstance(structured(tokens), list):
        raise BernieError(
            f"{where}: the tokens {split!r:.60} do not spell the text {text!r:.60}.\n"
            "Correct them, or choose one of the two with --text-column."
        )
    return None  # a count of words, say


def token_record(cell: Any, where: str, count: int | None = None) -> Record:
    """A record of given tokens. `count` tags may also stand for a text's characters."""
    tokens = split_cell(cell, where)
    if len(tokens) != count and isinstance(cell, str) and len(cell) == count:
        return Record(cell, words=[(i, i + 1) for i in range(count)], where=where)
    text, words = join_tokens(tokens, where)
    return Record(text, words=words, where=where)


def holds_entities(cell: Any) -> bool:
    return holds_spans(cell) or holds_tags(cell)
