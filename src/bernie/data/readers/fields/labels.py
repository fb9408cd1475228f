"""Gold that is one cell for a whole text or pair: a class, labels, a grade, a number or a text."""

from typing import TYPE_CHECKING, Any

from bernie.data.readers import names
from bernie.data.readers.cells import as_number, as_text, native
from bernie.data.readers.columns import Columns
from bernie.data.readers.fields.base import Fields
from bernie.data.readers.flag_columns import read_flags
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.guess.gold_columns import take_flags
from bernie.data.readers.guess.misreads import dash_is_missing, refuse_unknown_header
from bernie.data.readers.label_sets import read_label_sets
from bernie.data.records import Record
from bernie.errors import BernieError

if TYPE_CHECKING:
    from bernie.data.readers.layouts import Reading


class _OneLabel(Fields):
    def add_gold(self, record: Record, cell: Any) -> bool:
        cell, where = native(cell), record.where
        if isinstance(cell, list | tuple):  # doccano keeps even one label in a list
            if len(cell) > 1:
                raise BernieError(f"{where}: several labels, {cell!r:.60}. Give --task multilabel.")
            cell = cell[0] if cell else None
        record.label = as_text(cell, where).strip()
        return bool(record.label)


class Classes(_OneLabel):
    """One class a row, in `Record.label`."""

    def gold_cells(self, reading: "Reading", columns: Columns) -> list[Any]:
        cells = _placed_cells(reading, columns)
        if dash_is_missing(cells, self.labels):
            return [None if isinstance(cell, str) and cell == "-" else cell for _, cell in cells]
        return [cell for _, cell in cells]

    def check(self, name: str, records: list[Record], keys: list[str]) -> None:
        if all(str(key).isdecimal() for key in keys):
            refuse_unknown_header(records)

    def lists_labels(self, scheme: str) -> bool:
        return True


class Grades(_OneLabel):
    """A question and a candidate a row, with `Record.label` and `Record.group`."""

    pair = question = passages = grouped = True


class TargetTexts(_OneLabel):
    """The text to write, in `Record.label`."""

    free_text = True

    def claim_columns(self, free: ColumnPool, columns: Columns, *, labelled: bool) -> None:
        """The target is a text as well, so it is set aside first."""
        if labelled and not columns.label:
            tiers = ["label"], ["target"], names.TARGET, names.ANSWER, ["title", "标题"]
            unnamed = [key for key in free.keys[-1:] if str(key).isdecimal()]
            columns.label = free.best("label", *tiers) or free.take("label", unnamed)
            if not columns.label:
                raise free.missing("label", "the text to generate")
        texts = ["text"], names.SOURCE, names.FIRST, names.CONTEXT, names.QUESTION
        columns.text = columns.text or free.best("text", *texts)
        if columns.text and not columns.pair and self.pair is not False:
            columns.pair = free.best("pair", ["pair"], names.SECOND, names.QUESTION, names.ANSWER)


class LabelSets(Fields):
    """Any number of labels a row, in `Record.labels`."""

    def find_label(self, free: ColumnPool, columns: Columns) -> str | None:
        columns.flags = take_flags(free, fewest=2, labels=self.labels)
        return None if columns.flags else super().find_label(free, columns)

    def gold_cells(self, reading: "Reading", columns: Columns) -> list[Any]:
        if columns.label is None:
            return read_flags(reading.rows, columns.flags)
        cells, separator = _placed_cells(reading, columns), reading.options.label_separator
        sets = zip(
            read_label_sets(cells, reading.name, self.labels, separator), reading.rows, strict=True
        )
        return [labels if columns.label in row else None for labels, (_, row) in sets]

    def add_gold(self, record: Record, cell: Any) -> bool:
        record.labels = cell
        return True

    def lists_labels(self, scheme: str) -> bool:
        return True


class Numbers(Fields):
    """A number a row, in `Record.value`."""

    label_names = (*Fields.label_names[:-1], names.VALUE, names.LABEL)

    def add_gold(self, record: Record, cell: Any) -> bool:
        record.value = as_number(cell, record.where)
        return True


def _placed_cells(reading: "Reading", columns: Columns) -> list[tuple[str, Any]]:
    return [(where, cells.get(columns.label or "")) for where, cells in reading.rows]
