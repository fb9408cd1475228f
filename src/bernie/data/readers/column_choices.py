"""Choose the columns of unlabelled rows as they stream by."""

from collections.abc import Iterable, Iterator

from bernie.data.readers.columns import Columns, choose_columns
from bernie.data.readers.table import Cells, Table, peek
from bernie.errors import BernieError
from bernie.options import ReadOptions, TaskName

_INPUT_FIELDS = ("text", "tokens", "question")


class ColumnChoices:
    """JSON records need not all have the same fields, so each set of fields is looked at."""

    def __init__(
        self,
        options: ReadOptions,
        task: TaskName | None = None,
        pair: bool | None = None,
        prefer: Iterable[str] = (),
    ) -> None:
        self.options, self.task, self.pair, self.prefer = options, task, pair, prefer
        self.main: Columns | None = None  # of a table's first row
        self.known: dict[tuple[str, ...], Columns] = {}

    def follow(self, table: Table) -> tuple[list[Cells], Iterator[tuple[str, Cells, Columns]]]:
        """The first rows, which set `main`, and every row with its columns."""
        head, rows = peek(table.rows)
        if sample := [cells for _, cells in head]:
            keys = tuple(sample[0])
            self.main = self.known[keys] = self._choose(table.name, keys, sample)
        known = self.known.get
        return sample, (
            (where, cells, known(tuple(cells)) or self.of(cells, where)) for where, cells in rows
        )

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

    def _choose(self, place: str, keys: tuple[str, ...], sample: list[Cells]) -> Columns:
        return choose_columns(
            place,
            keys,
            sample,
            self.options,
            self.task,
            pair=self.pair,
            labelled=False,
            prefer=self.prefer,
        )
