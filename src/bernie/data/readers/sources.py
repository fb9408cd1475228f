"""Open any source, by its name and its first lines."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from bernie.data.pauses import as_they_arrive
from bernie.data.readers.delimited import SEPARATORS, find_separator, split_lines
from bernie.data.readers.header import GridRow, HeaderRule, known_columns, name_rows, named_columns
from bernie.data.readers.json_files import looks_like_json, read_json
from bernie.data.readers.parquet import read_parquet
from bernie.data.readers.sheets import read_sheet, refuse_broken
from bernie.data.readers.table import (
    MAX_LINE_CHARS,
    Line,
    Row,
    Table,
    as_cells,
    clip,
    peek,
    without_ends,
)
from bernie.data.readers.typed_files import read_memory
from bernie.data.text import StrPath, display_name, encoding_of, read_lines, suffix_of
from bernie.data.writers import UNREADABLE, unguarded
from bernie.errors import BernieError
from bernie.options import ReadOptions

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

    A line break in a quoted cell is read as a line feed, unless the cells must stay `untouched`
    because offsets point into them. With `enough`, the file is a pipe that is judged by the lines
    that have come when it pauses, once those are enough.
    """

    def __init__(
        self,
        path: StrPath,
        options: ReadOptions,
        *,
        long_lines: bool = False,
        untouched: bool = False,
        rule: HeaderRule | None = None,
        enough: Callable[[list[str]], bool] | None = None,
    ) -> None:
        self.name, self.suffix = display_name(path), suffix_of(path)
        self.options, self.kind = options, _KINDS.get(self.suffix, "text")
        self.rule = rule or HeaderRule(named_columns(options), known_columns(options))
        self.prefix = f"{self.name}, {'row' if self.kind == 'sheet' else 'line'} "
        self.head: list[str] = []
        self._lines: Iterator[Line] = iter(())
        if self.kind not in ("parquet", "sheet"):
            # A JSON document may be one long line of many records.
            limit = None if long_lines or self.suffix == ".json" else MAX_LINE_CHARS
            lines = read_lines(path, options.encoding, limit=limit, ends=untouched)
            if enough:
                first, self._lines = peek(as_they_arrive(lines), enough=lambda h: enough(clip(h)))
            else:
                first, self._lines = peek(lines)
            self.head = clip(first)
        self.lines = without_ends(self._lines)
        self.filled = [line for line in self.head if line.strip()]
        if self.head and "\0" in self.head[0][:4]:
            remedy = "try --encoding utf-16-le or utf-16-be (FILE=NAME for one file)"
            if "16" in encoding_of(path, options.encoding):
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
            return read_parquet(self.name, self.options)
        if self.kind == "json":
            return read_json(self.lines, self.name, by_line=self.suffix in _JSON_LINES)
        if self.kind == "sheet":  # which may hold a `BrokenCell` in a column that is never read
            return name_rows(read_sheet(self.name, self.options), self.prefix, self.rule)
        remedy = f"A text that holds {SEPARATORS[separator]} or a line break needs double quotes."
        grid = self.grid(separator)
        if self.head and self.head[0].endswith(f",{UNREADABLE}"):  # results that Bernie wrote
            grid = ((number, list(map(unguarded, cells))) for number, cells in grid)
        return name_rows(grid, self.prefix, self.rule, remedy)

    def grid(self, separator: str) -> Iterator[GridRow]:
        """Every row as it is, any header too."""
        if self.kind != "sheet":
            return split_lines(self._lines, self.name, separator, self.rule)
        grid = list(read_sheet(self.name, self.options))
        for number, cells in grid:
            numbered = as_cells(cells, "")
            refuse_broken(numbered, numbered, f"{self.prefix}{number}")
        return iter(grid)

    def separator(self) -> str:
        """Of a file that must be a table."""
        found = find_separator(self.head, self.rule, needs_header=False)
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
            found = find_separator(self.head, self.rule, needs_header=self.suffix != ".csv")
            return found or _TABLES[self.suffix]
        if sum("\t" in line.lstrip() for line in self.filled) > 0.8 * len(self.filled):
            return "\t"
        is_txt = self.suffix == ".txt" and not self.options.text_column
        if is_txt or not self.filled or ", " in self.filled[0]:
            return ""
        return find_separator(self.filled[:1], self.rule, needs_header=True) or ""


def memory_table(data: Any) -> Table:
    name = f"the {type(data).__name__}"
    return Table(name, read_memory(data, name))


def labelled_table(source: Source) -> Table:
    is_text = source.kind in ("table", "text")
    return Table(source.name, source.rows(source.separator() if is_text else ""))


def input_table(source: Source) -> Table:
    """A file for prediction, which may be one text a line."""
    if source.kind not in ("table", "text"):
        return Table(source.name, source.rows(""))
    named = source.options.text_column or source.options.id_column
    separator = source.separator() if named else source.input_separator()
    if not separator:
        lines = ((f"{source.prefix}{number}", {"text": line}) for number, line in source.lines)
        return Table(source.name, lines, plain=True)
    if source.suffix == ".csv" and not find_separator(source.head, source.rule, needs_header=True):
        # Without a header, a mark other than the comma must stand in every row alike.
        counts = {re.sub(r'"[^"]*"', "", line).count(separator) for line in source.filled}
        separator = separator if named or len(counts) == 1 else ","
    return Table(source.name, source.rows(separator), separator=separator)
