"""Open any source, by its name and its first lines."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bernie.data.readers.conll import looks_like_conll, read_conll
from bernie.data.readers.delimited import SEPARATORS, find_separator, split_lines
from bernie.data.readers.header import GridRow, name_rows
from bernie.data.readers.json_files import looks_like_json, read_json
from bernie.data.readers.table import MAX_LINE_CHARS, Line, Row, Table, clip, peek, without_ends
from bernie.data.readers.typed_files import read_memory, read_parquet, read_spreadsheet
from bernie.data.text import StrPath, display_name, read_lines, suffix_of
from bernie.errors import BernieError
from bernie.options import ReadOptions, TaskName

_JSON_LINES = (".jsonl", ".ndjson")
_TABLES = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_KINDS = {
    ".parquet": "parquet",
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"), "sheet"),
    **dict.fromkeys((".json", *_JSON_LINES), "json"),
    **dict.fromkeys(_TABLES, "table"),
}


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


class Source:
    """A file whose `kind` is known: parquet, sheet, json, table or text. It can be read once.

    Without `options`, it is a file that the reading options do not cover. A line break in a
    quoted cell is read as a line feed, unless the cells must be `untouched` for offsets into them.
    """

    def __init__(
        self,
        path: StrPath,
        options: ReadOptions | None,
        *,
        long_lines: bool = False,
        untouched: bool = False,
    ) -> None:
        self.name, self.suffix = display_name(path), suffix_of(path)
        self.options, self.kind = options or ReadOptions(), _KINDS.get(self.suffix, "text")
        self.prefix = f"{self.name}, {'row' if self.kind == 'sheet' else 'line'} "
        self.head: list[str] = []
        self._lines: Iterator[Line] = iter(())
        if self.kind not in ("parquet", "sheet"):
            # A JSON document may be one long line of many records.
            long_lines |= self.suffix == ".json" or self.name.lower().endswith(".zip")
            limit = None if long_lines else MAX_LINE_CHARS
            first, self._lines = peek(
                read_lines(path, options.encoding if options else None, limit=limit, ends=untouched)
            )
            self.head = clip(first)
        self.lines = without_ends(self._lines)
        self.filled = [line for line in self.head if line.strip()]
        if self.head and "\0" in self.head[0][:4]:
            remedy = "try --encoding utf-16-le or utf-16-be" if options else "save it as UTF-8"
            if "16" in self.options.encoding:
                remedy = "name another --encoding"
            raise BernieError(f"{self.prefix}1: NUL bytes. If this is text, {remedy}.")
        if self.kind == "text" and looks_like_json(self.head):
            self.kind = "json"

    @property
    def has_records(self) -> bool:
        """Whether the fields come with their names, so that there is no `grid`."""
        return self.kind in ("parquet", "json")

    def rows(self, separator: str) -> Iterator[Row]:
        """Cells by column name. Only text needs the `separator`."""
        if self.kind == "parquet":
            return read_parquet(self.name)
        if self.kind == "json":
            return read_json(self.lines, self.name, by_line=self.suffix in _JSON_LINES)
        mark = SEPARATORS.get(separator)
        remedy = (
            f"A text that holds {mark} or a line break needs double quotes." if self.head else ""
        )
        return name_rows(self.grid(separator), self.prefix, self.options, remedy)

    def grid(self, separator: str) -> Iterator[GridRow]:
        """Every row as it is, any header too."""
        if self.kind == "sheet":
            return read_spreadsheet(self.name, self.options)
        return split_lines(self._lines, self.name, separator, self.options)

    def separator(self) -> str:
        """Of a file that must be a table."""
        found = find_separator(self.head, self.options, needs_header=False)
        return found or _TABLES.get(self.suffix, "\t")

    def list_separator(self) -> str:
        """Of a list of terms, turns or triples, whose rows may be uneven and hold commas."""
        if self.suffix == ".csv":
            return self.separator()
        running = any(re.search(r"\t|[,;] \D", line) for line in self.head)
        return "\t" if running else self.separator()

    def input_separator(self) -> str:
        """Of a file that may be running text, which also holds commas. Then there is none."""
        if self.kind == "table":
            found = find_separator(self.head, self.options, needs_header=self.suffix != ".csv")
            return found or _TABLES[self.suffix]
        if sum("\t" in line.lstrip() for line in self.filled) > 0.8 * len(self.filled):
            return "\t"
        is_txt = self.suffix == ".txt" and not self.options.text_column
        if is_txt or not self.filled or ", " in self.filled[0]:
            return ""
        return find_separator(self.filled[:1], self.options, needs_header=True) or ""


def open_table(
    data: Any, options: ReadOptions, task: TaskName | None, *, labelled: bool
) -> tuple[Table, ReadOptions]:
    """The table, and the options that are still to be applied to its columns."""
    if not is_path(data):
        name = f"the {type(data).__name__}"
        return Table(name, read_memory(data, name)), options
    source = Source(data, options, untouched=True)
    name, tagging = source.name, labelled and task == "tag"
    if source.kind not in ("table", "text"):
        return Table(name, source.rows("")), options
    if task in (None, "tag") and looks_like_conll(source.head, options, tagging=tagging):
        rest = replace(options, text_column=None, label_column=None)
        return Table(name, read_conll(source.lines, name, options)), rest
    if labelled or options.text_column or options.id_column:
        separator = source.separator()
    elif not (separator := source.input_separator()):
        lines = ((f"{source.prefix}{number}", {"text": line}) for number, line in source.lines)
        return Table(name, lines, plain=True), options
    return Table(name, source.rows(separator)), options
