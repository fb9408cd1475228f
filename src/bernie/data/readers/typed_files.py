"""Rows in memory: lists, DataFrames and Hugging Face data sets."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bernie.data.readers.cells import native
from bernie.data.readers.table import Row, as_cells
from bernie.errors import BernieError


def is_frame(data: Any) -> bool:
    return hasattr(data, "itertuples") or hasattr(data, "iter_rows")


def read_memory(data: Any, name: str) -> Iterator[Row]:
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise BernieError(
            f"Cannot read data from a {type(data).__name__}. Give a path, a list of records, "
            "a DataFrame, or one split of a data set."
        )
    items: Any = data
    if is_frame(items):
        names = [n if isinstance(n, str) else str(i) for i, n in enumerate(items.columns, 1)]
        if len(set(names)) < len(names):
            raise BernieError(f"{name}: two columns have one name, in {names}. Rename one.")
        rows = items.iter_rows() if hasattr(items, "iter_rows") else items.itertuples(False, None)
        return _rows((dict(zip(names, row, strict=True)) for row in rows), f"{name}, row ", None)
    return _rows(items, f"{name}, record ", getattr(items, "features", None))


def _rows(items: Iterable[Any], prefix: str, features: Any) -> Iterator[Row]:
    places = ((f"{prefix}{number}", item) for number, item in enumerate(items, 1))
    return with_class_names(((where, as_cells(item, where)) for where, item in places), features)


def with_class_names(rows: Iterator[Row], features: Any) -> Iterator[Row]:
    """The rows, with names in place of the class ids that Hugging Face `features` declare."""
    classes = {key: names for key, f in (features or {}).items() if (names := _class_names(f))}
    for where, cells in rows:
        if classes:
            named = {key: _named(cells.get(key), names) for key, names in classes.items()}
            cells = ChainMap(named, cells)  # type: ignore[arg-type]  # it is never written to
        yield where, cells


def _class_names(feature: Any) -> list[str] | None:
    """The names of a Hugging Face ClassLabel, or of a list of them, as an object or as JSON."""
    if isinstance(feature, list) and feature:
        return _class_names(feature[0])
    fields = feature if isinstance(feature, dict) else getattr(feature, "__dict__", {})
    if "feature" in fields:
        return _class_names(fields["feature"])
    return fields["names"] if isinstance(fields.get("names"), list) else None


def _named(cell: Any, names: list[str]) -> Any:
    cell = native(cell)
    if isinstance(cell, list):
        return [_named(item, names) for item in cell]
    if isinstance(cell, int) and cell < len(names):
        return names[cell] if cell >= 0 else None  # -1 marks a row without a label
    return cell
