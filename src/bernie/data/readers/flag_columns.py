"""Multi-label data with a column of 0 and 1 for each label."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from bernie.data.readers.cells import NUMBER, as_flag, as_text, is_blank, native
from bernie.data.readers.table import Row
from bernie.errors import BernieError

_UNSURE = frozenset(("?", "？", "-1", "-1.0", "-", "na", "n/a", "#n/a", "nan", "null", "none"))


def is_flags(column: Iterable[Any], *, may_be_classes: bool = False) -> bool:
    """Whether a column is meant to hold 0 and 1. A stray value must not hide it.

    Where it `may_be_classes`, many a -1 makes it a column of three classes.
    """
    values = Counter(str(native(cell)).strip().lower() for cell in column if not is_blank(cell))
    flags = sum(count for value, count in values.items() if as_flag(value) is not None)
    odd = [value for value in values if as_flag(value) is None]
    strays = values.total() - flags
    if may_be_classes:
        return flags > strays and strays <= max(1, flags // 10)
    is_index = list(values.items()) == [("0", 1), ("1", 1), ("2", 1)]
    one_word = len(odd) == 1 and len(values) > 2 and not NUMBER.fullmatch(odd[0])  # as for "unsure"
    return flags > 0 and not is_index and (flags > strays or one_word or _UNSURE.issuperset(odd))


def overlooked_flags(rows: list[Row], keys: Iterable[str]) -> list[str]:
    """Those of the columns that hold flags, though perhaps in none of the sampled rows."""
    return [key for key in keys if is_flags(cells.get(key) for _, cells in rows)]


def read_flags(rows: Iterable[Row], flags: Collection[str]) -> list[list[str]]:
    """The labels of each row. An empty cell is 0."""
    return [[key for key in flags if _flag(cells.get(key), key, where)] for where, cells in rows]


def _flag(cell: Any, key: str, where: str) -> bool:
    text = as_text(cell, where).strip()
    if (flag := as_flag(text or "0")) is None:
        raise BernieError(
            f"{where}: {text!r:.40} stands in {key!r}, a column of 0 and 1.\n"
            "Correct it or remove the row. If the column is no label, remove the column."
        )
    return flag
