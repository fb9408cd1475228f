"""Shows a few records as they were read, since the readers' guesses will sometimes be wrong."""

from bernie.data.records import Event, LabelledSet, Record, Relation
from bernie.errors import note

SHOWN, _CANDIDATES = 3, 50
_TEXT_CHARS, _GOLD_CHARS = 100, 160


def show_examples(data: LabelledSet) -> None:
    """The first record, and others from all over the file whose gold differs from it."""
    by_gold: dict[str, Record] = {}
    spread = data.records[:: 1 + len(data.records) // _CANDIDATES]
    for record in (*spread, *data.records[:_CANDIDATES]):  # a stride may meet only one label
        by_gold.setdefault(_gold(record), record)
    chosen = {id(record): record for record in (*by_gold.values(), *spread)}
    lines = [f"Examples from {data.name}:"]
    for record in list(chosen.values())[:SHOWN]:
        texts = (quoted(text) for text in (record.text, record.pair) if text is not None)
        place = record.where.removeprefix(f"{data.name}, ")
        lines.append(f"  {place}: {' + '.join(texts)} -> {_gold(record)}")
    note("\n".join(lines))


def quoted(text: str) -> str:
    """On one line, with control characters spelled out. A long text shows both of its ends."""
    if len(text) > _TEXT_CHARS:
        text = f"{text[: _TEXT_CHARS - 30]}…{text[-29:]}"
    return repr(text)


def _gold(record: Record) -> str:
    if record.gold is not None:
        parts = [repr(record.gold)]
    elif record.spans is not None:
        parts = [f"{s.type} {quoted(record.text[s.start : s.end])}" for s in record.spans]
        parts = [*map(_relation, record.relations), *map(_event, record.events), *parts]
    elif record.answers is not None:
        parts = list(dict.fromkeys(quoted(answer.text) for answer in record.answers))
    elif record.value is not None:
        parts = [f"{record.value:.10g}"]
    elif record.label is None and record.labels is None:
        parts = ["a match", *(f"not {quoted(text)}" for text in record.negatives)]
    else:
        parts = [quoted(x) for x in ([record.label] if record.label else record.labels or [])]
    shown = ", ".join(parts) or "nothing"
    return shown if len(shown) <= _GOLD_CHARS else f"{shown[:_GOLD_CHARS]}…"


def _relation(relation: Relation) -> str:
    subject, predicate, object, qualifiers = relation
    slots = "".join(f", {slot} {quoted(value.text)}" for slot, value in qualifiers)
    return f"{predicate}({quoted(subject.text)}, {quoted(object.text)}{slots})"


def _event(event: Event) -> str:
    arguments = "".join(f", {role} {quoted(own.text)}" for role, own in event.arguments)
    return f"{event.type}({quoted(event.trigger.text)}{arguments})"
