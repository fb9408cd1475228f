"""A task's account of where a model fails, as plain values for the report."""

from collections import Counter
from dataclasses import dataclass, field

from bernie.data.records import Span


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
