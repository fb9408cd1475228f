"""One label for a text or a pair."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Floats, Head
from bernie.data.readers.fields import Classes, Fields
from bernie.data.records import LabelledSet, Record
from bernie.errors import BernieError, note
from bernie.tasks.base import Result, TaskSpec
from bernie.tasks.metrics import Tally
from bernie.tasks.review import Mistake, Review
from bernie.tasks.whole_text import WholeText, has_pairs, pooled_head, with_scores_of

# Pairs of labels of which the second is beyond doubt the positive class.
_BINARY = [("0", "1"), ("-1", "1"), ("0.0", "1.0"), ("false", "true"), ("no", "yes")]
_MATCHES = [*_BINARY, ("label_0", "label_1")]  # as transformers names unnamed classes


class Classify(WholeText):
    fields: ClassVar[type[Fields]] = Classes
    metric = "accuracy"

    @classmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        labels = {str(record.label) for record in data.records}
        if len(labels) < 2:
            raise BernieError(
                f"{data.name} has only one class, {labels.pop()!r}, and training needs more.\n"
                "Add rows of another class, or name the right column with --label-column."
            )
        if len(labels) == len(data.records) > 20:
            raise BernieError(
                f"{data.name}: no two rows share a label, so these are not classes.\n"
                "Name the right column with --label-column, or give --task regress for numbers."
            )
        # Whole numbers sort by value, so that class "10" is output 10.
        ordered = sorted(labels, key=lambda label: (len(label) if label.isdecimal() else 99, label))
        return TaskSpec(data.task, tuple(ordered), has_pairs(data))

    @classmethod
    def head(cls, spec: TaskSpec) -> Head:
        return pooled_head(spec, len(spec.labels), "softmax")

    def check(self, data: LabelledSet) -> None:
        """A model from elsewhere names its classes, where its data sets often number them."""
        names = {str(number): label for number, label in enumerate(self.spec.labels)}
        foreign = self.spec.pair is None and names.keys().isdisjoint(self.spec.labels)
        if foreign and all(record.label in names for record in data.records):
            note(f"Labels are read as the model's class numbers: 0 is {names['0']}, and so on.")
            for record in data.records:
                record.label = names[str(record.label)]
        super().check(data)

    def target(self, record: Record) -> NDArray:
        return np.array([self.numbers[str(record.label)]])

    def results(self, logits: Floats) -> Iterator[Result]:
        labels, odds = self.spec.labels, np.exp(logits - logits.max(1, keepdims=True))
        odds /= odds.sum(1, keepdims=True)
        for best, row in zip(odds.argmax(1).tolist(), odds, strict=True):
            scores = dict(zip(labels, row.tolist(), strict=True))
            yield {"label": labels[best], "score": scores[labels[best]], "scores": scores}

    def slimmed(self, record: Record, result: Result) -> Result:
        return with_scores_of(self.gold_labels(record), result)

    def gold(self, record: Record) -> Any:
        return record.label

    def gold_labels(self, record: Record) -> list[str]:
        return [str(record.label)]

    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]:
        """`f1` is that of the positive class where labels are 0/1, -1/1, true/false or yes/no."""
        tally = _tally(records, results)
        f1 = macro_f1 = tally.macro_f1()
        if (positive := self._positive(_BINARY)) is not None:
            f1 = tally.per_label().get(positive, {"f1": 0.0})["f1"]
        return {"accuracy": tally.micro()["recall"], "f1": f1, "macro_f1": macro_f1}

    def _positive(self, pairs: list[tuple[str, str]]) -> str | None:
        labels = sorted(self.spec.labels, key=str.lower)
        return labels[1] if tuple(label.lower() for label in labels) in pairs else None

    @property
    def scores_pairs(self) -> bool:
        return self.spec.pair is not False and self._positive(_MATCHES) is not None

    def relevance(self, result: Result) -> float:
        return result["scores"][self._positive(_MATCHES)]

    def review(self, records: list[Record], results: list[Result]) -> Review:
        tally = _tally(records, results)
        mistakes = [
            Mistake(result["score"], r.where, r.text, r.pair, str(r.label), result["label"])
            for r, result in zip(records, results, strict=True)
            if r.label != result["label"]
        ]
        return Review(mistakes, tally.per_label(), tally.confusion)


def _tally(records: list[Record], results: list[Result]) -> Tally:
    return Tally((r.label, result["label"]) for r, result in zip(records, results, strict=True))
