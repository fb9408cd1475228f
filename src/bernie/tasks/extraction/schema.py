"""Entities, relations and events as typed spans and links, which is all that the model knows.

An entity is a span, and so is a trigger. A relation is a link from its subject to its object, and
an argument one from its trigger. A qualifier is linked from both ends of its relation, since either
end may be in another relation with another qualifier.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bernie.data.records import Mention, Record, Span
from bernie.losses.pair_scores import Outputs

# A label is a kind, a colon and the file's own name, as in "relation:Work_For".
ENTITY, TRIGGER = "entity:", "trigger:"  # the first alone is a span without a type
RELATION, ROLE, FROM_SUBJECT, FROM_OBJECT = "relation:", "role:", "subject-slot:", "object-slot:"


class Node(NamedTuple):
    label: str
    mention: Mention


class Link(NamedTuple):
    source: Node
    label: str
    target: Node


def name_in(label: str) -> str:
    return label.partition(":")[2]


def mention_of(span: Span, text: str) -> Mention:
    return Mention(text[span.start : span.end], *span)


def _entity(mention: Mention) -> Node:
    return Node(ENTITY + mention.type, mention)


def links_of(record: Record) -> Iterator[Link]:
    for subject, predicate, object, qualifiers in record.relations:
        yield Link(_entity(subject), RELATION + predicate, _entity(object))
        for slot, value in qualifiers:
            yield Link(_entity(subject), FROM_SUBJECT + slot, _entity(value))
            yield Link(_entity(object), FROM_OBJECT + slot, _entity(value))
    for type, trigger, arguments in record.events:
        for role, argument in arguments:
            yield Link(Node(TRIGGER + type, trigger), ROLE + role, _entity(argument))


def nodes_of(record: Record) -> list[Node]:
    nodes = [_entity(mention_of(span, record.text)) for span in record.spans or ()]
    nodes += [Node(TRIGGER + event.type, event.trigger) for event in record.events]
    nodes += [node for link in links_of(record) for node in (link.source, link.target)]
    return list(dict.fromkeys(nodes))


def lacks_offsets(records: Iterable[Record]) -> bool:
    linking = (record for record in records if record.relations or record.events)
    return any(node.mention.start is None for record in linking for node in nodes_of(record))


class Schema:
    """Numbers a model's labels, which list the spans' and then the links'."""

    def __init__(self, labels: tuple[str, ...]) -> None:
        self.spans = [label for label in labels if label.startswith((ENTITY, TRIGGER))]
        self.links = list(labels[len(self.spans) :])
        self.outputs = Outputs(len(self.spans), len(self.links))
        self.numbers = {label: n for own in (self.spans, self.links) for n, label in enumerate(own)}

    def has(self, kind: str) -> bool:
        return any(label.startswith(kind) for label in self.numbers)
