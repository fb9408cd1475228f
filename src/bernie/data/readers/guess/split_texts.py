"""Stop where a comma outside quotes may have cut a text, of which the rest would go unread."""

from collections.abc import Iterator

from bernie.data.readers.columns import Columns
from bernie.data.readers.guess.column_choices import ColumnChoices
from bernie.data.readers.guess.profile import kind_of
from bernie.data.readers.table import Cells
from bernie.errors import BernieError

Rows = Iterator[tuple[str, Cells, Columns]]


def refuse_split_texts(
    rows: Rows, sample: list[Cells], choices: ColumnChoices, separator: str
) -> Rows:
    """A column without a name may hold ids, numbers or the model's labels, but no other words."""
    keys = [key for key in sample[0] if key.isdecimal()]
    if len(keys) < len(sample[0]) and "1" in keys:
        keys.remove("1")  # pandas leaves its index unnamed
    labels = choices.label_columns(sample)
    suspects = [key for key in keys if key not in labels and _is_suspect(key, sample, choices)]
    for where, cells, columns in rows:
        for key in suspects:
            if cells.get(key, "").strip():
                raise BernieError(
                    f"{where}: {cells[key]!r:.40} stands in column {key}, which has no name. "
                    f"It may be part of a text that holds {separator!r}.\n"
                    "If so, put each text in double quotes, or on a line of a .txt file. "
                    f"If not, give --text-column {columns.text}."
                )
        yield where, cells, columns


def _is_suspect(key: str, sample: list[Cells], choices: ColumnChoices) -> bool:
    columns, cells = choices.main or Columns(), [row.get(key, "") for row in sample]
    if key in (columns.text, columns.pair):  # in running text, a space follows the comma
        return (
            key != "1" and not choices.fields.pair and all(cell.startswith(" ") for cell in cells)
        )
    unread = key not in (columns.label, columns.id)
    return unread and kind_of(cells) in ("text", "class", "empty")
