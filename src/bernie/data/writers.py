"""Write results as they come, as JSON Lines or as CSV that is safe to open in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from bernie.errors import BernieError

Result = dict[str, Any]
UNREADABLE = "unreadable"  # few results have this field, but every table has it as its last column
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@－＝＋＠])")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?", re.ASCII)


def _plain(value: Any) -> Any:
    """Vectors are NumPy's. Ids come from the user's table, so they may be dates or decimals."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


to_json = json.JSONEncoder(ensure_ascii=False, default=_plain).encode


def write_jsonl(results: Iterable[Result], stream: TextIO) -> None:
    for result in results:
        stream.write(to_json(result) + "\n")


def write_csv(results: Iterable[Result], stream: TextIO, header: Iterable[str] = ()) -> None:
    """Without a `header`, the first result sets the columns. Open a file with `newline=""`."""
    writer = csv.writer(stream)
    for row in table_rows(results, header):
        writer.writerow(map(_guarded, row))


def table_rows(results: Iterable[Result], header: Iterable[str] = ()) -> Iterator[list[Any]]:
    """The header, and then a row of texts, numbers and flags for each result."""
    if columns := dict.fromkeys(header):
        yield list(columns)
    for number, result in enumerate(results, 1):
        row = flatten(result)
        if not columns:
            yield list(columns := dict.fromkeys(row))
        if not row.keys() <= columns.keys():
            raise BernieError(
                f"Result {number} has {min(row.keys() - columns.keys())!r}, unlike the first. "
                "Give all inputs the same fields, or write to a file with --out."
            )
        yield [_cell(row.get(key)) for key in columns]


def flatten(result: Result) -> Result:
    row = {}
    for key, value in result.items():
        if key == "scores" and isinstance(value, dict):
            # The prefix keeps a label called "score" or "id" apart from those columns.
            row.update({f"scores.{label}": score for label, score in value.items()})
        else:
            row[key] = value
    row[UNREADABLE] = row.pop(UNREADABLE, False)
    return row


def _cell(value: Any) -> Any:
    if value is None or type(value) in (str, float, int, bool):
        return value
    if not isinstance(value, list | tuple | dict):
        value = _plain(value)
    return to_json(value) if isinstance(value, list | tuple | dict) else value


def _guarded(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a text as a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


def unguarded(cell: str) -> str:
    """The text that `write_csv` was given."""
    return cell[1:] if cell[:1] == "'" and _guarded(cell[1:]) == cell else cell
