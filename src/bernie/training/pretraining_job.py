"""Turns a curriculum into a job for the loop: its length, rate, batches and validation."""

import math
from itertools import pairwise

from bernie.checkpoint.config import ModelSpec
from bernie.errors import note
from bernie.objectives.curriculum import Curriculum, Feed
from bernie.objectives.progressive import ProgressiveFeed
from bernie.objectives.schedule import Schedule
from bernie.options import TrainOptions
from bernie.training.held_out import HeldOut
from bernie.training.job import Job, warmup_steps

WINDOW = 128
# The steps to aim for, and the most epochs to take in reaching them.
_FROM_SCRATCH, _FROM_CHECKPOINT = (10_000, 40), (1_000, 3)
# Up to so many examples in the first objective's epoch, this batch size.
_BATCH_SIZES = ((2_000, 16), (500_000, 32), (5_000_000, 128), (math.inf, 256))
_VALIDATIONS, _MIN_STEPS_BETWEEN = 12, 25
_HELD_OUT_SHARE = 0.15  # of the training examples; without a backward pass, 5% of the time
_MIN_HELD_OUT, _MAX_HELD_OUT = 32, 1024


def choose_window(spec: ModelSpec, max_length: int | None) -> int:
    usual = spec.towers.chunk if spec.towers else WINDOW
    return spec.window(max_length or min(usual, spec.encoder.positions))


def plan_feed(
    curriculum: Curriculum, spec: ModelSpec, options: TrainOptions, *, fresh: bool
) -> tuple[Feed, float]:
    """The feed and the peak learning rate, with defaults for what the options leave open."""
    size = len(next(iter(curriculum.objectives.values())))
    batch_size = options.batch_size or next(b for most, b in _BATCH_SIZES if size <= most)
    per_epoch = curriculum.steps_per_epoch(batch_size, spec.task_ids)
    aim, most_epochs = _FROM_SCRATCH if fresh else _FROM_CHECKPOINT
    epochs = options.epochs or min(max(round(aim / per_epoch), 1), most_epochs)
    steps = options.steps or math.ceil(round(epochs * per_epoch, 6))
    schedule = Schedule(curriculum.recipe.stages_of(curriculum.objectives, spec.task_ids), steps)
    lr = options.lr or _default_lr(spec.encoder.width, fresh)
    note(
        f"{steps:,} steps, {steps / per_epoch:.3g} epochs, batch size {batch_size}, "
        f"learning rate {lr:g}, windows of {curriculum.sources.window} tokens."
    )
    for number, stage in enumerate(schedule.stages, 1):
        parts = (f"{name} {count:,}" for name, count in stage.items())
        note(f"Steps in stage {number}: {', '.join(parts)}.")
    if idle := [name for name, total in schedule.totals.items() if not total]:
        note(f"Too few steps to give any to {', '.join(idle)}; raise --steps.")
    task_ids = curriculum.task_ids(spec.task_ids)
    return Feed(curriculum, schedule, task_ids, batch_size, options.seed), lr


def _default_lr(width: int, fresh: bool) -> float:
    """BERT's own rates at base size. Narrower models take more."""
    lr = min(1e-3, 1e-4 * (768 / width) ** 2) if fresh else min(2e-4, 5e-5 * 768 / width)
    return float(f"{lr:.1e}")


def make_job(feed: Feed, lr: float) -> Job:
    curriculum, schedule = feed.curriculum, feed.schedule
    steps, points = schedule.ends[-1], _validation_steps(schedule)
    affordable = _HELD_OUT_SHARE * steps * feed.batch_size / len(points) / len(schedule.totals)
    count = int(min(max(affordable, _MIN_HELD_OUT), _MAX_HELD_OUT))
    held_out = HeldOut(curriculum, schedule, feed.task_ids, count)
    identity = {
        "recipe": curriculum.recipe.model_dump(mode="json", exclude_defaults=True),
        "stages": schedule.stages,
        "batch size": feed.batch_size,
        "max length": curriculum.sources.window,
        **curriculum.sources.fingerprints(),
    }
    job = Job(
        steps=steps,
        lr=lr,
        sequences=feed,
        validate=held_out.validate,
        validate_at=points,
        identity=identity,
        findings=held_out.findings,
    )
    if curriculum.recipe.progressive:
        rising = ProgressiveFeed(feed, warmup_steps(steps))
        job.sequences, job.dropout = rising, rising.share
    return job


def _validation_steps(schedule: Schedule) -> set[int]:
    """The end of each stage, and a few steps within it if it is long enough."""
    points = set()
    for start, end in pairwise([0, *schedule.ends]):
        wanted = max(_VALIDATIONS // len(schedule.ends), 3)
        count = max(min(wanted, (end - start) // _MIN_STEPS_BETWEEN), 1)
        points |= {start + (end - start) * n // count for n in range(1, count + 1)}
    return points
