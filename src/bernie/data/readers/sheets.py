"""Choose the sheet of a workbook that holds the data, and read it as a grid of texts."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from bernie.data.readers.cells import as_text, is_blank
from bernie.data.readers.header import MAX_TITLE_ROWS, GridRow, named_columns
from bernie.data.readers.names import fold
from bernie.data.readers.table import Cells
from bernie.data.readers.workbooks import BrokenCell, Sheet, SparseRow, open_workbook
from bernie.errors import BernieError, note
from bernie.options import ReadOptions

_EXPLAINS = re.compile("legend|readme|instructions?|guidelines?|codebook|图例|.*说明")
_COUNTED_COLUMNS = 26  # so far an empty column keeps its place, for options that give a number


def read_sheet(path: str, options: ReadOptions) -> Iterator[GridRow]:
    """Rows from the first to the last that holds more than spaces, and columns likewise."""
    with open_workbook(path) as sheets:
        sheet = _choose(path, sheets, options)
        rows = dict(sheet.rows()) if sheet else {}
    numbers, filled = [], set[int]()
    for number, values in _filled(rows.items()):
        numbers.append(number)
        filled.update(values)
    if not numbers:
        return
    first, last = min(filled), max(filled)
    columns = sorted(filled.union(range(first, min(first + _COUNTED_COLUMNS, last))))
    for number in range(numbers[0], numbers[-1] + 1):
        cells, where = map(rows.pop(number, {}).get, columns), f"{path}, row {number}"
        yield number, [c if isinstance(c, BrokenCell) else as_text(c, where) for c in cells]


def refuse_broken(cells: Cells, keys: Iterable[str | None], where: str) -> None:
    for key in keys:
        if key and isinstance(cell := cells.get(key), BrokenCell):
            raise BernieError(
                f"{where}: the cell in column {key} holds {cell}.\n"
                "Open the workbook, correct or clear the cell, and save it with its values."
            )


def _filled(rows: Iterable[SparseRow]) -> Iterator[SparseRow]:
    for number, values in rows:
        if filled := {column: value for column, value in values.items() if not is_blank(value)}:
            yield number, filled


def _choose(path: str, sheets: list[Sheet], options: ReadOptions) -> Sheet | None:
    visible = [sheet for sheet in sheets if sheet.visible]
    if options.sheet is not None:
        return _named(path, sheets, visible, str(options.sheet))
    if len(visible) == 1:
        return visible[0]
    heads = {
        sheet: [list(values.values()) for _, values in head]
        for sheet in visible
        if (head := list(islice(_filled(sheet.rows()), MAX_TITLE_ROWS)))
    }
    found, named = list(heads), named_columns(options)
    for could_be_data in (
        lambda sheet: named <= {fold(cell) for row in heads[sheet] for cell in row},
        lambda sheet: not _EXPLAINS.fullmatch(fold(sheet.name)),
        lambda sheet: sum(map(len, heads[sheet])) > 1,  # a lone cell is a remark
    ):
        found = list(filter(could_be_data, found)) or found
    if len(found) > 1:
        raise BernieError(
            f"{path}: the data could be in any of the sheets {_listed(found)}.\n"
            f"Say which, as in --sheet {found[0].name!r}, or save that sheet as a file of its own."
        )
    if len(heads) > 1:
        note(f"{path} has {len(heads)} sheets. {found[0].name!r} is read; --sheet names another.")
    return found[0] if found else None


def _named(path: str, sheets: list[Sheet], visible: list[Sheet], name: str) -> Sheet:
    for sheet in sheets:
        if sheet.name.casefold() == name.casefold():  # as Excel compares them
            return sheet
    if name.isdecimal() and 0 < int(name) <= len(visible):
        return visible[int(name) - 1]
    if len(sheets) == 1:  # the option is meant for another of the command's workbooks
        note(f"{path} has no sheet {name!r}. Its only sheet, {sheets[0].name!r}, is read.")
        return sheets[0]
    raise BernieError(f"{path}: --sheet {name} is not there. The sheets are {_listed(sheets)}.")


def _listed(sheets: list[Sheet]) -> str:
    return ", ".join(repr(sheet.name) for sheet in sheets)[:300]
