"""Sources whose cells have types: spreadsheets, Parquet, DataFrames and Hugging Face data sets."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bernie.data.readers.cells import as_text, native
from bernie.data.readers.header import GridRow, find_header
from bernie.data.readers.table import SAMPLE_ROWS, Row, as_cells
from bernie.data.text import require_file
from bernie.errors import BernieError, note
from bernie.options import ReadOptions


def read_spreadsheet(path: str, options: ReadOptions) -> Iterator[GridRow]:
    import python_calamine as calamine

    try:
        with calamine.CalamineWorkbook.from_path(require_file(path)) as book:
            visible = calamine.SheetVisibleEnum.Visible
            names = [about.name for about in book.sheets_metadata if about.visible == visible]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (calamine.CalamineError, OSError) as error:
        raise BernieError(f"{path} cannot be read as a spreadsheet: {error}") from None
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        return iter(())
    sheet = max(sheets, key=lambda sheet: _has_header(sheet, path, options))
    if len(sheets) > 1:
        note(f"{path} has {len(sheets)} sheets. Only {sheet.name!r} is read.")
    return _grid(sheet, path)


def _grid(sheet: Any, path: str, rows: int | None = None) -> Iterator[GridRow]:
    for number, row in enumerate(sheet.to_python(nrows=rows), sheet.start[0] + 1):
        yield number, [as_text(cell, f"{path}, row {number}") for cell in row]


def _has_header(sheet: Any, path: str, options: ReadOptions) -> bool:
    return find_header([row for _, row in _grid(sheet, path, SAMPLE_ROWS)], options) is not None


def read_parquet(path: str) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(require_file(path)) as file:
            about = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
            rows = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
            yield from _rows(rows, f"{path}, row ", about.get("info", {}).get("features"))
    except (pa.ArrowException, OSError) as error:
        raise BernieError(f"{path} cannot be read as Parquet: {error}") from None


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
    classes = {key: names for key, f in (features or {}).items() if (names := _class_names(f))}
    for number, item in enumerate(items, 1):
        where = f"{prefix}{number}"
        cells = as_cells(item, where)
        if classes:
            cells = {**cells, **{k: _named(cells.get(k), names) for k, names in classes.items()}}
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
