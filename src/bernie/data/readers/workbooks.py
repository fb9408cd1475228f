"""Open a workbook's sheets as the cells that they hold, however far apart those lie."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache, partial
from typing import IO, Any

from bernie.data.text import open_seekable
from bernie.errors import BernieError

SparseRow = tuple[int, dict[int, Any]]  # a row's number and its values by column, both from 1
_ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")  # how xlsx spells what XML cannot hold


class BrokenCell(str):
    """An error value such as #N/A, or a formula that was never calculated."""


@dataclass(frozen=True)
class Sheet:
    name: str
    visible: bool
    rows: Callable[[], Iterator[SparseRow]]


@contextmanager
def open_workbook(path: str) -> Iterator[list[Sheet]]:
    with open_seekable(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it would not save
        try:
            # calamine takes memory for every empty cell up to the last filled one, and does not
            # show formulas. So it gets only the formats and dialects that openpyxl lacks.
            yield _openpyxl_sheets(file) or _calamine_sheets(file)
        except BernieError:
            raise
        except Exception as error:  # a damaged file fails anywhere in the zip and XML parsers
            raise BernieError(f"{path} cannot be read as a spreadsheet: {error}") from None


def _openpyxl_sheets(file: IO[bytes]) -> list[Sheet]:
    import openpyxl

    load = partial(openpyxl.load_workbook, file, read_only=True, keep_links=False)
    formulas = cache(load)
    try:
        sheets = load(data_only=True).worksheets
    except Exception:
        return []
    return [
        Sheet(sheet.title, sheet.sheet_state == "visible", partial(_openpyxl_rows, sheet, formulas))
        for sheet in sheets
    ]


def _openpyxl_rows(sheet: Any, formulas: Callable[[], Any]) -> Iterator[SparseRow]:
    from openpyxl.cell.read_only import EMPTY_CELL

    # Only a second reading tells an empty cell from a formula whose value was never stored.
    written, reached = None, 0
    for number, row in _numbered_rows(sheet):
        values = {}
        for column, cell in enumerate(row, 1):
            if cell.value is not None:
                values[column] = BrokenCell(cell.value) if cell.data_type == "e" else _value(cell)
            elif cell is not EMPTY_CELL and cell.data_type == "n":
                written = written or _numbered_rows(formulas()[sheet.title])
                while reached < number:
                    reached, as_written = next(written)
                if as_written[column - 1].data_type == "f":
                    values[column] = BrokenCell("a formula without a value")
        if values:
            yield number, values


def _numbered_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # or every row is padded, or cut, to the size that the file claims
    return enumerate(sheet.iter_rows(), 1)


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return _ESCAPES.sub(_unescape, cell.value)
    is_day = isinstance(cell.value, datetime) and cell.value.time() == time()
    return cell.value.date() if is_day else cell.value


def _unescape(found: re.Match[str]) -> str:
    """The digits are UTF-16, so an emoji takes two escapes."""
    return bytes.fromhex(re.sub("[_x]", "", found[0])).decode("utf-16-be", "surrogatepass")


def _calamine_sheets(file: IO[bytes]) -> list[Sheet]:
    import python_calamine as calamine

    def rows(name: str) -> Iterator[SparseRow]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        top, left = sheet.start or (0, 0)
        grid: Any = sheet.to_python(preserve_errors=True)
        for number, row in enumerate(grid, top + 1):
            values = {
                column: BrokenCell(value.value) if isinstance(value, calamine.CellError) else value
                for column, value in enumerate(row, left + 1)
                if value != ""
            }
            if values:
                yield number, values

    file.seek(0)
    book = calamine.CalamineWorkbook.from_filelike(file)
    shown = calamine.SheetVisibleEnum.Visible
    return [Sheet(s.name, s.visible == shown, partial(rows, s.name)) for s in book.sheets_metadata]
