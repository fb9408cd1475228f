"""Known layouts: what an annotation tool or a well-known data set writes.

Every module in this folder is one, so adding a layout touches no other file. A module has:

- `READS`: "file" if it parses the file itself, "rows" if it reshapes rows that have named cells;
- `recognise(reading)`: whether the data is in this layout;
- `convert(reading)`: its rows under the usual names, such as text, tokens, tags and label.

The first "file" layout that recognises the data reads it, or else it is read as a plain table.
Every "rows" layout then has its turn. Both kinds go in the order of their names.
"""

import pkgutil
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from os import PathLike
from types import ModuleType
from typing import TYPE_CHECKING, Any

from bernie.data.readers.table import SAMPLE_ROWS, Cells, Row, Table, Tally, peek
from bernie.options import ReadOptions, TaskName, saved_columns, with_saved_columns

if TYPE_CHECKING:
    from bernie.data.readers.sources import Source


@dataclass
class Reading:
    """Data on its way in. A layout may settle its `options`, `task` and `scheme`."""

    data: Any  # a path, or rows in memory
    options: ReadOptions
    task: TaskName | None
    labelled: bool  # else it is input for prediction, of which no record may be left out
    labels: Collection[str] = ()  # the model's, where it is known
    source: "Source | None" = None  # the opened file, if the data is one
    name: str = ""
    rows: Iterable[Row] = ()  # a list if labelled; else a stream, to be read once
    sample: list[Cells] = field(default_factory=list)
    scheme: str | None = None  # how to spell predicted tags, if the converted ones do not show it
    to_save: dict[str, str] = field(default_factory=dict)  # the columns, of a "file" layout
    tally: Tally = field(default_factory=Tally)

    @property
    def head(self) -> list[str]:
        """The first lines, of a file that has lines and is not JSON."""
        return self.source.head if self.source and self.source.kind in ("table", "text") else []

    @property
    def lines(self) -> Iterator[tuple[int, str]]:
        return self.source.lines if self.source else iter(())

    def all_rows(self, test: Callable[[Cells], object]) -> bool:
        """Whether there are rows, and all in the sample pass the test."""
        return bool(self.sample) and all(map(test, self.sample))

    def use_columns(self, **columns: Any) -> None:
        """Set column options, or clear with None those that the layout has applied itself."""
        self.options = replace(self.options, **columns)

    def use_layout(self, name: str) -> None:
        """Such a file has columns of its own, so a model's saved ones apply only to its like."""
        saved = saved_columns(self.options)
        saved = saved if saved.get("layout") == name else {}
        options = {role: getattr(self.options, f"{role}_column") for role in ("text", "label")}
        given = {role: str(c) for role, own in options.items() if (c := own or saved.get(role))}
        self.use_columns(**{f"{role}_column": column for role, column in given.items()})
        self.options, self.to_save = with_saved_columns(self.options, {}), {"layout": name} | given

    def set_rows(self, rows: Iterable[Row]) -> None:
        if self.labelled:
            self.rows = held = list(rows)
            # From all over the file, which may be sorted by class.
            sample = held[:: max(1, len(held) // SAMPLE_ROWS)]
        else:
            sample, self.rows = peek(rows, 1)  # more might keep a pipe's first answer waiting
        self.sample = [cells for _, cells in sample]


def apply_layouts(
    reading: Reading, open_plain: Callable[[], tuple[Table, ReadOptions]]
) -> tuple[Table, ReadOptions]:
    """The table, and the options that are still to be applied to its columns.

    `open_plain` gives the same two for data that no "file" layout recognises.
    """
    reading.name = str(reading.data) if isinstance(reading.data, str | PathLike) else ""
    reading.name = reading.source.name if reading.source else reading.name
    if layout := next((one for one in _layouts("file") if one.recognise(reading)), None):
        reading.use_layout(layout.__name__.rpartition(".")[2])
        table = Table(reading.name, layout.convert(reading))
    else:
        table, reading.options = open_plain()
        if table.plain:
            return table, reading.options
    reading.name = table.name
    reading.set_rows(table.rows)
    for layout in _layouts("rows"):
        if layout.recognise(reading):
            reading.set_rows(layout.convert(reading))
    return replace(table, rows=iter(reading.rows)), reading.options


@cache
def _layouts(reads: str) -> list[ModuleType]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    modules = (import_module(f"{__name__}.{name}") for name in names)
    return [module for module in modules if reads == module.READS]
