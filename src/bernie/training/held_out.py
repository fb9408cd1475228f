"""Scores each objective on held-out examples while pre-training goes on, and judges it after."""

from collections.abc import Callable

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import Floats
from bernie.errors import note
from bernie.objectives.base import Objective
from bernie.objectives.curriculum import Curriculum
from bernie.objectives.examples import Examples
from bernie.objectives.guess import Guess
from bernie.objectives.schedule import Schedule
from bernie.report.verdicts import Score, Verdict, Verdicts, compare


class HeldOut:
    """Up to `count` examples of each objective. The verdicts reuse the last validation's scores."""

    def __init__(
        self, curriculum: Curriculum, schedule: Schedule, task_ids: dict[str, int], count: int
    ) -> None:
        self.curriculum, self.schedule = curriculum, schedule
        tests = {
            name: ObjectiveTest(curriculum.objectives[name], examples, task_ids[name])
            for name, (_, examples) in curriculum.held_out(count).items()
        }
        self.tests = {name: test for name, test in tests.items() if test.sequences}

    def validate(self, backend: Backend, step: int) -> dict[str, float]:
        """After so many steps, which may be 0."""
        stage = self.schedule.turn(max(step - 1, 0)).stage + 1
        scores: dict[str, float] = {"stage": stage}
        for name, test in self.tests.items():
            # An objective is followed from its entry to the end, so that forgetting shows.
            if any(name in earlier for earlier in self.schedule.stages[:stage]):
                scores |= {f"{name}/{key}": value for key, value in test.measure(backend).items()}
        return scores

    def findings(self, open_backend: Callable[[], Backend]) -> Verdicts:
        verdicts = Verdicts([], {})
        for name in self.curriculum.recipe.names:
            if need := self.curriculum.unserved.get(name):
                verdicts.others[name] = f"left out, since it needs {need}"
            elif not any(name in stage for stage in self.schedule.stages):
                verdicts.others[name] = "left out, since the run had too few steps to give it any"
            elif name in self.tests:
                verdicts.judged.append(self.tests[name].verdict())
            else:
                verdicts.others[name] = "not scored, since the data is too small to spare examples"
        note("\n  ".join(["What was learned:", *verdicts.lines()]))
        return verdicts


class ObjectiveTest:
    """One objective's held-out examples, and a model's latest scores on each."""

    def __init__(self, trained: Objective, examples: Examples, task_id: int) -> None:
        self.trained, self.examples = trained, examples
        self.sequences = [s for s in examples.sequences(task_id) if trained.head in s.targets]
        self.labels = np.array([len(s.targets[trained.head].positions) for s in self.sequences])
        self.sums: dict[str, Floats] = {}

    def measure(self, backend: Backend) -> dict[str, float]:
        self.sums = backend.sums(self.sequences)[self.trained.head]
        return self._means()

    def _means(self) -> dict[str, float]:
        return {key: float(sums.sum() / self.labels.sum()) for key, sums in self.sums.items()}

    def verdict(self) -> Verdict:
        """On the scores that `measure` last gave."""
        about = self.trained.name, len(self.sequences), int(self.labels.sum())
        if "accuracy" not in self.sums:  # its labels are no classes
            return Verdict(*about, {key: Score(mean) for key, mean in self._means().items()}, None)
        guess, seen = Guess(self.trained), dict[bytes, int]()
        copies = np.array([seen.setdefault(s.ids.tobytes(), len(seen)) for s in self.sequences])
        scores = {
            key: compare(self.sums[key], guessed, self.labels, copies)
            for key, guessed in guess.sums(self.examples).items()
        }
        return Verdict(*about, scores, str(guess))
