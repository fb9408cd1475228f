"""Stream the inputs of prediction: exactly one record for each that comes in, in order."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bernie.data.readers import names
from bernie.data.readers.cells import as_text, is_blank, native, too_long
from bernie.data.readers.columns import Columns, choose_columns, takes_pairs
from bernie.data.readers.entities import token_record
from bernie.data.readers.sources import is_path, open_table
from bernie.data.readers.table import Cells, peek
from bernie.data.readers.tags import holds_tags, split_cell
from bernie.data.readers.typed_files import is_frame
from bernie.data.records import MAX_RECORD_CHARS, Record
from bernie.errors import BernieError, note
from bernie.options import ReadOptions, TaskName

_INPUT_FIELDS = ("text", "tokens", "question")


def read_inputs(
    data: Any, options: ReadOptions, task: TaskName | None, *, pair: bool | None = None
) -> Iterator[Record]:
    """Read a path, "-", a DataFrame, or any iterable of texts, (text, pair) tuples or dicts.

    `task` is None for embedding. `pair` says whether the model is known to take pairs.
    """
    builder = _Builder(options, task, takes_pairs(task, pair))
    if is_path(data) or is_frame(data) or hasattr(data, "features") or not _is_sequence(data):
        return builder.from_table(data)
    return builder.from_items(data)


def _is_sequence(data: Any) -> bool:
    return isinstance(data, Iterable) and not isinstance(data, Mapping | bytes)


class _Builder:
    def __init__(self, options: ReadOptions, task: TaskName | None, pair: bool | None) -> None:
        self.options, self.task, self.pair = options, task, pair
        self.layouts: dict[tuple[str, ...], Columns] = {}

    def from_items(self, items: Iterable[Any]) -> Iterator[Record]:
        for number, item in enumerate(items, 1):
            where = f"input {number}"
            if isinstance(item, str):
                yield self._finish(Record(as_text(item, where), where=where))
            elif isinstance(item, Mapping):
                yield self._record(item, self._columns(item, where), where)
            elif isinstance(item, tuple | list) and len(item) == 2 and self.task != "tag":
                second = None if item[1] is None else as_text(item[1], where)
                yield self._finish(Record(as_text(item[0], where), second, where=where))
            elif native(item) is None:  # a gap in a column of texts
                yield self._finish(Record("", where=where))
            else:
                forms = '{"tokens": [...]}' if self.task == "tag" else "a (text, pair) tuple"
                raise BernieError(f"{where}: expected a text, a dict or {forms}, not {item!r:.60}.")

    def from_table(self, data: Any) -> Iterator[Record]:
        """Not a generator: a bad path or column fails at the call, before any output is opened."""
        table, self.options = open_table(data, self.options, self.task, labelled=False)
        if table.plain:
            return (
                self._finish(Record(as_text(cells["text"], where), where=where))
                for where, cells in table.rows
            )
        head, rows = peek(table.rows)
        if not head:
            return iter(())
        keys, sample = tuple(head[0][1]), [cells for _, cells in head]
        main = self.layouts[keys] = self._choose(table.name, keys, sample)
        if is_path(data):
            note(f"{table.name}: reading {main}.")
        return (self._record(c, self._columns(c, where, main), where) for where, c in rows)

    def _choose(self, place: str, keys: tuple[str, ...], sample: list[Cells]) -> Columns:
        return choose_columns(
            place, keys, sample, self.options, self.task, pair=self.pair, labelled=False
        )

    def _columns(self, cells: Cells, where: str, main: Columns | None = None) -> Columns:
        """JSON records need not all have the same fields, so each set of fields is looked at."""
        if (columns := self.layouts.get(keys := tuple(cells))) is not None:
            return columns
        # Texts of unusual names, found by their content in the first rows, keep their role.
        texts = [main.text, main.pair] if main else []
        sample = {key: "a text" for key in keys if key in texts}
        columns = self._choose(where, keys, [sample] if sample else [])
        if main and columns.text not in (main.text, None, *_INPUT_FIELDS):
            raise BernieError(f"{where}: the field {main.text!r} is missing. Add it.")
        if len(self.layouts) < 1000:
            self.layouts[keys] = columns
        return columns

    def _record(self, cells: Cells, columns: Columns, where: str) -> Record:
        text = cells[columns.text] if columns.text else None
        if (
            columns.tokens
            and (self.task == "tag" or text is None)
            and not is_blank(cells[columns.tokens])
        ):
            record = token_record(cells[columns.tokens], where)
        elif columns.label and holds_tags(cells[columns.label]):
            record = token_record(text, where, len(split_cell(cells[columns.label], where)))
        else:
            record = Record(as_text(text, where), where=where)
        if columns.pair and (self.pair or native(cells[columns.pair]) is not None):
            record.pair = as_text(cells[columns.pair], where)
            if self.task == "rank":
                asked = names.fold(columns.text), names.fold(columns.pair)
                record.passage = asked == ("question", "context")
        if columns.id:
            record.id = native(cells[columns.id])
            if isinstance(record.id, str) and not record.id.isascii():
                as_text(record.id, where)  # it will be written out again
        return self._finish(record)

    def _finish(self, record: Record) -> Record:
        if record.pair is not None:
            if self.pair is False:
                raise BernieError(f"{record.where}: two texts, but the model takes single texts.")
            if len(record.text) + len(record.pair) > MAX_RECORD_CHARS:
                raise too_long(record.where)
        elif self.pair:
            if self.task != "qa":
                raise BernieError(
                    f"{record.where}: one text, but the model takes pairs.\n"
                    'Give two columns with a tab between them, or the fields "text" and "pair".'
                )
            record.pair = ""
        elif self.task == "tag" and record.words is None and "\x02" in record.text:
            tokens = token_record(record.text, record.where)
            record.text, record.words = tokens.text, tokens.words
        return record
