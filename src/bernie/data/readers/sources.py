"""Open any source as a `Table`, by its name and its first lines."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from bernie.data.readers.conll import looks_like_conll, read_conll
from bernie.data.readers.delimited import find_separator, read_delimited
from bernie.data.readers.json_files import looks_like_json, read_json
from bernie.data.readers.table import MAX_LINE_CHARS, Line, Table, clip, peek
from bernie.data.readers.typed_files import read_memory, read_parquet, read_spreadsheet
from bernie.data.text import display_name, read_lines, require_file
from bernie.errors import BernieError
from bernie.options import ReadOptions, TaskName

_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_JSON_LINES = (".jsonl", ".ndjson")
_TABLES = {".csv": ",", ".tsv": "\t", ".tab": "\t"}


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def open_table(
    data: Any, options: ReadOptions, task: TaskName | None, *, labelled: bool
) -> tuple[Table, ReadOptions]:
    """The table, and the options that are still to be applied to its columns."""
    if not is_path(data):
        name = f"the {type(data).__name__}"
        return Table(name, read_memory(data, name)), options
    name = display_name(data)
    suffix = PurePath(name.lower().removesuffix(".gz").removesuffix(".zip")).suffix
    if suffix in (*_SPREADSHEETS, ".parquet"):
        require_file(data)
        rows = read_parquet(name) if suffix == ".parquet" else read_spreadsheet(name, options)
        return Table(name, rows), options

    # A JSON document may be one long line of many records.
    limit = None if suffix == ".json" or name.lower().endswith(".zip") else MAX_LINE_CHARS
    first, lines = peek(read_lines(data, options.encoding, limit=limit))
    head = clip(first)
    if head and "\0" in head[0][:4]:
        raise BernieError(
            f"{name}, line 1: NUL bytes. If this is text, try --encoding utf-16-le or utf-16-be."
        )
    if suffix in (".json", *_JSON_LINES) or (suffix not in _TABLES and looks_like_json(head)):
        return Table(name, read_json(lines, name, by_line=suffix in _JSON_LINES)), options
    if task in (None, "tag") and looks_like_conll(
        head, options, tagging=labelled and task == "tag"
    ):
        rest = replace(options, text_column=None, label_column=None)
        return Table(name, read_conll(lines, name, options)), rest
    if labelled or options.text_column:
        separator = find_separator(head, options, needs_header=False) or _TABLES.get(suffix, "\t")
    elif not (separator := _input_separator(head, suffix, options)):
        return _plain(lines, name), options
    return Table(name, read_delimited(lines, name, separator, options)), options


def _input_separator(head: list[str], suffix: str, options: ReadOptions) -> str:
    """The separator of a file to predict on, or none: lines of running text also hold commas."""
    if suffix in _TABLES:
        return find_separator(head, options, needs_header=suffix != ".csv") or _TABLES[suffix]
    filled = [line for line in head if line.strip()]
    if sum("\t" in line.lstrip() for line in filled) > 0.8 * len(filled):
        return "\t"
    if suffix == ".txt" or not filled or ", " in filled[0]:
        return ""
    return find_separator(filled[:1], options, needs_header=True) or ""


def _plain(lines: Iterator[Line], name: str) -> Table:
    return Table(name, ((f"{name}, line {n}", {"text": line}) for n, line in lines), plain=True)
