"""A number for a text or a pair. Targets are standardised, so any scale trains alike."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Floats, Head
from bernie.data.readers.fields import Numbers
from bernie.data.records import LabelledSet, Record
from bernie.errors import BernieError
from bernie.tasks.base import Result, TaskSpec
from bernie.tasks.metrics import correlations
from bernie.tasks.review import Mistake, Review
from bernie.tasks.whole_text import WholeText, has_pairs, pooled_head


class Regress(WholeText):
    fields = Numbers
    metric = "spearman"
    keeps_head = False  # its outputs have the old data's scale

    class Settings(WholeText.Settings):
        center: float = 0.0  # value = activation(center + spread * output)
        spread: float = 1.0
        activation: Literal["identity", "sigmoid", "tanh"] = "identity"  # of a cross-encoder

    settings: Settings

    @classmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        values = np.array([record.value for record in data.records], dtype=np.float64)
        if values.min() == values.max():
            raise BernieError(
                f"Every row of {data.name} has the value {values[0]:g}, so there is nothing to "
                "learn.\nName the right column with --label-column."
            )
        center, spread = float(values.mean()), float(values.std())
        return TaskSpec(data.task, pair=has_pairs(data), center=center, spread=spread)

    @classmethod
    def head(cls, spec: TaskSpec) -> Head:
        return pooled_head(spec, 1, "squared")

    def target(self, record: Record) -> NDArray:
        return np.array(
            [[(self.gold(record) - self.settings.center) / self.settings.spread]], np.float32
        )

    def results(self, logits: Floats) -> Iterator[Result]:
        values = self.settings.center + self.settings.spread * logits[:, 0]
        if self.settings.activation == "sigmoid":
            values = np.exp(-np.logaddexp(0, -values))
        elif self.settings.activation == "tanh":
            values = np.tanh(values)
        return ({"value": value} for value in values.tolist())

    def unscaled(self) -> tuple[float, float, TaskSpec]:
        center, spread = self.settings.center, self.settings.spread
        sharpness = [value / spread for value in self.settings.sharpness]
        return spread, center, self.spec.with_settings(center=0, spread=1, sharpness=sharpness)

    @property
    def scores_pairs(self) -> bool:
        return self.spec.pair is not False

    def relevance(self, result: Result) -> float:
        return result["value"]

    def gold(self, record: Record) -> Any:
        return record.value

    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]:
        gold = np.array([record.value for record in records], dtype=np.float64)
        predicted = np.array([result["value"] for result in results])
        return correlations(gold, predicted) | {
            "rmse": float(np.sqrt(np.mean((gold - predicted) ** 2))),
            "mae": float(np.mean(np.abs(gold - predicted))),
        }

    def review(self, records: list[Record], results: list[Result]) -> Review:
        values = ((r, r.value, result["value"]) for r, result in zip(records, results, strict=True))
        return Review(
            [
                Mistake(abs(gold - value), r.where, r.text, r.pair, f"{gold:g}", f"{value:.4g}")
                for r, gold, value in values
            ]
        )
