"""The search for the fastest model that can be found in time and stays within the budget."""

import time
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from bernie.backends.openvino import OpenVinoBackend
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.load import Checkpoint, load_checkpoint
from bernie.checkpoint.save import save_checkpoint
from bernie.data.batch import TASK, Sequence, leading
from bernie.errors import BernieError, note
from bernie.options import RunOptions
from bernie.shipping.distil import STEP_TOKENS, affordable_steps, distil, with_teacher_targets
from bernie.shipping.evaluator import CandidateEvaluator, Trial
from bernie.shipping.prune import WATCHED_TOKENS, Pruner, with_shapes
from bernie.shipping.quantize import quantize
from bernie.shipping.run import CompressionRun
from bernie.shipping.variants import with_variants

SIZES = (1 / 4, 1 / 8, 1 / 16)  # of the students, each cut from the one before
LABELLING_SHARE = 0.3  # of the time that is left after int8
MOST_STATE_BYTES = 2 * 2**30


class Search:
    def __init__(
        self,
        teacher: Checkpoint,
        evaluator: CandidateEvaluator,
        sequences: list[Sequence],  # to learn from, in a random order
        budget: float,
        folder: CompressionRun,
    ) -> None:
        self.teacher, self.evaluator, self.sequences = teacher, evaluator, sequences
        self.budget, self.folder, self.head = budget, folder, teacher.spec.heads[TASK]
        self.trials: list[Trial] = []
        began = time.monotonic()
        self.whole = self._try("int8", teacher)
        self.trial_seconds = time.monotonic() - began

    def describe(self, trial: Trial) -> str:
        speed = self.evaluator.lengths.sum() / trial.seconds
        return f"{speed:,.0f} tokens/s  {self.evaluator.task.metric} {trial.score:.4f}"

    def _try(self, name: str, checkpoint: Checkpoint) -> Trial:
        graph, retrained = quantize(checkpoint, self.sequences), checkpoint is not self.teacher
        trial = self.evaluator.trial(name, graph, OpenVinoBackend(graph, self.head), retrained)
        trial.seconds = self.folder.decide(f"seconds of {name}", lambda: trial.seconds)
        return self._record(trial)

    def _record(self, trial: Trial) -> Trial:
        verdict = "within" if trial.risk <= self.budget else "over"
        note(f"{trial.name}: {self.describe(trial)}, {verdict} the budget.")
        self.trials.append(trial)
        return trial

    def try_students(self, original: TorchBackend, run: RunOptions) -> None:
        """Smaller and smaller, while there is time and each is faster than all before it."""
        if len(self.evaluator.dev) * self.budget <= 1:
            note("The dev set is too small to show that a student is within budget; none is tried.")
            return
        student, folder = self.teacher, self.folder
        taught: list[Sequence] = []
        for size, before in zip(SIZES, (1, *SIZES), strict=False):
            name = f"a student of 1/{1 / size:.0f} the size"
            if not folder.decide(f"time for {name}", partial(self._has_time, before)):
                note(f"--time-budget leaves no time for {name}.")
                return
            taught = taught or self._distillation_examples(original)
            workspace = folder.workspace(f"student-{1 / size:.0f}")
            shapes = folder.decide(
                f"shapes of {name}",
                partial(self._prune, student, size / before, original, workspace),
            )
            student = with_shapes(load_checkpoint(workspace / "pruned"), shapes)
            seconds = folder.seconds_left - self.trial_seconds * 2 * size
            steps = folder.options.steps or folder.decide(
                f"steps of {name}", partial(affordable_steps, student, taught, seconds, run)
            )
            options = replace(folder.options, steps=steps, resume=True, overwrite=False)
            student = distil(student, taught, workspace / "taught", options, run)
            earlier, trial = len(self.trials), self._try(name, student)
            if trial.risk > self.budget and (
                cascade := self.evaluator.cascade(trial, self.whole, self.head, self.budget)
            ):
                self._record(cascade)
            if not any(new is self._fastest() for new in self.trials[earlier:]):
                return

    def _has_time(self, size: float) -> bool:
        """Pruning a model takes about as long as quantizing and judging it."""
        return (
            bool(self.folder.options.steps)
            or self.folder.seconds_left > 3 * size * self.trial_seconds
        )

    def _distillation_examples(self, original: TorchBackend) -> list[Sequence]:
        """As many as time and memory allow."""
        options, taught = self.folder.options, []
        texts = with_variants(self.sequences, self.teacher.tokenizer, options.seed)
        stream = with_teacher_targets(original, texts)
        deadline = time.monotonic() + LABELLING_SHARE * self.folder.seconds_left

        def label() -> int:
            size = tokens = 0
            for example in stream:
                taught.append(example)
                size += sum(getattr(own.labels, "nbytes", 0) for own in example.targets.values())
                tokens += len(example)
                if options.steps:
                    enough = tokens > options.steps * STEP_TOKENS
                else:
                    enough = time.monotonic() > deadline
                if enough or size > MOST_STATE_BYTES:
                    break
            return len(taught)

        count = self.folder.decide("lessons", label, lambda n: taught.extend(islice(stream, n)))
        own = min(count, len(self.sequences))
        note(
            f"For its students, the teacher labels {own:,} of the {len(self.sequences):,} windows "
            f"and {count - own:,} variants of them."
        )
        return taught

    def _prune(
        self, model: Checkpoint, share: float, original: TorchBackend, workspace: Path
    ) -> tuple[tuple[int, int], ...]:
        note("Finding the heads and feed-forward units that matter least.")
        pruner = Pruner(model, leading(self.sequences, WATCHED_TOKENS), original.hardware)
        student = pruner.student(share)
        save_checkpoint(student, workspace / "pruned")
        return student.spec.encoder.shapes

    def _fastest(self) -> Trial | None:
        within = (trial for trial in self.trials if trial.risk <= self.budget)
        return min(within, key=lambda trial: trial.seconds, default=None)

    def best(self) -> Trial:
        if fastest := self._fastest():
            return fastest
        self.folder.abandon()
        original = self.evaluator.original.score
        closest = min(self.trials, key=lambda trial: trial.risk)
        raise BernieError(
            f"No model stays within --max-drop {self.budget:g}, so none was written. The closest, "
            f"{closest.name}, scores {closest.score:.4f} against {original:.4f}, "
            f"a drop of {closest.risk:.4f} with the margin for noise.\n"
            "Give a larger dev set, which narrows that margin, or raise --max-drop."
        )
