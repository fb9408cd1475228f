"""Known layouts: what an annotation tool or a well-known data set writes.

Each file in this folder has one `Layout`, so adding a layout touches no other file. The first
layout that `parses_file` and recognises the data reads it, or else it is read as a plain table.
Every other layout then has its turn at the rows. A user's own go first, then the rest by name.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar

from bernie.data.readers.fields import Extractions, Fields
from bernie.data.readers.table import SAMPLE_ROWS, Cells, Row, Table, Tally, peek
from bernie.options import ReadOptions, saved_columns, with_saved_columns
from bernie.parts import Kind, name_of

if TYPE_CHECKING:
    from bernie.data.readers.sources import Source


@dataclass
class Reading:
    """Data on its way in. A layout may settle its `options`, `fields` and `scheme`."""

    data: Any  # a path, or rows in memory
    options: ReadOptions
    fields: Fields
    labelled: bool  # else it is input for prediction, of which no record may be left out
    source: "Source | None" = None  # the opened file, if the data is one
    parts: Collection[str] = ()  # the names that the caller has supplied
    name: str = ""
    rows: Iterable[Row] = ()  # a list if labelled; else a stream, to be read once
    sample: list[Cells] = field(default_factory=list)
    scheme: str | None = None  # how to spell predicted tags, if the converted ones do not show it
    to_save: dict[str, str] = field(
        default_factory=dict
    )  # the columns, of a layout that parses a file
    tally: Tally = field(default_factory=Tally)

    @property
    def head(self) -> list[str]:
        """The first lines, of a file that has lines and is not JSON."""
        return self.source.head if self.source and self.source.kind in ("table", "text") else []

    @property
    def lines(self) -> Iterator[tuple[int, str]]:
        return self.source.lines if self.source else iter(())

    def holds(self, *kinds: type[Fields]) -> bool:
        """Whether the data is known to be of one of these kinds."""
        return isinstance(self.fields, kinds)

    def may_hold(self, *kinds: type[Fields]) -> bool:
        return self.fields.undecided or self.holds(*kinds)

    @property
    def reads_links(self) -> bool:
        """Whether relations and events are wanted, or may be once the task is inferred."""
        return self.holds(Extractions) or not self.fields.task

    def settle(self, kind: type[Fields]) -> None:
        """Say what the data holds, unless a task has already said so."""
        if self.fields.undecided:
            self.fields = kind(pair=self.fields.pair, labels=self.fields.labels)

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


class Layout(ABC):
    parses_file: ClassVar[bool] = False  # from `reading.lines`; else it reshapes `reading.rows`

    @abstractmethod
    def recognise(self, reading: Reading) -> bool:
        """Whether the data is in this layout, judged by `reading.head` or `reading.sample`."""

    @abstractmethod
    def convert(self, reading: Reading) -> Iterator[Row]:
        """Its rows under the usual names, such as text, tokens, tags and label."""


LAYOUTS: Kind[Layout] = Kind("layout", __name__, Layout)
_built_in = cache(LAYOUTS.built_in)


def apply_layouts(reading: Reading, open_plain: Callable[[], Table]) -> Table:
    """`open_plain` is for data that no layout parses. The columns follow `reading.options`."""
    layouts = [kind() for kind in (LAYOUTS.among(reading.parts) | _built_in()).values()]
    reading.name = str(reading.data) if isinstance(reading.data, str | PathLike) else ""
    reading.name = reading.source.name if reading.source else reading.name
    if parser := next((one for one in layouts if one.parses_file and one.recognise(reading)), None):
        reading.use_layout(name_of(type(parser)))
        table = Table(reading.name, parser.convert(reading))
    elif (table := open_plain()).plain:
        return table
    reading.name = table.name
    reading.set_rows(table.rows)
    for layout in layouts:
        if not layout.parses_file and layout.recognise(reading):
            reading.set_rows(layout.convert(reading))
    return replace(table, rows=iter(reading.rows))
