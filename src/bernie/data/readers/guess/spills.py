"""Nearly empty columns without a name, which catch the end of a text that holds the separator."""

from bernie.data.readers.cells import is_blank
from bernie.data.readers.columns import Columns
from bernie.data.readers.table import SAMPLE_ROWS, Cells, Row
from bernie.errors import BernieError
from bernie.options import ReadOptions


def spare_columns(keys: list[str], sample: list[Cells], options: ReadOptions) -> list[str]:
    """Those at the table's end that have no name, no option and few cells."""
    count = len(keys)
    while count > 2 and keys[count - 1] == str(count) and str(count) not in vars(options).values():
        if 3 * sum(not is_blank(row.get(str(count))) for row in sample) > len(sample):
            break
        count -= 1
    return keys[count:]


def refuse_spills(rows: list[Row], named: list[str], spare: list[str], columns: Columns) -> None:
    """A stray cell there is a note, unless it follows the text or is the last column's value."""
    if not spare:
        return
    usual = {str(cells.get(named[-1])) for _, cells in rows[: 10 * SAMPLE_ROWS]}
    follows_text = named[-1] in (columns.text, columns.pair)
    for where, cells in rows:
        if not (extra := [str(cells[key]) for key in spare if not is_blank(cells.get(key))]):
            continue
        if (follows_text and not is_blank(cells.get(spare[0]))) or extra[-1] in usual:
            shown = " | ".join(f"{cells.get(key)!s:.40}" for key in named) + f" | {extra[0]:.40}"
            raise BernieError(
                f"{where}: the text spills into a column without a name: {shown}\n"
                "Join the cells, and put a text that holds the separator in double quotes. "
                "If that column is something else, give it a name."
            )
