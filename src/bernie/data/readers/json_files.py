"""JSON Lines and JSON arrays."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from bernie.data.readers.cells import holds_records
from bernie.data.readers.layouts import squad
from bernie.data.readers.names import INPUT, fold
from bernie.data.readers.table import Line, Row, as_cells, peek
from bernie.errors import BernieError

_DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string has only one meaning
_CONTENT = re.compile(r"\S")


def looks_like_json(head: list[str]) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', "\n".join(line[:200] for line in head)))


def read_json(lines: Iterator[Line], name: str, *, by_line: bool) -> Iterator[Row]:
    """Rows of a JSON file. Only the name .jsonl (`by_line`) proves that a line is a record."""
    head, values = peek(json_values(lines, name, by_line), 2)
    items = _items(head[0][1], by_line) if len(head) == 1 else None
    if items is not None:
        values = ((f"{name}, record {n}", item) for n, item in enumerate(items, 1))
    rows = ((at, item if type(item) is dict else as_cells(item, at)) for at, item in values)
    # Flattened here so that a corpus can be in this layout too.
    return squad.flatten(rows, name)


def json_values(lines: Iterator[Line], name: str, by_line: bool) -> Iterator[tuple[str, Any]]:
    for number, line in lines:
        if not line or line.isspace():
            continue
        try:
            value = _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            if by_line and line.strip() not in ("{", "["):
                raise _invalid(name, number, error) from None
            yield from _indented("\n".join(chain([line], (t for _, t in lines))), name, number)
            return
        by_line = True
        yield f"{name}, line {number}", value


def _indented(text: str, name: str, first: int) -> Iterator[tuple[str, Any]]:
    """Values that take several lines each."""
    number, start, end = first, 0, 0
    while found := _CONTENT.search(text, end):
        number, start = number + text.count("\n", start, found.start()), found.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _invalid(name, first, error) from None
        yield f"{name}, line {number}", value


def _invalid(name: str, first: int, error: Exception) -> BernieError:
    cause = "it is nested too deeply or has an enormous number"
    if isinstance(error, json.JSONDecodeError):
        first += error.lineno - 1
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return BernieError(f"{name}, line {first}: not valid JSON: {cause}. Correct or remove it.")


def _items(value: Any, by_line: bool) -> list[Any] | None:
    """The records, when the file's only value is an array of them or a wrapper around one."""
    if isinstance(value, list):
        return None if by_line and not holds_records(value) else value
    if isinstance(value, dict) and not any(fold(key) in INPUT for key in value):
        if isinstance(value.get("data"), str | dict):
            return None  # one record of an annotation tool, whose list is its annotations
        arrays = [item for item in value.values() if holds_records(item)]
        if len(arrays) == 1:
            return arrays[0]
    return None
