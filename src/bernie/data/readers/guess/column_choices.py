"""Choose the columns of unlabelled rows as they stream by."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bernie.data.readers.columns import Columns
from bernie.data.readers.fields import Fields, Texts
from bernie.data.readers.guess.columns import choose_columns
from bernie.data.readers.sheets import refuse_broken
from bernie.data.readers.table import Cells, Row, Table, peek
from bernie.errors import BernieError
from bernie.options import ReadOptions

_INPUT_FIELDS = ("text", "tokens", "question")
_LABEL_GAP = re.compile(r"[\s,;|#，、]+")


class ColumnChoices:
    """JSON records need not all have the same fields, so each set of fields is looked at."""

    def __init__(
        self, options: ReadOptions, fields: Fields | None = None, prefer: Iterable[str] = ()
    ) -> None:
        self.options, self.fields, self.prefer = options, fields or Texts(), prefer
        self.labels = frozenset(self.fields.labels)
        self.main: Columns | None = None  # of a table's first row
        self.known: dict[tuple[str, ...], Columns] = {}

    def follow(self, table: Table) -> tuple[list[Cells], Iterator[tuple[str, Cells, Columns]]]:
        """The first rows, which set `main`, and every row with its columns."""
        head, rows = peek(table.rows)
        if sample := [cells for _, cells in head]:
            keys = tuple(sample[0])
            hidden = dict.fromkeys(self.label_columns(sample))
            shown = [{**cells, **hidden} for cells in sample] if hidden else sample
            self.main = self.known[keys] = self._choose(table.name, keys, shown)
        return sample, self._with_columns(rows)

    def _with_columns(self, rows: Iterator[Row]) -> Iterator[tuple[str, Cells, Columns]]:
        for where, cells in rows:
            columns = self.of(cells, where)
            refuse_broken(cells, (columns.text, columns.tokens, columns.pair, columns.id), where)
            yield where, cells, columns

    def label_columns(self, sample: list[Cells]) -> list[str]:
        """The columns without a name that hold the model's labels, and so no texts."""

        def holds_labels(key: str) -> bool:
            cells = [str(row.get(key)).strip() for row in sample]
            found = (c in self.labels or set(_LABEL_GAP.split(c)) <= self.labels for c in cells)
            return 2 * sum(found) > len(cells)

        found = [key for key in sample[0] if str(key).isdecimal() and holds_labels(key)]
        return found if len(found) < len(sample[0]) else []

    def of(self, cells: Cells, where: str) -> Columns:
        if (columns := self.known.get(keys := tuple(cells))) is not None:
            return columns
        # Texts of unusual names, found by their content in the first rows, keep their role.
        texts = [self.main.text, self.main.pair] if self.main else []
        sample = {key: "a text" for key in keys if key in texts}
        columns = self._choose(where, keys, [sample] if sample else [])
        if self.main and columns.text not in (self.main.text, None, *_INPUT_FIELDS):
            raise BernieError(f"{where}: the field {self.main.text!r} is missing. Add it.")
        if len(self.known) < 1000:
            self.known[keys] = columns
        return columns

    def _choose(self, place: str, keys: tuple[str, ...], sample: Sequence[Cells]) -> Columns:
        return choose_columns(
            place, keys, sample, self.options, self.fields, labelled=False, prefer=self.prefer
        )
