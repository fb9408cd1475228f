"""The confusion matrix and the excerpts of mistakes, cut to a size that a page can show."""

from collections import Counter
from dataclasses import dataclass

from bernie.data.records import Span

MOST_LABELS = 20
CONTEXT_CHARS, MOST_CHARS, MOST_SPANS = 60, 400, 12


@dataclass
class ConfusionTable:
    labels: list[str | None]
    rows: list[list[int]]
    left_out: int


def confusion_table(confusion: Counter[tuple[str | None, str | None]]) -> ConfusionTable | None:
    """With many labels, those that take part in the most errors."""
    errors: Counter[str | None] = Counter()
    for (gold, predicted), count in confusion.items():
        errors[gold] += count * (gold != predicted)
        errors[predicted] += count * (gold != predicted)
    labels = [label for label, _ in errors.most_common(MOST_LABELS)]
    labels.sort(key=lambda label: (label is None, label))
    rows = [[confusion[gold, predicted] for predicted in labels] for gold in labels]
    return ConfusionTable(labels, rows, len(errors) - len(labels)) if labels else None


def excerpt(text: str, spans: list[Span]) -> list[tuple[str, str | None]]:
    """Pieces of the text, each with its span's type or None. An ellipsis marks what is cut."""
    if not spans:
        return [(_shorten(text, MOST_CHARS, 0), None)]
    pieces: list[tuple[str, str | None]] = []
    done = 0
    for type, start, end in sorted(spans, key=lambda span: span.start)[:MOST_SPANS]:
        pieces.append(
            (_shorten(text[done:start], CONTEXT_CHARS if done else 0, CONTEXT_CHARS), None)
        )
        pieces.append((_shorten(text[max(start, done) : end], MOST_CHARS, 0), type))
        done = max(done, end)
    return [*pieces, (_shorten(text[done:], CONTEXT_CHARS, 0), None)]


def _shorten(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail + 1 else f"{text[:head]}…{text[len(text) - tail :]}"
