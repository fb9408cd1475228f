"""Write predictions as they come, as JSON Lines or as CSV that is safe to open in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

from bernie.errors import BernieError

# Ids come from the user's table, so they may be dates or decimals.
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?", re.ASCII)


def write_jsonl(results: Iterable[dict[str, Any]], stream: TextIO) -> None:
    for result in results:
        stream.write(_to_json(result) + "\n")


def write_csv(results: Iterable[dict[str, Any]], stream: TextIO) -> None:
    """The first result sets the columns. Open a file for this with `newline=""`."""
    writer = csv.writer(stream)
    header: dict[str, None] | None = None
    for number, result in enumerate(results, 1):
        row = _flatten(result)
        if header is None:
            header = dict.fromkeys(row)
            writer.writerow(map(_cell, header))
        if not row.keys() <= header.keys():
            raise BernieError(
                f"Result {number} has {min(row.keys() - header.keys())!r}, unlike the first. "
                "Give all inputs the same fields, or write JSON Lines."
            )
        writer.writerow([_cell(row.get(key)) for key in header])


def _flatten(result: dict[str, Any]) -> dict[str, Any]:
    row = {}
    for key, value in result.items():
        if key == "scores" and isinstance(value, dict):
            # The prefix keeps a label called "score" or "id" apart from those columns.
            row.update({f"scores.{label}": score for label, score in value.items()})
        else:
            row[key] = value
    return row


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return _to_json(value)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value
