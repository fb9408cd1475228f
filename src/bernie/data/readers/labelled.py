"""Read a labelled file, or labelled rows in memory, for the fields that a task declares."""

import os
from collections.abc import Collection
from functools import partial
from typing import Any

from bernie.data.readers.cells import is_blank, native, too_long
from bernie.data.readers.columns import Columns
from bernie.data.readers.fields import Classes, Entities, Extractions, Fields, Numbers, Pairs, Texts
from bernie.data.readers.flag_columns import overlooked_flags
from bernie.data.readers.guess.columns import choose_columns
from bernie.data.readers.guess.matches import holds_matches
from bernie.data.readers.guess.misreads import note_classes, note_look_alikes, refuse_unread_input
from bernie.data.readers.guess.spills import refuse_spills, spare_columns
from bernie.data.readers.guess.task import has_links, infer_fields, usual_task
from bernie.data.readers.layouts import Reading, apply_layouts
from bernie.data.readers.sheets import refuse_broken
from bernie.data.readers.sources import Source, is_path, labelled_table, memory_table
from bernie.data.readers.table import SAMPLE_ROWS, Cells, Row, Table
from bernie.data.readers.workbooks import BrokenCell
from bernie.data.records import MAX_RECORD_CHARS, LabelledSet, Record
from bernie.data.text import expand
from bernie.errors import BernieError, note
from bernie.options import ReadOptions


def read_labelled(
    data: Any, options: ReadOptions, fields: Fields | None = None, *, parts: Collection[str] = ()
) -> LabelledSet:
    """Read a path, a list of dicts, a DataFrame or a `datasets.Dataset`.

    Without `fields`, the task is inferred. `parts` are the names that the caller has supplied,
    among which may be layouts.
    """
    reading = Reading(data, options, fields or Texts(), labelled=True, parts=parts)
    reading.rows = rows = _open(reading)
    keys = list(dict.fromkeys(key for _, cells in rows for key in cells))
    columns = _choose(reading, rows, keys)
    name, fields = reading.name, reading.fields
    records = _build(reading, columns)
    task = fields.task or usual_task(name, fields, records)
    if not records:
        raise BernieError(f"{name}: no row has both a text and a label ({columns}).")
    fields.check(name, records, keys)
    if not fields.free_text:
        refuse_unread_input(name, records, rows, columns.unread(keys))
    note(f"{name}: {len(records):,} examples for {task} ({columns}).")
    if not fields.task and columns.pair and isinstance(fields, Classes | Numbers):
        note("That model reads both texts at once. For one vector a text, give --task embed.")
    reading.tally.report()
    scheme = reading.scheme or "BIO"
    if fields.lists_labels(scheme):
        note_classes(name, records, fields.labels)
    if not fields.free_text:
        note_look_alikes(records)
    return LabelledSet(name, task, records, scheme, reading.to_save or columns.to_save(keys))


def _open(reading: Reading) -> list[Row]:
    data = reading.data
    # A layout may read a whole folder.
    if is_path(data) and not os.path.isdir(expand(data)):  # noqa: PTH112 - Path's raises if too long
        reading.source = Source(data, reading.options, untouched=True)
    rows = list(apply_layouts(reading, partial(_plain_table, reading)).rows)
    if all(is_blank(cell) for _, cells in rows for cell in cells.values()):
        reading.tally.report()
        raise BernieError(f"{reading.name} is empty: it has no rows of data.")
    return rows


def _plain_table(reading: Reading) -> Table:
    if not is_path(reading.data):
        return memory_table(reading.data)
    source = reading.source or Source(reading.data, reading.options)  # which refuses a folder
    table = labelled_table(source)
    if source.kind == "sheet":
        table.rows = iter(rows := list(table.rows))
        _refuse_broken_examples(table.name, rows, reading)
    return table


def _refuse_broken_examples(name: str, rows: list[Row], reading: Reading) -> None:
    """A spreadsheet's error value, such as #N/A, does no harm in a column that is not read."""
    if any(isinstance(cell, BrokenCell) for _, cells in rows for cell in cells.values()):
        sample = [cells for _, cells in rows[:: max(1, len(rows) // SAMPLE_ROWS)]]
        options, fields = reading.options, reading.fields
        try:
            c = choose_columns(name, sample[0], sample, options, fields, labelled=True)
            keys = [c.text, c.tokens, c.pair, c.label, c.group, *c.flags]
        except BernieError:  # perhaps for those very cells
            keys = list(sample[0])
        for where, cells in rows:
            refuse_broken(cells, keys, where)


def _choose(reading: Reading, rows: list[Row], keys: list[str]) -> Columns:
    """The columns. This also settles the reading's fields, if nothing has yet."""
    name, options = reading.name, reading.options
    inferring = not reading.fields.task and reading.may_hold(Entities)
    if inferring and has_links(rows, keys, options.label_column):
        reading.fields = Extractions()
    undecided = reading.fields.undecided and not options.label_column
    if undecided and holds_matches(name, keys, reading.sample):
        reading.settle(Pairs)
    spare = spare_columns(keys, reading.sample, options)
    keys = keys[: len(keys) - len(spare)]
    choose = partial(choose_columns, name, keys, reading.sample, options, labelled=True)
    columns = choose(reading.fields)
    refuse_spills(rows, keys, spare, columns)
    if reading.fields.undecided:
        reading.settle(infer_fields(name, rows, columns, options.label_separator))
        columns = choose(reading.fields)
    if columns.flags:
        named = (key for key in columns.unread(keys) if not str(key).isdecimal())
        unseen = [key for key in named if all(is_blank(row.get(key)) for row in reading.sample)]
        columns.flags += overlooked_flags(rows, unseen)
    if not reading.fields.grouped:
        columns.group = None
    return columns


def _build(reading: Reading, columns: Columns) -> list[Record]:
    gold, make = reading.fields.prepare(reading, columns)
    records, tally = [], reading.tally
    for (where, cells), label in zip(reading.rows, gold, strict=True):
        if lack := _lacks(cells, columns):
            if not reading.fields.optional_pair:
                tally.add(f"Rows skipped for want of a {lack}", where)
                continue
            tally.add(f"Questions without a {lack}, kept since their answers are scored", where)
        if (record := make(where, cells, label)) is None:
            tally.add("Rows skipped for want of a label", where)
            continue
        if len(record.text) + len(record.pair or "") > MAX_RECORD_CHARS:
            raise too_long(where)
        record.id = native(cells.get(columns.id)) if columns.id else None
        records.append(record)
    return records


def _lacks(cells: Cells, columns: Columns) -> str | None:
    if _is_empty(cells, columns.text) and _is_empty(cells, columns.tokens):
        return "text"
    return "second text" if columns.pair and is_blank(cells.get(columns.pair)) else None


def _is_empty(cells: Cells, key: str | None) -> bool:
    cell = cells.get(key) if key else None
    return not cell.strip() if type(cell) is str else is_blank(cell) or native(cell) == []
