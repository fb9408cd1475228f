"""Results as a workbook in which every text stays that text."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from bernie.data.writers import Result, table_rows
from bernie.errors import BernieError

MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARS = 1_048_576, 16_384, 32_767  # Excel's own limits
_MAX_EXACT = 10**15  # Excel keeps fifteen digits of a number
# What XML cannot hold or would change, and an underscore that would be read as such an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def fitting_excel(results: Iterable[Result]) -> Iterator[Result]:
    """The same results, up to the first that a sheet cannot hold whole."""
    for number, result in enumerate(results, 1):
        header, row = table_rows([result])
        if number >= MAX_ROWS:
            raise _too_large(f"over {MAX_ROWS - 1:,} results")
        if len(row) > MAX_COLUMNS:
            raise _too_large(f"over {MAX_COLUMNS:,} columns")
        for name, cell in zip(header, row, strict=True):
            if (
                isinstance(cell, str)
                and len(_escaped(cell).encode("utf-16-le")) > 2 * MAX_CELL_CHARS
            ):
                raise _too_large(
                    f"result {number}, whose {name} has over {MAX_CELL_CHARS:,} characters"
                )
        yield result


def write_xlsx(results: Iterable[Result], stream: IO[bytes], header: list[str]) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    def as_cell(value: Any) -> Any:
        if isinstance(value, int) and abs(value) >= _MAX_EXACT:
            value = str(value)
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, _escaped(value))
        cell.data_type = "s"  # or "=1+1" would be a formula, and "#N/A" an error
        return cell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    for row in table_rows(results, header):
        sheet.append([as_cell(value) for value in row])
    book.save(stream)


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _too_large(what: str) -> BernieError:
    return BernieError(f"An Excel sheet cannot hold {what}.\nWrite .parquet or .jsonl instead.")
