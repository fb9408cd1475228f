"""Arithmetic that several tasks share."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from bernie.data.batch import Floats, Ints

# A gold label and what was predicted in its place. None on either side means nothing.
Outcome = tuple[str | None, str | None]


def log_softmax(logits: Floats, axis: int = -1) -> Floats:
    shifted = logits - logits.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def highest(values: Floats, count: int) -> Ints:
    """The places of the highest values, best first."""
    best = np.argpartition(-values, min(count, len(values)) - 1)[:count]
    return best[np.argsort(-values[best], kind="stable")]


def precision_recall(hits: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": hits / predicted if predicted else 0.0,
        "recall": hits / gold if gold else 0.0,
        "f1": 2 * hits / (predicted + gold) if hits else 0.0,
    }


class Tally:
    """Hits and misses by label."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        self.confusion = Counter(outcomes)
        self.hits: Counter[str] = Counter()
        self.gold: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()
        for (gold, predicted), count in self.confusion.items():
            if gold is not None:
                self.gold[gold] += count
                self.hits[gold] += count * (gold == predicted)
            if predicted is not None:
                self.predicted[predicted] += count

    def micro(self) -> dict[str, float]:
        return precision_recall(self.hits.total(), self.predicted.total(), self.gold.total())

    def per_label(self) -> dict[str, dict[str, float]]:
        return {
            label: precision_recall(self.hits[label], self.predicted[label], self.gold[label])
            | {"support": self.gold[label]}
            for label in sorted(self.gold.keys() | self.predicted.keys())
        }

    def macro_f1(self) -> float:
        scores = [label["f1"] for label in self.per_label().values()]
        return sum(scores) / len(scores) if scores else 0.0


def correlations(gold: Any, predicted: Any) -> dict[str, float]:
    from scipy import stats  # slow to import

    if not (np.ptp(gold) > 0 and np.ptp(predicted) > 0):  # then they are undefined
        return {"spearman": 0.0, "pearson": 0.0}
    spearman = float(stats.spearmanr(gold, predicted).statistic)
    return {"spearman": spearman, "pearson": float(np.corrcoef(gold, predicted)[0, 1])}
