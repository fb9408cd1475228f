"""Notice when a pipe or a terminal goes idle, so that what has arrived can be answered.

The readers are a chain of generators, so a flag travels beside each item: `paused` says that the
item which was just yielded is the last for now. Whatever holds items back stops when it is set.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar, copy_context
from dataclasses import fields
from queue import Empty, SimpleQueue
from threading import Semaphore, Thread
from typing import Any, TypeVar

from bernie.data.records import Record

T = TypeVar("T")
Line = tuple[int, str]
PATIENCE = 0.05  # seconds of waiting for more lines, in all, between two answers
_BLOCK_CHARS = 500_000  # the thread reads at most two such blocks ahead
_MAX_HELD = 1000
_BLOCK_END = object()

paused = ContextVar("paused", default=False)


class LastBeforePause(Record):
    __slots__ = ()


def may_pause(path: Any) -> bool:
    return isinstance(path, str) and path == "-" and not sys.stdin.seekable()


def mark_pauses(read: Callable[[], Iterator[Record]]) -> Iterator[Record]:
    """The records of `read`, whose flag stays out of sight of any other file's readers."""
    context = copy_context()
    records = context.run(read)

    def marked() -> Iterator[Record]:
        while record := context.run(lambda: next(records, None)):
            if context.get(paused):
                record = LastBeforePause(*(getattr(record, field.name) for field in fields(record)))
            yield record

    return marked()


def as_they_arrive(lines: Iterator[Line]) -> Iterator[Line]:
    """The same lines, with `paused` set on those after which nothing but empty ones has come."""
    inbox, room = SimpleQueue[Any](), Semaphore(1)
    Thread(target=_read_ahead, args=(lines, inbox, room), daemon=True).start()
    held: list[Line] = []
    patience = PATIENCE
    while True:
        began = time.monotonic()
        try:
            if not held:
                sys.stdout.flush()  # the writer may be waiting for its answers
            item = inbox.get(timeout=max(patience, 0) if held else None)
        except Empty:
            for line in held:  # each, since a reader may pass over the empty ones
                yield from flagged([line], True)
            held, patience = [], PATIENCE
            continue
        patience -= (time.monotonic() - began) * bool(held)
        if item is _BLOCK_END:
            room.release()
            patience = PATIENCE
        elif isinstance(item, tuple):
            if item[1].strip() or len(held) == _MAX_HELD:
                yield from flagged(held, False)
                held = []
            held.append(item)
        else:
            yield from flagged(held, False)
            if item is None:
                return
            raise item


def flagged(items: list[T], pause: bool) -> Iterator[T]:
    """The items, of which the last comes before a `pause` or not."""
    for number, item in enumerate(items, 1):
        paused.set(pause and number == len(items))
        yield item


def _read_ahead(lines: Iterator[Line], inbox: SimpleQueue[Any], room: Semaphore) -> None:
    """A thread waits for the lines, since Windows cannot ask a pipe whether it holds any."""
    size = 0
    try:
        for line in lines:
            inbox.put(line)
            if (size := size + len(line[1]) + 50) > _BLOCK_CHARS:  # an empty line takes room too
                inbox.put(_BLOCK_END)
                room.acquire()
                size = 0
        inbox.put(None)
    except Exception as error:
        inbox.put(error)
