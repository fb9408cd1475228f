"""The form that every source takes before its columns have a meaning."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from bernie.data.pauses import flagged, paused
from bernie.data.records import MAX_RECORD_CHARS
from bernie.errors import BernieError, note

T = TypeVar("T")
Cells = Mapping[str, Any]
Row = tuple[str, Cells]  # where it is, and its cells by column name
Line = tuple[int, str]

SAMPLE_ROWS = 200
# JSON may spend twelve characters on one character of text.
MAX_LINE_CHARS = 16 * MAX_RECORD_CHARS


@dataclass(slots=True)
class Table:
    name: str
    rows: Iterator[Row]
    plain: bool = False  # one text a line: there are no columns to choose from
    separator: str = ""  # between the cells of a text file


class Tally:
    """Counts what was skipped or repaired, to report each kind once with its first place."""

    def __init__(self) -> None:
        self._kinds: dict[str, tuple[int, str]] = {}

    def add(self, kind: str, where: str) -> None:
        count, first = self._kinds.get(kind, (0, where))
        self._kinds[kind] = count + 1, first

    def report(self) -> None:
        for kind, (count, first) in self._kinds.items():
            note(f"{kind}: {count:,} (first: {first}).")


def peek(
    items: Iterable[T], count: int | None = None, enough: Callable[[list[T]], bool] = bool
) -> tuple[list[T], Iterator[T]]:
    """The first items, and an iterator that still yields them all.

    Without a `count` they are a sample, which ends early where a pipe pauses after `enough`.
    """
    head, rest = [], iter(items)
    for item in rest:
        head.append(item)
        if len(head) == (count or SAMPLE_ROWS) or (not count and paused.get() and enough(head)):
            break
    return head, chain(flagged(head, paused.get()), rest)


def without_ends(lines: Iterable[Line]) -> Iterator[Line]:
    return ((number, line.rstrip("\r\n")) for number, line in lines)


def clip(lines: Iterable[Line]) -> list[str]:
    """Lines for judging a format, which shows at their two ends."""
    texts = (line for _, line in without_ends(lines))
    return [text if len(text) < 20_000 else text[:10_000] + text[-10_000:] for text in texts]


def as_cells(item: Any, where: str) -> Cells:
    """A dict as it is, a string as a text, a sequence as numbered columns."""
    if type(item) is dict or isinstance(item, Mapping):
        return item
    if isinstance(item, str):
        return {"text": item}
    if isinstance(item, list | tuple):
        return {str(number): cell for number, cell in enumerate(item, 1)}
    raise BernieError(f"{where}: expected a text or a record with fields, not {item!r:.60}.")
