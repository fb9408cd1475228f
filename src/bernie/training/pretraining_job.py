"""Turns a curriculum into a job for the loop: its length, batches and validation."""

import math
from dataclasses import dataclass
from itertools import pairwise

from bernie.checkpoint.config import ModelSpec
from bernie.errors import note
from bernie.objectives.curriculum import Curriculum, Feed
from bernie.objectives.progressive import ProgressiveFeed
from bernie.objectives.schedule import Schedule
from bernie.options import TrainOptions
from bernie.training import pretraining_defaults as defaults
from bernie.training.held_out import HeldOut
from bernie.training.job import Job, warmup_steps
from bernie.training.local_start import with_usual_embeddings
from bernie.training.method import Method

_VALIDATIONS, _MIN_STEPS_BETWEEN = 12, 25
_HELD_OUT_SHARE = 0.1  # of the training examples; without a backward pass, 5% of the time
_MIN_HELD_OUT, _MAX_HELD_OUT = 32, 1024


@dataclass
class Plan:
    """A run in all but its length, with defaults for what the options leave open."""

    curriculum: Curriculum
    spec: ModelSpec  # of the model as it was before this run
    method: Method
    options: TrainOptions
    fresh: bool

    def __post_init__(self) -> None:
        curriculum, known = self.curriculum, self.spec.task_ids
        examples = len(next(iter(curriculum.objectives.values())))
        self.batch_size = self.options.batch_size or defaults.batch_size(examples)
        self.lr = self.options.lr or defaults.learning_rate(self.spec, self.fresh)
        self.steps_per_epoch = curriculum.steps_per_epoch(self.batch_size, known)
        self.task_ids = curriculum.task_ids(known)

    def steps(self, budgeted: bool) -> int:
        """As asked for, or else as is usual. Under a time budget it is the most to take."""
        usual = defaults.epochs(self.steps_per_epoch, self.fresh)
        epochs = self.options.epochs or (defaults.most_epochs(self.fresh) if budgeted else usual)
        return self.options.steps or math.ceil(round(epochs * self.steps_per_epoch, 6))

    def schedule(self, steps: int) -> Schedule:
        curriculum = self.curriculum
        return Schedule(
            curriculum.recipe.stages_of(curriculum.objectives, self.spec.task_ids), steps
        )

    def announce(self, steps: int) -> None:
        note(
            f"{steps:,} steps, {steps / self.steps_per_epoch:.3g} epochs, batch size "
            f"{self.batch_size}, learning rate {self.lr:g}, windows of "
            f"{self.curriculum.sources.window} tokens."
        )
        schedule = self.schedule(steps)
        for number, stage in enumerate(schedule.stages, 1):
            parts = (f"{name} {count:,}" for name, count in stage.items())
            note(f"Steps in stage {number}: {', '.join(parts)}.")
        if idle := [name for name, total in schedule.totals.items() if not total]:
            note(f"Too few steps to give any to {', '.join(idle)}; raise --steps.")

    def training_job(self, steps: int) -> Job:
        """Without validation, which a trial of its speed does not need."""
        curriculum, schedule = self.curriculum, self.schedule(steps)
        feed = Feed(curriculum, schedule, self.task_ids, self.batch_size, self.options.seed)
        job = Job(
            steps=steps,
            lr=self.lr,
            method=self.method,
            text_sample=curriculum.text_sample,
            sequences=feed,
            validate=lambda backend, step: {},
            validate_at=set(),
            identity={
                "recipe": curriculum.recipe.as_saved(),
                "stages": schedule.stages,
                "batch size": self.batch_size,
                "max length": curriculum.sources.window,
                **curriculum.sources.fingerprints(),
            },
        )
        if curriculum.recipe.progressive:
            rising = ProgressiveFeed(feed, warmup_steps(steps))
            job.sequences, job.dropout = rising, rising.share
        return job

    def job(self, steps: int) -> Job:
        job, schedule = self.training_job(steps), self.schedule(steps)
        job.validate_at = _validation_steps(schedule)
        affordable = _HELD_OUT_SHARE * steps * self.batch_size / len(job.validate_at)
        count = int(min(max(affordable / len(schedule.totals), _MIN_HELD_OUT), _MAX_HELD_OUT))
        held_out = HeldOut(self.curriculum, schedule, self.task_ids, count)
        job.validate, job.findings = held_out.validate, held_out.findings
        if self.method.local_start:
            job.finish = lambda trained, _: with_usual_embeddings(trained)
        return job


def _validation_steps(schedule: Schedule) -> set[int]:
    """Before training, at the end of each stage, and a few times within a stage that is long."""
    points = {0}
    for start, end in pairwise([0, *schedule.ends]):
        wanted = max(_VALIDATIONS // len(schedule.ends), 3)
        count = max(min(wanted, (end - start) // _MIN_STEPS_BETWEEN), 1)
        points |= {start + (end - start) * n // count for n in range(1, count + 1)}
    return points
