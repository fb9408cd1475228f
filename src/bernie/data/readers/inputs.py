"""Stream the inputs of prediction: exactly one record for each that comes in, in order."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import starmap
from typing import Any

from bernie.data.pauses import mark_pauses, may_pause
from bernie.data.readers import names
from bernie.data.readers.cells import NUMBER, as_text, native, too_long
from bernie.data.readers.columns import Columns
from bernie.data.readers.entities import token_record, tokenized_record
from bernie.data.readers.fields import Fields
from bernie.data.readers.guess.column_choices import ColumnChoices
from bernie.data.readers.guess.split_texts import refuse_split_texts
from bernie.data.readers.input_files import open_inputs
from bernie.data.readers.sources import is_path, memory_table
from bernie.data.readers.table import Cells
from bernie.data.readers.tags import holds_tags, split_cell
from bernie.data.readers.typed_files import is_frame
from bernie.data.records import MAX_RECORD_CHARS, Record
from bernie.data.text import suffix_of
from bernie.errors import BernieError, note
from bernie.options import ReadOptions

_NOT_CONTEXTS = names.ID | names.GROUP | names.ANSWER | names.LABEL


def read_inputs(
    data: Any, options: ReadOptions, fields: Fields, *, parts: Collection[str] = ()
) -> Iterator[Record]:
    """Read a path, "-", a DataFrame, or any iterable of texts, (text, pair) tuples or dicts.

    `parts` are the names that the caller has supplied, among which may be layouts.
    """
    builder = _Builder(options, fields, parts)
    if may_pause(data):
        return mark_pauses(partial(builder.from_table, data))
    if is_path(data) or is_frame(data) or hasattr(data, "features") or not _is_sequence(data):
        return builder.from_table(data)
    return builder.from_items(data)


def read_unlabelled(
    data: Any, options: ReadOptions, fields: Fields, parts: Collection[str]
) -> list[Record]:
    """Text that goes with a labelled file. That file's columns do not apply to plain lines."""
    lines = is_path(data) and suffix_of(data) == ".txt"
    own = ReadOptions(encoding=options.encoding) if lines else options
    return list(read_inputs(data, own, fields.unlabelled(), parts=parts))


def _is_sequence(data: Any) -> bool:
    return isinstance(data, Iterable) and not isinstance(data, Mapping | bytes)


class _Builder:
    def __init__(self, options: ReadOptions, fields: Fields, parts: Collection[str]) -> None:
        self.options, self.fields, self.pair, self.parts = options, fields, fields.pair, parts

    def from_items(self, items: Iterable[Any]) -> Iterator[Record]:
        choices = ColumnChoices(self.options, self.fields)
        for number, item in enumerate(items, 1):
            where = f"input {number}"
            if isinstance(item, str):
                yield self._finish(Record(as_text(item, where), where=where))
            elif isinstance(item, Mapping):
                yield self._record(where, item, choices.of(item, where))
            elif isinstance(item, tuple | list) and len(item) == 2 and not self.fields.tokens:
                second = None if item[1] is None else as_text(item[1], where)
                yield self._finish(Record(as_text(item[0], where), second, where=where))
            elif native(item) is None:  # a gap in a column of texts
                yield self._finish(Record("", where=where))
            else:
                forms = '{"tokens": [...]}' if self.fields.tokens else "a (text, pair) tuple"
                raise BernieError(f"{where}: expected a text, a dict or {forms}, not {item!r:.60}.")

    def from_table(self, data: Any) -> Iterator[Record]:
        """Not a generator: a bad path or column fails at the call, before any output is opened."""
        if is_path(data):
            table, options = open_inputs(data, self.options, self.fields, self.parts)
        else:
            table, options = memory_table(data), self.options
        if table.plain:
            return (
                self._finish(Record(as_text(cells["text"], where), where=where))
                for where, cells in table.rows
            )
        choices = ColumnChoices(options, self.fields)
        sample, rows = choices.follow(table)
        if choices.main and is_path(data):
            if table.separator not in ("", "\t") and not options.text_column:
                rows = refuse_split_texts(rows, sample, choices, table.separator)
            note(f"{table.name}: reading {choices.main}.")
        return starmap(self._record, rows)

    def _record(self, where: str, cells: Cells, columns: Columns) -> Record:
        text = cells[columns.text] if columns.text else None
        record = None
        if columns.tokens and (self.fields.tokens or text is None):
            record = tokenized_record(text, cells[columns.tokens], where)
        if columns.label and not record and holds_tags(cells[columns.label]):
            record = token_record(text, where, len(split_cell(cells[columns.label], where)))
        record = record or Record(as_text(text, where), where=where)
        if columns.pair and (self.pair or native(cells[columns.pair]) is not None):
            record.pair = as_text(cells[columns.pair], where)
            record.passage = self.fields.passages and names.fold(columns.pair) in names.CONTEXT
        elif self.fields.optional_pair:
            _refuse_misnamed_context(cells, columns, where)
        if columns.id:
            # An empty id is still one, so that all results have the same fields.
            given = native(cells[columns.id])
            record.id = "" if given is None else given
            if isinstance(given, list | dict):
                given = json.dumps(given, ensure_ascii=False, default=str)
            if isinstance(given, str) and not given.isascii():
                as_text(given, where)  # it will be written out again
        return self._finish(record)

    def _finish(self, record: Record) -> Record:
        if record.pair is not None:
            if self.pair is False:
                raise BernieError(f"{record.where}: two texts, but the model takes single texts.")
            if len(record.text) + len(record.pair) > MAX_RECORD_CHARS:
                raise too_long(record.where)
        elif self.pair:
            if not self.fields.optional_pair:
                raise BernieError(
                    f"{record.where}: one text, but the model takes pairs.\n"
                    'Give two columns with a tab between them, or the fields "text" and "pair".'
                )
            record.pair = ""
        elif self.fields.tokens and record.words is None and "\x02" in record.text:
            tokens = token_record(record.text, record.where)
            record.text, record.words = tokens.text, tokens.words
        return record


def _unused_texts(cells: Cells, columns: Columns) -> Iterator[tuple[str, str]]:
    for key, cell in cells.items():
        used = key in (columns.text, columns.tokens, columns.pair, columns.label, columns.id)
        if not used and isinstance(cell, str) and cell.strip() and not NUMBER.fullmatch(cell):
            yield key, cell


def _refuse_misnamed_context(cells: Cells, columns: Columns, where: str) -> None:
    for key, _ in _unused_texts(cells, columns):
        if names.fold(key) not in _NOT_CONTEXTS:
            raise BernieError(
                f"{where}: the question has no context, and the field {key!r} is not used.\n"
                f'If it is the context, call it "context" or give --pair-column {key}.'
            )
