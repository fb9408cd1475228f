"""Gold entities, from tags or from the span layouts of CLUENER, doccano, spaCy and Prodigy."""

from collections.abc import Iterator
from typing import Any

from bernie.data.readers.cells import as_offset, as_text, is_blank, structured
from bernie.data.readers.tags import align_tokens, decode_tags, holds_tags, join_tokens, split_cell
from bernie.data.records import Record, Span
from bernie.errors import BernieError

_TYPE_KEYS = ("type", "label", "labels", "entity_group", "tag", "entity")
_START_KEYS = ("start", "start_offset", "start_idx", "start_pos", "begin")
_END_KEYS = ("end", "end_offset", "end_idx", "end_pos")
_MENTION_KEYS = ("text", "mention", "word", "entity")


def holds_spans(cell: Any) -> bool:
    value = structured(cell)
    if isinstance(value, dict):
        return any(isinstance(item, dict) for item in value.values())
    return isinstance(value, list) and any(isinstance(i, list | tuple | dict) for i in value)


def tagged_record(text: Any, tokens: Any, gold: Any, where: str) -> Record:
    """A tagging record from the cells of its text or tokens, and of its tags or spans."""
    value = structured(gold)
    if holds_spans(value) or (value in ([], {}) and text is not None):
        if text is None:
            raise BernieError(f"{where}: offsets count characters, so the record needs a text.")
        text = as_text(text, where)
        return Record(text, spans=_read_spans(text, value, where), where=where)
    tags = split_cell(value, where)
    record = tokenized_record(text, tokens, where, len(tags)) or token_record(
        text, where, len(tags)
    )
    words = record.words or []
    if len(words) != len(tags):
        raise BernieError(
            f"{where}: {len(words)} tokens but {len(tags)} tags. Give each token one."
        )
    record.spans = decode_tags(tags, words, where)
    return record


def tokenized_record(text: Any, tokens: Any, where: str, count: int | None = None) -> Record | None:
    """The record of a `tokens` cell and of any text beside it. None if the cell holds no tokens."""
    if is_blank(tokens):
        return None
    if is_blank(text):
        return token_record(tokens, where, count)
    text, split = as_text(text, where), split_cell(tokens, where)
    if (words := align_tokens(split, text)) is not None:
        return Record(text, words=words, where=where)
    if split and isinstance(structured(tokens), list):
        raise BernieError(
            f"{where}: the tokens {split!r:.60} do not spell the text {text!r:.60}.\n"
            "Correct them, or choose one of the two with --text-column."
        )
    return None  # a count of words, say


def token_record(cell: Any, where: str, count: int | None = None) -> Record:
    """A record of given tokens. `count` tags may also stand for a text's characters."""
    tokens = split_cell(cell, where)
    if len(tokens) != count and isinstance(cell, str) and len(cell) == count:
        return Record(cell, words=[(i, i + 1) for i in range(count)], where=where)
    text, words = join_tokens(tokens, where)
    return Record(text, words=words, where=where)


def holds_entities(cell: Any) -> bool:
    return holds_spans(cell) or holds_tags(cell)


def _read_spans(text: str, value: Any, where: str) -> list[Span]:
    spans = set()
    try:
        for kind, start, end, mention in _entries(value):
            span = Span(
                as_text(kind, where).strip(), as_offset(start, where), as_offset(end, where)
            )
            spans.add(_checked(span, mention, text, where))
    except (AttributeError, TypeError, ValueError):
        raise BernieError(
            f"{where}: cannot read the entities {value!r:.80}.\n"
            'Write each as [start, end, "TYPE"] or {"start": 0, "end": 2, "type": "TYPE"}.'
        ) from None
    return sorted(spans, key=lambda span: (span.start, span.end, span.type))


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
            for keys in (_TYPE_KEYS, _START_KEYS, _END_KEYS, _MENTION_KEYS)
        )
        if isinstance(kind, list):
            (kind,) = kind
        if None in (kind, start, end):
            raise ValueError
        yield kind, start, end, mention


def _checked(span: Span, mention: Any, text: str, where: str) -> Span:
    # Only the mention can prove that an end is inclusive, as CLUENER's are.
    if mention is not None and text[span.start : span.end] != mention:
        if text[span.start : span.end + 1] != mention:
            raise BernieError(
                f"{where}: {mention!r:.40} is not at {span.start}-{span.end}, where the text has "
                f"{text[span.start : span.end]!r:.40}. Correct the offsets; they count characters."
            )
        span = span._replace(end=span.end + 1)
    if not span.type or not 0 <= span.start < span.end <= len(text):
        raise BernieError(
            f"{where}: {span.type!r} at {span.start}-{span.end} is no entity in a text of "
            f"{len(text)} characters. It needs a type, and offsets from 0 with the end exclusive."
        )
    return span
