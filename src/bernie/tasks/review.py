"""A task's account of where a model fails, as plain values for the report."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from bernie.data.records import Span


class Difference(NamedTuple):
    """An entity, relation or part of an event that only the gold has, or only the prediction."""

    name: str  # its kind and type
    parts: str  # it quotes the text
    spans: list[Span]  # named for their roles


@dataclass
class Mistake:
    confidence: float  # the report lists the highest first
    where: str
    text: str
    pair: str | None
    gold: str
    predicted: str
    # Spans of the pair if there is one, else of the text.
    gold_spans: list[Span] = field(default_factory=list)
    predicted_spans: list[Span] = field(default_factory=list)
    # In place of those two, where spans overlap or are linked and so cannot share one excerpt.
    missed: list[Difference] = field(default_factory=list)
    wrong: list[Difference] = field(default_factory=list)


@dataclass
class Review:
    mistakes: list[Mistake]
    # By label: precision, recall, f1 and support.
    per_label: dict[str, dict[str, float]] = field(default_factory=dict)
    # By gold and predicted label. None stands for no entity.
    confusion: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    free_text: bool = False  # `gold` and `predicted` quote the user's text, and are no labels

    def surest_first(self) -> list[Mistake]:
        return sorted(self.mistakes, key=lambda mistake: -mistake.confidence)
