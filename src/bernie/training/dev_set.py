"""Scores the dev set while fine-tuning goes on, and reviews the weights that were kept."""

import math
from collections.abc import Callable

from bernie.checkpoint.load import Checkpoint
from bernie.data.backend import Backend
from bernie.data.records import Record
from bernie.predictor import predict_records
from bernie.report import Findings
from bernie.report.checks import check_data
from bernie.tasks.base import Result, Task
from bernie.training import task_head
from bernie.training.window_pooling import WindowPooling


class DevSet:
    """It remembers the best results, to spare the report a further pass."""

    def __init__(
        self,
        task: Task,
        train: list[Record],
        dev: list[Record],
        command: str,
        whole_run: bool,
    ) -> None:
        self.task, self.train, self.dev, self.whole_run = task, train, dev, whole_run
        self.best = -math.inf
        self.results: list[Result] = []
        self.pooling: WindowPooling | None = None
        self.errors_command = command  # for the report, which quotes no text itself

    def predict(self, task: Task, backend: Backend) -> list[Result]:
        return list(map(task.slimmed, self.dev, predict_records(task, backend, self.dev)))

    def validate(self, backend: Backend, step: int) -> dict[str, float]:
        task = self._pooling_as_now()
        results = self.predict(task, backend)
        scores = task.score(self.dev, results)
        if self.whole_run and scores[task.metric] >= self.best:
            self.best, self.results = scores[task.metric], results
        return scores

    def finish(self, trained: Checkpoint, open_backend: Callable[[], Backend]) -> Checkpoint:
        """The model to save, with its pooling over windows and its thresholds settled."""
        if pooling := self.pooling:
            best = pooling.best(open_backend(), final=True)
            if best != pooling.sharpness:
                pooling.sharpness, self.results = best, []
        untuned = self._pooling_as_now()
        self.task = untuned.tuned(open_backend, self.dev)
        if self.task is not untuned:
            self.results = []
        return task_head.finished(trained, self.task)

    def _pooling_as_now(self) -> Task:
        pooling = self.pooling
        return pooling.task.with_sharpness(pooling.sharpness) if pooling else self.task

    def findings(self, open_backend: Callable[[], Backend]) -> Findings:
        task, dev = self.task, self.dev
        self.results = self.results or self.predict(task, open_backend())
        scores = {"examples": len(dev)} | task.score(dev, self.results)
        checks = check_data(task, self.train, dev)
        review = task.review(dev, self.results)
        return Findings(scores, review, checks, self.errors_command, task.baselines(dev))
