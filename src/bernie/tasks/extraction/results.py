"""From a text's candidates to its entities, relations and events."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import product
from typing import Any, NamedTuple

from bernie.data.records import Record
from bernie.data.tokenizer import Tokens
from bernie.tasks.base import Result, Task
from bernie.tasks.extraction.candidates import Candidates, Thresholds
from bernie.tasks.extraction.locate import Extent
from bernie.tasks.extraction.schema import (
    ENTITY,
    FROM_OBJECT,
    FROM_SUBJECT,
    RELATION,
    ROLE,
    TRIGGER,
    Schema,
    name_in,
)


class ExtractionSettings(Task.Settings):
    overlapping: bool = True  # entities may overlap, since those of the training data did
    by_text: bool = False  # it had no offsets, so a fact that a text repeats is given once
    # For each link's label, the pairs of span labels that it joined there.
    ends: dict[str, list[tuple[str, str]]] = {}  # noqa: RUF012 - pydantic copies it
    slots: dict[str, list[str]] = {}  # noqa: RUF012 - of each predicate that has qualifiers
    span_threshold: float = 0.4
    link_threshold: float = 0.3


class _Span(NamedTuple):
    start: int
    end: int
    label: str
    score: float


class _Link(NamedTuple):
    source: _Span
    label: str
    target: _Span
    score: float


class Results:
    def __init__(self, schema: Schema, settings: ExtractionSettings) -> None:
        self.schema, self.settings = schema, settings
        self.allowed = {(a, label, b) for label, own in settings.ends.items() for a, b in own}

    def of(self, record: Record, words: Tokens, found: Candidates, least: Thresholds) -> Result:
        text, spans = record.text, self._spans(record, words, found, least.span)
        links = self._links(found, spans, least.link)
        chosen = sorted(span for own in spans.values() for span in own)
        return {
            "entities": [
                _shown(s, text) | {"score": s.score} for s in chosen if _is_entity(s.label)
            ],
            "relations": self._relations(text, links),
            "events": self._events(text, chosen, links),
        }

    def _spans(
        self, record: Record, words: Tokens, found: Candidates, least: float
    ) -> dict[Extent, list[_Span]]:
        """Where entities may not overlap, the likeliest win. The user's tokens are never split."""
        starts, ends = map(set, zip(*record.words, strict=True)) if record.words else ((), ())
        taken: set[int] = set()
        spans = defaultdict(list)
        for (first, last), type, score in sorted(found.spans, key=lambda span: -span[2]):
            start, end, label = (
                int(words.starts[first]),
                int(words.ends[last]),
                self.schema.spans[type],
            )
            if score < least or (record.words and not (start in starts and end in ends)):
                continue
            if not self.settings.overlapping and _is_entity(label):
                if not taken.isdisjoint(range(first, last + 1)):
                    continue
                taken.update(range(first, last + 1))
            spans[first, last].append(_Span(start, end, label, score))
        return spans

    def _links(
        self, found: Candidates, spans: dict[Extent, list[_Span]], least: float
    ) -> list[_Link]:
        """The likeliest first. A span of several types is linked as the likeliest that fits."""
        links: dict[Hashable, _Link] = {}
        for a, b, type, chance in found.links:
            label = self.schema.links[type]
            for source, target in product(spans.get(a, ()), spans.get(b, ())):
                score = chance * source.score * target.score
                if score >= least and (source.label, label, target.label) in self.allowed:
                    event = source.label if label.startswith(ROLE) else None
                    links.setdefault((a, b, label, event), _Link(source, label, target, score))
        return sorted(links.values(), key=lambda link: -link.score)

    def _relations(self, text: str, links: list[_Link]) -> list[Result]:
        values: dict[tuple[_Span, str], dict[_Span, float]] = defaultdict(dict)
        for source, label, target, score in links if self.settings.slots else ():
            values[source, label][target] = score
        relations = []
        plain = (link for link in links if link.label.startswith(RELATION))
        for subject, label, object, score in sorted(self._distinct(text, plain)):
            relation: Result = {
                "subject": _shown(subject, text),
                "predicate": name_in(label),
                "object": _shown(object, text),
                "score": score,
            }
            if self.settings.slots:
                relation["qualifiers"] = {}
            for slot in self.settings.slots.get(name_in(label), ()):
                one, other = (
                    values[subject, FROM_SUBJECT + slot],
                    values[object, FROM_OBJECT + slot],
                )
                if both := [
                    (score * other[span], span) for span, score in one.items() if span in other
                ]:
                    relation["qualifiers"][slot] = _shown(max(both)[1], text)
            relations.append(relation)
        return relations

    def _events(self, text: str, spans: list[_Span], links: list[_Link]) -> list[Result]:
        arguments: dict[_Span, list[Result]] = {s: [] for s in spans if s.label.startswith(TRIGGER)}
        roles = (link for link in links if link.label.startswith(ROLE))
        for trigger, label, span, score in sorted(
            self._distinct(text, roles), key=lambda x: x.target
        ):
            arguments[trigger].append(
                {"role": name_in(label), **_shown(span, text), "score": score}
            )
        return [
            {
                "type": name_in(s.label),
                "trigger": _shown(s, text),
                "arguments": own,
                "score": s.score,
            }
            for s, own in arguments.items()
        ]

    def _distinct(self, text: str, links: Iterable[_Link]) -> Iterable[_Link]:
        if not self.settings.by_text:
            return links
        first: dict[tuple[str, ...], _Link] = {}
        for link in links:
            ends = (text[span.start : span.end] for span in (link.source, link.target))
            event = link.source.label if link.label.startswith(ROLE) else ""
            first.setdefault((*ends, link.label, event), link)
        return first.values()


def _is_entity(label: str) -> bool:
    return label.startswith(ENTITY) and label != ENTITY


def _shown(span: _Span, text: str) -> dict[str, Any]:
    typed = {"type": name_in(span.label)} if _is_entity(span.label) else {}
    return typed | {"text": text[span.start : span.end], "start": span.start, "end": span.end}
