"""Measures candidates on the dev set: their speed, and their loss against the original."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from bernie.data.backend import Runner
from bernie.data.batch import TASK, Floats, Head, leading
from bernie.data.records import Record
from bernie.losses import loss_of
from bernie.tasks.base import Encoded, Task, by_record, sequences_of

FOLDS = 10
_DEFERRED_SHARES = (0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.125, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


@dataclass
class Trial:
    """A model, or a cascade of two, and how it did."""

    name: str
    graphs: list[Any]
    outputs: list[Floats]  # for each of the dev set's sequences
    seconds: float
    score: float = 0.0
    risk: float = 0.0  # the drop in score, plus its standard error
    threshold: float | None = None
    retrained: bool = False


class CandidateEvaluator:
    def __init__(
        self, task: Task, dev: list[Record], encoded: list[Encoded], original: Runner
    ) -> None:
        self.task, self.dev, self.encoded = task, dev, encoded
        self.sequences = sequences_of(self.encoded)
        self.lengths = np.array([len(sequence) for sequence in self.sequences])
        keys = {key: n for n, key in enumerate(dict.fromkeys(map(task.split_key, dev)))}
        folds = np.array([keys[task.split_key(record)] % FOLDS for record in dev])
        self.folds = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        self.original = Trial("original", [], *self._time(original))
        self.original.score, self.fold_scores = self._scores(self.original.outputs)

    def trial(self, name: str, graph: Any, runner: Runner, retrained: bool = True) -> Trial:
        return self._scored(Trial(name, [graph], *self._time(runner), retrained=retrained))

    def cascade(self, small: Trial, large: Trial, head: Head, budget: float) -> Trial | None:
        """The fastest that is within budget, as are all that defer more."""
        sure = np.array(list(map(loss_of(head).sureness, small.outputs)))
        if sure[0] is None:
            return None
        best = None
        for threshold in np.quantile(sure, _DEFERRED_SHARES[::-1]).tolist():
            deferred = sure < threshold
            outputs = [
                b if d else a
                for a, b, d in zip(small.outputs, large.outputs, deferred, strict=True)
            ]
            seconds = (
                small.seconds + large.seconds * self.lengths[deferred].sum() / self.lengths.sum()
            )
            name = f"{small.name}, passing {deferred.mean():.0%} on to {large.name}"
            trial = self._scored(
                Trial(
                    name,
                    small.graphs + large.graphs,
                    outputs,
                    seconds,
                    threshold=threshold,
                    retrained=True,
                )
            )
            if trial.risk > budget:
                break
            best = trial
        return best

    def _time(self, runner: Runner) -> tuple[list[Floats], float]:
        runner.run(leading(self.sequences, 2500), TASK)  # compiles and warms up
        began = time.perf_counter()
        return runner.run(self.sequences, TASK), time.perf_counter() - began

    def _scored(self, trial: Trial) -> Trial:
        """The drop is paired by fold, so only real disagreements count as noise."""
        trial.score, fold_scores = self._scores(trial.outputs)
        drops = self.fold_scores - fold_scores
        error = drops.std(ddof=1) / np.sqrt(len(drops)) if len(drops) > 1 else 0.0
        if trial.retrained:  # a small dev set may show no disagreement by sheer luck
            error = np.hypot(error, 1 / len(self.dev))
        trial.risk = self.original.score - trial.score + float(error)
        return trial

    def _scores(self, outputs: list[Floats]) -> tuple[float, Floats]:
        task, own = self.task, by_record(self.encoded, outputs)
        results = list(task.decode_all(self.dev, self.encoded, own))
        by_fold = [
            task.score([self.dev[i] for i in fold], [results[i] for i in fold])[task.metric]
            for fold in self.folds
        ]
        return task.score(self.dev, results)[task.metric], np.array(by_fold)
