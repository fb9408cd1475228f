"""Turn one cell, of whatever type its source gave it, into a text, a number or a structure."""

import ast
import json
import math
import re
from typing import Any

from bernie.data.records import MAX_RECORD_CHARS
from bernie.errors import BernieError

NUMBER = re.compile(r"\s*[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?\s*")
_FLAGS = {"false": False, "true": True} | {
    f"{bit}{point}": bool(bit) for bit in (0, 1) for point in ("", ".", ".0")
}


def native(cell: Any) -> Any:
    """NumPy's values as Python's, and every spelling of a missing value as None."""
    if type(cell) in (str, int):
        return cell
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, float) and math.isnan(cell):
        return None
    return None if type(cell).__name__ in ("NAType", "NaTType") else cell


def is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else native(cell) is None


def as_text(cell: Any, where: str) -> str:
    """The cell as it was written. A missing cell is empty."""
    if type(cell) is not str:
        cell = _spell(native(cell), where)
    if len(cell) > MAX_RECORD_CHARS:
        raise too_long(where)
    try:
        cell.encode()
    except UnicodeEncodeError as error:
        raise BernieError(
            f"{where}: character {error.start + 1} is half of a surrogate pair "
            f"({cell[error.start]!a}), as when an emoji is cut in two. Remove it."
        ) from None
    return cell


def too_long(where: str) -> BernieError:
    return BernieError(
        f"{where}: the record has over {MAX_RECORD_CHARS:,} characters. Split it into smaller ones."
    )


def as_number(cell: Any, where: str) -> float:
    text = as_text(cell, where)
    if not NUMBER.fullmatch(text) or math.isinf(float(text)):
        raise BernieError(
            f"{where}: {text!r:.60} is not a number. Write it like 1234.5, "
            "or name another column with --label-column."
        )
    return float(text)


def as_flag(text: str) -> bool | None:
    """What a spelling of 0 or 1 says. None for any other text."""
    return _FLAGS.get(text.strip().lower())


def as_offset(cell: Any, where: str) -> int:
    text = as_text(cell, where)
    if not re.fullmatch(r"\s*-?\d{1,12}(\.0)?\s*", text):
        raise BernieError(f"{where}: the offset {text!r:.60} is not a whole number.")
    return int(float(text))


def structured(cell: Any) -> Any:
    """A list or dict, also when a table holds it as JSON or Python text. Else the cell."""
    cell = native(cell)
    if isinstance(cell, str) and cell.lstrip()[:1] + cell.rstrip()[-1:] in ("[]", "{}"):
        # NumPy prints ['a' 'b'], which Python would read as ['ab'].
        commas = re.sub(r"""(?<=[^\s,\[]['"])\s+(?=['"][^,\]])""", ", ", cell.strip())
        for parse, source in ((json.loads, cell), (ast.literal_eval, commas)):
            try:
                return structured(parse(source))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    if isinstance(cell, set | frozenset):
        return sorted(cell, key=str)
    return list(cell) if isinstance(cell, tuple) else cell


def holds_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _spell(cell: Any, where: str) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))  # spreadsheets, and columns with a gap, hold 1 as 1.0
    if isinstance(cell, list | tuple | set | dict | bytes):
        raise BernieError(f"{where}: expected a text, not the {type(cell).__name__} {cell!r:.60}.")
    return str(cell)
