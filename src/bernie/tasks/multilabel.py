"""Any number of labels for a text or a pair, each with its own sigmoid."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Floats, Head, Sequence
from bernie.data.readers.fields import LabelSets
from bernie.data.records import LabelledSet, Record
from bernie.errors import BernieError
from bernie.tasks.base import Result, TaskSpec
from bernie.tasks.metrics import Tally
from bernie.tasks.review import Mistake, Review
from bernie.tasks.whole_text import SHARP, WholeText, has_pairs, pooled_head, with_scores_of


class MultiLabel(WholeText):
    fields = LabelSets
    metric = "f1"
    base_lr = 5e-5
    usual_sharpness = SHARP

    @classmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        sets = {frozenset(record.labels or ()) for record in data.records}
        if len(sets) < 2:
            raise BernieError(
                f"Every row of {data.name} has the same labels, so there is nothing to learn.\n"
                "Name the right column with --label-column."
            )
        return TaskSpec(data.task, tuple(sorted(frozenset().union(*sets))), has_pairs(data))

    @classmethod
    def head(cls, spec: TaskSpec) -> Head:
        return pooled_head(spec, len(spec.labels), "sigmoid")

    def initial_bias(self, records: list[Record]) -> Floats:
        """Each label's prior. From zero, a short run is spent on learning that most are rare."""
        counts = sum((self.target(record)[0] for record in records), np.float32(0.5))
        return np.log(counts / (len(records) + 1 - counts))

    def target(self, record: Record) -> NDArray:
        row = np.zeros((1, len(self.spec.labels)), dtype=bool)
        row[0, [self.numbers[label] for label in self.gold_labels(record)]] = True
        return row

    def merge_unlearned(self, windows: list[Sequence], outputs: list[Floats]) -> Floats:
        """A label applies if any window shows it: a mean would drown it in a long text."""
        return np.concatenate(outputs).max(0)

    def results(self, logits: Floats) -> Iterator[Result]:
        labels = self.spec.labels
        with np.errstate(over="ignore"):
            sigmoid = 1 / (1 + np.exp(-logits))
        for applies, row in zip(logits > 0, sigmoid, strict=True):
            scores = dict(zip(labels, row.tolist(), strict=True))
            chosen = compress(labels, applies.tolist())
            yield {"labels": sorted(chosen, key=scores.__getitem__, reverse=True), "scores": scores}

    def slimmed(self, record: Record, result: Result) -> Result:
        return with_scores_of([*self.gold_labels(record), *result["labels"]], result)

    def gold(self, record: Record) -> Any:
        return frozenset(self.gold_labels(record))

    def gold_labels(self, record: Record) -> list[str]:
        return record.labels or []

    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]:
        """`f1` is the micro average. `accuracy` counts rows whose whole set is right."""
        tally = self._tally(records, results)
        right = [self.gold(r) == set(p["labels"]) for r, p in zip(records, results, strict=True)]
        return tally.micro() | {"macro_f1": tally.macro_f1(), "accuracy": sum(right) / len(right)}

    def review(self, records: list[Record], results: list[Result]) -> Review:
        mistakes = []
        for record, result in zip(records, results, strict=True):
            gold, scores = self.gold(record), result["scores"]
            if wrong := gold ^ set(result["labels"]):
                confidence = max(abs((label in gold) - scores[label]) for label in wrong)
                shown = ", ".join(sorted(gold)), ", ".join(sorted(result["labels"]))
                mistakes.append(Mistake(confidence, record.where, record.text, record.pair, *shown))
        return Review(mistakes, self._tally(records, results).per_label())

    def _tally(self, records: list[Record], results: list[Result]) -> Tally:
        sets = ((self.gold(r), set(p["labels"])) for r, p in zip(records, results, strict=True))
        return Tally(
            (label if label in gold else None, label if label in predicted else None)
            for gold, predicted in sets
            for label in gold | predicted
        )
