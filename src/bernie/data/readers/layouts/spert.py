"""SpERT and GENIA, as in CoNLL04 and SciERC: entities whose start and end count `tokens`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from bernie.data.readers.cells import as_offset, is_blank, native, structured
from bernie.data.readers.fields import Entities
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.links import link_columns
from bernie.data.readers.offsets import Mark
from bernie.data.readers.spans import holds_spans, read_marks
from bernie.data.readers.table import SAMPLE_ROWS, Cells, Row
from bernie.data.readers.tags import align_tokens, join_tokens, split_cell
from bernie.errors import BernieError, note

_GOLD = ("entities", "entity_mentions", "spans", "ner")
Place = tuple[int, int]


class _Sentence(NamedTuple):
    text: str
    words: list[Place]
    marks: list[Mark]


class Spert(Layout):
    def recognise(self, reading: Reading) -> bool:
        if not (reading.labelled and reading.all_rows(lambda row: "tokens" in row)):
            return False
        if reading.all_rows(lambda r: {"entities", "relations"} <= r.keys() and "text" not in r):
            return True
        if not (reading.may_hold(Entities) and (key := _gold_key(reading))):
            return False
        marked = [(where, row) for where, row in reading.rows if holds_spans(row.get(key))]
        try:
            sentences = [_sentence(row, key, where) for where, row in marked[:SAMPLE_ROWS]]
        except BernieError:  # these may be further fields of a row with a class
            return False
        if reading.all_rows(lambda row: is_blank(row.get("text"))):
            return True
        # Beside a text, offsets count its characters unless they plainly do not.
        marks = [(own, mark) for own in sentences for mark in own.marks]
        cut = sum(not _fits_characters(*own) for own in marks)
        plain = 2 * cut > len(marks) and all(_fits_tokens(*own) for own in marks)
        return plain and not reading.options.offsets

    def convert(self, reading: Reading) -> Iterator[Row]:
        key = _gold_key(reading) or "entities"
        rows = [(where, row, _sentence(row, key, where)) for where, row in reading.rows]
        marks = [(own, mark) for _, _, own in rows for mark in own.marks]
        # What `predict` writes for tokens counts the characters of their text, and quotes it.
        characters = all(mark[1] and _fits_characters(own, mark) for own, mark in marks)
        single = sum(span.start == span.end for _, (span, _) in marks)
        if inclusive := single > 1 and 10 * single > len(marks):
            note(
                f"{reading.name}: an entity's end is its last token, since many equal their start."
            )
        if reading.options.label_column == key:
            reading.use_columns(label_column="entities")
        for where, cells, (text, words, own) in rows:
            row = {name: cell for name, cell in cells.items() if name != key} | {"text": text}
            spans = [(start, end, type) for (type, start, end), _ in own]
            if not characters:
                convert = partial(_characters, words, inclusive, where)
                spans = [(*convert(start, end), type) for start, end, type in spans]
                for name in link_columns(list(row)) if reading.reads_links else ():
                    row[name] = _converted(structured(row[name]), convert)
            yield where, row | {"entities": None if is_blank(cells.get(key)) else spans}


def _characters(words: list[Place], inclusive: bool, where: str, start: Any, end: Any) -> Place:
    start, end = as_offset(start, where), as_offset(end, where)
    if not 0 <= start < end + inclusive <= len(words):
        raise BernieError(
            f"{where}: {start}-{end} is no entity among {len(words)} tokens. "
            "Count tokens from 0, with the end exclusive."
        )
    return words[start][0], words[end + inclusive - 1][1]


def _converted(value: Any, convert: Callable[[Any, Any], Place]) -> Any:
    """Relations or events whose spans, at any depth, count characters."""
    if isinstance(value := native(value), list):
        return [_converted(item, convert) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("start") is None or value.get("end") is None:
        return {key: _converted(item, convert) for key, item in value.items()}
    start, end = convert(value["start"], value["end"])
    return value | {"start": start, "end": end, "text": None}  # its spacing may be another


def _gold_key(reading: Reading) -> str | None:
    keys = [reading.options.label_column] if reading.options.label_column else _GOLD
    held = (key for key in keys if any(holds_spans(row.get(key)) for _, row in reading.rows))
    return next(held, None)


def _sentence(row: Cells, key: str, where: str) -> _Sentence:
    tokens, text = split_cell(row.get("tokens"), where), row.get("text")
    marks = [] if is_blank(row.get(key)) else read_marks(structured(row[key]), where)
    if is_blank(text):
        return _Sentence(*join_tokens(tokens, where), marks)
    if not isinstance(text, str) or (words := align_tokens(tokens, text)) is None:
        raise BernieError(f"{where}: the tokens do not spell the text. Correct them.")
    return _Sentence(text, words, marks)


def _fits_characters(sentence: _Sentence, mark: Mark) -> bool:
    (_, start, end), mention = mark
    if mention is not None:
        return bool(sentence.text[start:end] == mention)
    return any(start == a for a, _ in sentence.words) and any(end == b for _, b in sentence.words)


def _fits_tokens(sentence: _Sentence, mark: Mark) -> bool:
    (_, start, end), mention = mark
    spelled = "".join(sentence.text[a:b] for a, b in sentence.words[start:end])
    agrees = mention is None or spelled == "".join(str(mention).split())
    return 0 <= start < end <= len(sentence.words) and agrees
