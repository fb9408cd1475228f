"""The one shape that every labelled or unlabelled row takes, whatever file it came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

MAX_RECORD_CHARS = 1_000_000


class Span(NamedTuple):
    """An entity: characters of the untouched text, end exclusive."""

    type: str
    start: int
    end: int


class Answer(NamedTuple):
    """A gold answer. `start` is None when the context does not hold it; it is still scored."""

    text: str
    start: int | None


class Mention(NamedTuple):
    """A part of the text that a relation or an event names. Many files give only its `text`."""

    text: str
    type: str = ""
    start: int | None = None
    end: int | None = None


class Relation(NamedTuple):
    subject: Mention
    predicate: str
    object: Mention
    qualifiers: tuple[tuple[str, Mention], ...] = ()  # DuIE 2.0's further object slots, by name


class Event(NamedTuple):
    type: str
    trigger: Mention
    arguments: tuple[tuple[str, Mention], ...] = ()  # each with its role


@dataclass(slots=True)
class Record:
    """One example. Only the gold that the task's `fields` declare is filled in."""

    text: str  # in qa and rank, the question
    pair: str | None = None  # the second text, the context, or the candidate
    words: list[tuple[int, int]] | None = None  # where the given tokens lie in `text`
    passage: bool = False  # rank: `pair` is a passage whose sentences are to be ranked
    id: Any = None  # copied to the prediction
    where: str = ""  # for messages: "train.tsv, line 7"

    label: str | None = None  # classify, rank; in generate, the target text
    labels: list[str] | None = None  # multilabel
    value: float | None = None  # regress; in embed, a grade
    spans: list[Span] | None = None  # tag, extract
    relations: tuple[Relation, ...] = ()  # extract
    events: tuple[Event, ...] = ()  # extract
    answers: list[Answer] | None = None  # qa; empty when unanswerable
    group: str | None = None  # rank
    more_pairs: tuple[str, ...] = ()  # embed: further texts that match, beside `pair`
    negatives: tuple[str, ...] = ()  # embed: texts that do not
    gold: Any = None  # of a task that declares `OwnGold`


@dataclass(slots=True)
class LabelledSet:
    name: str  # the path as given, or a description of in-memory data
    task: str
    records: list[Record]
    scheme: str = "BIO"  # tag: how the file spelled its tags
    columns: dict[str, str] = field(default_factory=dict)  # by role, for the model to remember


def count_overlaps(spans: Iterable[tuple[int, int]]) -> int:
    """How many spans reach into one that starts earlier, or as early and ends no sooner."""
    count = reach = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        count += start < reach
        reach = max(reach, end)
    return count
