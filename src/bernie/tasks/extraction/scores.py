"""Strict matching: an item is right if all of it is.

Spans are compared by their offsets and types, as in CoNLL04. In a file without offsets they are
compared by their text, and relations without the types of their ends, as in WebNLG and DuIE.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from bernie.data.records import Event, Mention, Record, Relation
from bernie.tasks.base import Result
from bernie.tasks.extraction.schema import (
    RELATION,
    ROLE,
    TRIGGER,
    Schema,
    lacks_offsets,
    mention_of,
)
from bernie.tasks.metrics import precision_recall

ENTITIES, RELATIONS, TRIGGERS, ARGUMENTS = "entity", "relation", "trigger", "argument"


class Item(NamedTuple):
    """An entity, a relation, a trigger or an argument."""

    kind: str
    label: str
    parts: tuple[tuple[str, Mention], ...]  # its spans, each with its role
    score: float = 0.0


Items = dict[Hashable, Item]  # by what has to match


class Matcher:
    def __init__(self, records: list[Record]) -> None:
        self.by_text = lacks_offsets(records)
        # Without a list of entities, those are the spans that relations and events name.
        self.lists_entities = any(record.spans for record in records)

    def gold(self, record: Record) -> Items:
        entities = [(mention_of(span, record.text), 0.0) for span in record.spans or ()]
        links = [item for relation in record.relations for item in _of_relation(relation, 0.0)]
        links += [item for event in record.events for item in _of_event(event, 0.0)]
        return self._keyed(entities, links)

    def predicted(self, result: Result) -> Items:
        entities = [(_mention(entity), entity["score"]) for entity in result["entities"]]
        links: list[Item] = []
        for own in result["relations"]:
            slots = tuple((k, _mention(v)) for k, v in sorted(own.get("qualifiers", {}).items()))
            ends = _mention(own["subject"]), _mention(own["object"])
            links += _of_relation(Relation(ends[0], own["predicate"], ends[1], slots), own["score"])
        for own in result["events"]:
            arguments = tuple(
                (argument["role"], _mention(argument)) for argument in own["arguments"]
            )
            links += _of_event(
                Event(own["type"], _mention(own["trigger"]), arguments), own["score"]
            )
        return self._keyed(entities, links)

    def _keyed(self, entities: list[tuple[Mention, float]], links: list[Item]) -> Items:
        if not self.lists_entities:
            named = (item for item in links if item.kind != TRIGGERS)
            entities += [(m, i.score) for i in named for _, m in i.parts[i.kind == ARGUMENTS :]]
        items = [Item(ENTITIES, m.type, ((m.type, m),), score) for m, score in entities] + links
        return {self._key(item): item for item in items}

    def _key(self, item: Item) -> Hashable:
        # An argument need not have the right trigger, only the right type of event.
        parts = item.parts[1:] if item.kind == ARGUMENTS else item.parts
        if self.by_text and not (item.kind == ENTITIES and self.lists_entities):
            return item.kind, item.label, *((role, m.text) for role, m in parts)
        typed = item.kind == RELATIONS
        return item.kind, item.label, *((r, m.start, m.end, typed and m.type) for r, m in parts)


def _mention(span: Result) -> Mention:
    return Mention(span["text"], span.get("type", ""), span["start"], span["end"])


def _of_relation(relation: Relation, score: float) -> Iterator[Item]:
    ends = ("subject", relation.subject), ("object", relation.object)
    yield Item(RELATIONS, relation.predicate, (*ends, *relation.qualifiers), score)


def _of_event(event: Event, score: float) -> Iterator[Item]:
    trigger = ("trigger", event.trigger)
    yield Item(TRIGGERS, event.type, (trigger,), score)
    for role, argument in event.arguments:
        yield Item(ARGUMENTS, f"{event.type}/{role}", (trigger, (role, argument)), score)


class Counts:
    """Hits, predictions and gold items, by kind and label."""

    def __init__(self) -> None:
        self.columns: tuple[Counter[tuple[str, str]], ...] = Counter(), Counter(), Counter()

    def add(self, gold: Items, predicted: Items) -> None:
        hits = (item for key, item in gold.items() if key in predicted)
        for column, items in zip(
            self.columns, (hits, predicted.values(), gold.values()), strict=True
        ):
            column.update((item.kind, item.label) for item in items)

    def micro(self, *kinds: str) -> dict[str, float]:
        totals = (sum(n for (kind, _), n in own.items() if kind in kinds) for own in self.columns)
        return precision_recall(*totals)

    def per_label(self) -> dict[tuple[str, str], dict[str, float]]:
        hits, predicted, gold = self.columns
        return {
            key: precision_recall(hits[key], predicted[key], gold[key]) | {"support": gold[key]}
            for key in sorted(gold.keys() | predicted.keys())
        }


def score(records: list[Record], results: list[Result], schema: Schema) -> dict[str, float]:
    """The main scores are of relations and arguments, else of entities and triggers."""
    matcher, counts = Matcher(records), Counts()
    for record, result in zip(records, results, strict=True):
        counts.add(matcher.gold(record), matcher.predicted(result))
    further = {RELATIONS: RELATION, TRIGGERS: TRIGGER, ARGUMENTS: ROLE}
    kinds = [ENTITIES, *(kind for kind, label in further.items() if schema.has(label))]
    main = counts.micro(RELATIONS, ARGUMENTS) if schema.links else counts.micro(ENTITIES, TRIGGERS)
    return main | {f"{kind}_f1": counts.micro(kind)["f1"] for kind in kinds}
