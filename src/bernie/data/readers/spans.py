"""Entities that a cell gives by their offsets, as lists, as objects, or nested as in CLUENER."""

from collections.abc import Callable, Iterator
from typing import Any

from bernie.data.readers.cells import as_offset, as_text, structured
from bernie.data.readers.offsets import Counting, Mark, proven_end
from bernie.data.records import Span
from bernie.errors import BernieError

_TYPE_KEYS = ("type", "label", "labels", "entity_type", "entity_group", "tag", "entity")
START_KEYS = ("start", "start_offset", "start_idx", "start_pos", "begin")
END_KEYS = ("end", "end_offset", "end_idx", "end_pos")
_MENTION_KEYS = ("text", "mention", "word", "entity")


def holds_spans(cell: Any) -> bool:
    value = structured(cell)
    if isinstance(value, dict):
        return any(isinstance(item, dict) for item in value.values())
    return isinstance(value, list) and any(isinstance(i, list | tuple | dict) for i in value)


def read_marks(value: Any, where: str) -> list[Mark]:
    """The spans as the file gives them, not yet checked against the text."""
    try:
        return [
            (Span(as_text(kind, where).strip(), as_offset(a, where), as_offset(b, where)), mention)
            for kind, a, b, mention in _entries(value)
        ]
    except (AttributeError, TypeError, ValueError):
        raise BernieError(
            f"{where}: cannot read the entities {value!r:.80}.\n"
            'Write each as [start, end, "TYPE"] or {"start": 0, "end": 2, "type": "TYPE"}.'
        ) from None


def read_spans(text: str, value: Any, where: str, counting: Counting) -> list[Span]:
    index = counting.converter(text)
    spans = [checked_span(text, mark, where, index) for mark in read_marks(value, where)]
    if untyped := next((span for span in spans if not span.type), None):
        raise _no_entity(untyped, text, where)
    return spans


def checked_span(text: str, mark: Mark, where: str, index: Callable[[int], int]) -> Span:
    """`index` turns one of the file's offsets into an index of the text."""
    given, mention = mark
    start, end = index(given.start), index(given.end)
    if mention is not None:
        if (proven := proven_end(text, start, end, mention)) is None:
            raise BernieError(
                f"{where}: {mention!r:.40} is not at {given.start}-{given.end}, where the text "
                f"has {text[start:end]!r:.40}. Correct the offsets; they count characters."
            )
        end = proven
    if not 0 <= start < end <= len(text):
        raise _no_entity(given, text, where)
    return Span(given.type, start, end)


def _no_entity(span: Span, text: str, where: str) -> BernieError:
    return BernieError(
        f"{where}: {span.type!r} at {span.start}-{span.end} is no entity in a text of "
        f"{len(text)} characters. It needs a type, and offsets from 0 with the end exclusive."
    )


def _entries(value: Any) -> Iterator[tuple[Any, Any, Any, Any]]:
    """Yield type, start, end, and the mention where the layout has one."""
    if isinstance(value, dict):
        for kind, mentions in value.items():
            for mention, places in (mentions or {}).items():
                yield from ((kind, start, end, mention) for start, end in places or ())
        return
    for item in value:
        if not isinstance(item, dict):
            start, end, kind = item
            yield kind, start, end, None
            continue
        fields = dict(item)
        kind, start, end, mention = (
            next((fields.pop(key) for key in keys if key in fields), None)
            for keys in (_TYPE_KEYS, START_KEYS, END_KEYS, _MENTION_KEYS)
        )
        if isinstance(kind, list):
            (kind,) = kind
        if None in (kind, start, end):
            raise ValueError
        yield kind, start, end, mention
