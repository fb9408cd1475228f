"""Read a labelled file, or labelled rows in memory, for one task."""

import os
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, get_args

from bernie.data.readers.answers import read_answers
from bernie.data.readers.cells import as_number, as_text, is_blank, native, structured, too_long
from bernie.data.readers.columns import Columns, choose_columns
from bernie.data.readers.entities import EntityReader
from bernie.data.readers.flag_columns import overlooked_flags, read_flags
from bernie.data.readers.infer_task import infer_task
from bernie.data.readers.label_sets import read_label_sets
from bernie.data.readers.layouts import Reading, apply_layouts
from bernie.data.readers.misreads import (
    dash_is_missing,
    note_classes,
    note_look_alikes,
    refuse_token_rows,
    refuse_unknown_header,
    refuse_unread_input,
)
from bernie.data.readers.sources import Source, is_path, open_table
from bernie.data.readers.spills import refuse_spills, spare_columns
from bernie.data.readers.table import SAMPLE_ROWS, Cells, Row, Tally
from bernie.data.records import MAX_RECORD_CHARS, LabelledSet, Record
from bernie.data.text import expand
from bernie.errors import BernieError, note
from bernie.options import ReadOptions, TaskName, require_choice

# From a row's place, cells and gold to its record, or to None when it has no label.
_Maker = Callable[[str, Cells, Any], Record | None]


def read_labelled(
    data: Any,
    options: ReadOptions,
    task: TaskName | None = None,
    *,
    pair: bool | None = None,
    labels: Collection[str] = (),
) -> LabelledSet:
    """Read a path, a list of dicts, a DataFrame or a `datasets.Dataset`.

    Without a `task`, it is inferred. `pair` and `labels` are the model's, where it is known.
    """
    if task is not None:
        require_choice("task", task, get_args(TaskName))
    reading = Reading(data, options, task, labelled=True, labels=labels)
    rows = _open(reading)
    name, tally = reading.name, reading.tally
    keys = list(dict.fromkeys(key for _, cells in rows for key in cells))
    task, columns = _choose(reading, rows, keys, pair)

    gold, scheme = _gold(reading, rows, columns, task), "BIO"
    make: _Maker = partial(_record, columns, task, tally)
    if task == "tag":
        entities = EntityReader(name, rows, columns.text, gold, options.offsets)
        gold, make = entities.gold, partial(_tagged_record, columns, entities, tally)
        sample = entities.tags[:: max(1, len(entities.tags) // SAMPLE_ROWS)]
        scheme = reading.scheme or entities.style.scheme(sample)
    records = _build(rows, gold, columns, task, make, tally)
    if not records:
        raise BernieError(f"{name}: no row has both a text and a label ({columns}).")

    if task == "classify" and all(str(key).isdecimal() for key in keys):
        refuse_unknown_header(records)
    if task == "tag":
        refuse_token_rows(name, records)
    if task not in ("qa", "generate"):
        refuse_unread_input(name, records, rows, columns.unread(keys))
    note(f"{name}: {len(records):,} examples for {task} ({columns}).")
    tally.report()
    # Any word can be a bare tag, so a slip would pass for one as it would for a class.
    if task in ("classify", "multilabel") or (scheme.split("/")[0] == "IO" and not labels):
        note_classes(name, records, labels)
    if task != "generate":
        note_look_alikes(records)
    return LabelledSet(name, task, records, scheme, reading.to_save or columns.to_save(keys))


def _open(reading: Reading) -> list[Row]:
    data, options = reading.data, reading.options
    # `open_table` opens the file again, which a pipe does not allow.
    if is_path(data) and os.path.isfile(expand(data)):  # noqa: PTH113 - Path's raises if too long
        reading.source = Source(data, options)
    table, _ = apply_layouts(
        reading, lambda: open_table(data, options, reading.task, labelled=True)
    )
    rows = list(table.rows)
    if all(is_blank(cell) for _, cells in rows for cell in cells.values()):
        reading.tally.report()
        raise BernieError(f"{reading.name} is empty: it has no rows of data.")
    return rows


def _choose(
    reading: Reading, rows: list[Row], keys: list[str], pair: bool | None
) -> tuple[TaskName, Columns]:
    name, options = reading.name, reading.options
    spare = spare_columns(keys, reading.sample, options)
    keys = keys[: len(keys) - len(spare)]
    choose = partial(choose_columns, name, keys, reading.sample, options, pair=pair, labelled=True)
    columns = choose(task := reading.task, labels=reading.labels)
    refuse_spills(rows, keys, spare, columns)
    if task is None:
        columns = choose(task := infer_task(name, rows, columns, options.label_separator))
    if columns.flags:
        named = (key for key in columns.unread(keys) if not str(key).isdecimal())
        unseen = [key for key in named if all(is_blank(row.get(key)) for row in reading.sample)]
        columns.flags += overlooked_flags(rows, unseen)
    if task != "rank":
        columns.group = None
    return task, columns


def _build(
    rows: list[Row], gold: list[Any], columns: Columns, task: TaskName, make: _Maker, tally: Tally
) -> list[Record]:
    records = []
    for (where, cells), label in zip(rows, gold, strict=True):
        if lack := _lacks(cells, columns):
            if task != "qa":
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


def _gold(reading: Reading, rows: list[Row], columns: Columns, task: TaskName) -> list[Any]:
    """Each row's label cell, after the steps that need the whole column."""
    if columns.label is None:
        return read_flags(rows, columns.flags)
    cells = [(where, row.get(columns.label)) for where, row in rows]
    if task == "multilabel":
        sets = read_label_sets(cells, reading.name, reading.labels, reading.options.label_separator)
        return [s if columns.label in row else None for s, (_, row) in zip(sets, rows, strict=True)]
    gold = [cell for _, cell in cells]
    if task == "classify" and dash_is_missing(cells, reading.labels):
        return [None if isinstance(cell, str) and cell == "-" else cell for cell in gold]
    return gold


def _tagged_record(
    columns: Columns, entities: EntityReader, tally: Tally, where: str, cells: Cells, gold: Any
) -> Record | None:
    if gold is None:
        return None
    if isinstance(relations := structured(cells.get("relations")), list):
        for _ in relations:
            tally.add("Relations left unread, since only entities are trained on", where)
    text, tokens = (cells.get(key) if key else None for key in (columns.text, columns.tokens))
    return entities.record(text, tokens, gold, where, tally)


def _record(
    columns: Columns, task: TaskName, tally: Tally, where: str, cells: Cells, gold: Any
) -> Record | None:
    text = cells.get(columns.text) if columns.text else None
    if task != "qa" and is_blank(gold):
        return None
    record = Record(as_text(text, where), where=where)
    if columns.pair:
        record.pair = as_text(cells.get(columns.pair), where)
    if task == "qa":
        record.answers = read_answers(cells, columns.label or "", record.pair or "", where, tally)
        if record.answers == []:
            tally.add("Questions read as unanswerable", where)
        return None if record.answers is None else record
    if task == "multilabel":
        record.labels = gold
    elif task == "regress":
        record.value = as_number(gold, where)
    elif (label := _single_label(gold, where)) is None:
        return None
    else:
        record.label = label
    if task == "rank":
        record.group = as_text(cells.get(columns.group), where).strip() if columns.group else ""
        record.group = record.group or record.text
    return record


def _single_label(cell: Any, where: str) -> str | None:
    cell = native(cell)
    if isinstance(cell, list | tuple):  # doccano keeps even one label in a list
        if len(cell) > 1:
            raise BernieError(f"{where}: several labels, {cell!r:.60}. Give --task multilabel.")
        cell = cell[0] if cell else None
    return as_text(cell, where).strip() or None
