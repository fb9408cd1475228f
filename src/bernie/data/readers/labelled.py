"""Read a labelled file, or labelled rows in memory, for one task."""

from collections.abc import Collection
from typing import Any, get_args

from bernie.data.readers.answers import read_answers
from bernie.data.readers.cells import (
    as_flag,
    as_number,
    as_text,
    is_blank,
    native,
    structured,
    too_long,
)
from bernie.data.readers.columns import Columns, choose_columns
from bernie.data.readers.entities import holds_spans, tagged_record
from bernie.data.readers.infer_task import infer_task
from bernie.data.readers.label_sets import read_label_sets
from bernie.data.readers.misreads import (
    note_classes,
    note_look_alikes,
    refuse_token_rows,
    refuse_unknown_header,
)
from bernie.data.readers.sources import open_table
from bernie.data.readers.table import SAMPLE_ROWS, Cells, Row, Tally
from bernie.data.readers.tags import split_cell
from bernie.data.records import MAX_RECORD_CHARS, LabelledSet, Record
from bernie.data.tag_schemes import scheme_of
from bernie.errors import BernieError, note
from bernie.options import ReadOptions, TaskName, require_choice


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
    table, options = open_table(data, options, task, labelled=True)
    name, rows = table.name, list(table.rows)
    if all(is_blank(cell) for _, cells in rows for cell in cells.values()):
        raise BernieError(f"{name} is empty: it has no rows of data.")
    keys = dict.fromkeys(key for _, cells in rows for key in cells)
    # From all over the file, which may be sorted by class.
    sample = [cells for _, cells in rows[:: max(1, len(rows) // SAMPLE_ROWS)]]
    columns = choose_columns(name, keys, sample, options, task, pair=pair, labelled=True)
    if task is None:
        task = infer_task(name, rows, columns)
        columns = choose_columns(name, keys, sample, options, task, pair=pair, labelled=True)
    if task != "rank":
        columns.group = None

    tally = Tally()
    records = _build(rows, _gold(name, rows, columns, task, labels), columns, task, tally)
    if not records:
        raise BernieError(f"{name}: no row has both a text and a label ({columns}).")
    if task == "classify" and all(str(key).isdecimal() for key in keys):
        refuse_unknown_header(records)
    if task == "tag":
        refuse_token_rows(name, records)
    note(f"{name}: {len(records):,} examples for {task} ({columns}).")
    tally.report()
    if task in ("classify", "multilabel"):
        note_classes(name, records, labels)
    if task != "generate":
        note_look_alikes(records)
    if task != "tag":
        return LabelledSet(name, task, records)
    cells = (row.get(columns.label or "") for row in sample)
    tags = [split_cell(cell, name) for cell in cells if _lists_tags(cell)]
    return LabelledSet(name, task, records, scheme_of(tags))


def _lists_tags(cell: Any) -> bool:
    return isinstance(structured(cell), str | list) and not holds_spans(cell)


def _build(
    rows: list[Row], gold: list[Any], columns: Columns, task: TaskName, tally: Tally
) -> list[Record]:
    records = []
    for (where, cells), label in zip(rows, gold, strict=True):
        if lack := _lacks(cells, columns):
            if task != "qa":
                tally.add(f"Rows skipped for want of a {lack}", where)
                continue
            tally.add(f"Questions without a {lack}, kept since their answers are scored", where)
        if (record := _record(where, cells, label, columns, task, tally)) is None:
            tally.add("Rows skipped for want of a label", where)
            continue
        if len(record.text) + len(record.pair or "") > MAX_RECORD_CHARS:
            raise too_long(where)
        record.id = native(cells.get(columns.id)) if columns.id else None
        records.append(record)
    return records


def _lacks(cells: Cells, columns: Columns) -> str | None:
    texts = [native(cells.get(key)) for key in (columns.text, columns.tokens) if key]
    if all(is_blank(text) or text == [] for text in texts):
        return "text"
    return "second text" if columns.pair and is_blank(cells.get(columns.pair)) else None


def _gold(
    name: str, rows: list[Row], columns: Columns, task: TaskName, known: Collection[str]
) -> list[Any]:
    """Each row's label cell, after the steps that need the whole column."""
    if columns.label is None:
        return [[key for key in columns.flags if _flag(c.get(key), where)] for where, c in rows]
    cells = [(where, row.get(columns.label)) for where, row in rows]
    if task == "multilabel":
        sets = read_label_sets(cells, name, known)
        return [s if columns.label in row else None for s, (_, row) in zip(sets, rows, strict=True)]
    gold = [cell for _, cell in cells]
    # SNLI and its kin write "-" where the annotators did not agree.
    if task == "classify" and not any(isinstance(cell, str) and cell == "+" for cell in gold):
        return [None if isinstance(cell, str) and cell == "-" else cell for cell in gold]
    return gold


def _flag(cell: Any, where: str) -> bool:
    text = as_text(cell, where).strip()
    if (flag := as_flag(text or "0")) is None:
        raise BernieError(f"{where}: {text!r:.40} stands in a column of 0 and 1. Correct it.")
    return flag


def _record(
    where: str, cells: Cells, gold: Any, columns: Columns, task: TaskName, tally: Tally
) -> Record | None:
    """The row's record, or None when it has no label."""
    text = cells.get(columns.text) if columns.text else None
    if task != "qa" and is_blank(gold):
        return None
    if task == "tag":
        tokens = native(cells.get(columns.tokens)) if columns.tokens else None
        return tagged_record(native(text), tokens, gold, where)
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
