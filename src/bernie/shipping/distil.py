"""A student learns its teacher's logits and last states."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from bernie.backends.build import build
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.load import Checkpoint, load_checkpoint
from bernie.data.batch import CLS_POSITION, HIDDEN, TASK, Ints, Sequence, Target
from bernie.nn.hardware import Hardware
from bernie.options import RunOptions, TrainOptions
from bernie.training import defaults, loop
from bernie.training.job import Job
from bernie.training.run_folder import RunFolder
from bernie.training.step import Learner

STEP_TOKENS, BASE_LR, MOST_EPOCHS = 768, 1e-4, 4
SIZE_STEP, TIMED_STEPS = 48, 8
CHUNK = 64  # sequences that the teacher labels at a time


def with_teacher_targets(
    teacher: TorchBackend, sequences: Iterator[Sequence]
) -> Iterator[Sequence]:
    """The sequences with the teacher's outputs as their targets."""
    network = teacher.network
    while chunk := list(islice(sequences, CHUNK)):
        asked = [replace(s, targets={HIDDEN: s.targets[TASK]}) for s in chunk]
        for sequence, states in zip(asked, teacher.run(asked, HIDDEN), strict=True):
            positions = sequence.targets[HIDDEN].positions
            logits = network.apply_head(TASK, network.tensor(states)).cpu().numpy()
            if network.declared[TASK].per_sequence:
                logits = logits.mean(0, keepdims=True)
            sequence.targets = {
                HIDDEN: Target(positions, states.astype(np.float16)),
                TASK: Target(positions, logits),
            }
            yield sequence


def steps_in_epoch(taught: list[Sequence]) -> int:
    return math.ceil(sum(map(len, taught)) / STEP_TOKENS)


def _feed(taught: list[Sequence], seed: int) -> Callable[[int], list[Sequence]]:
    """The examples of any step. Steps have few sizes, since oneDNN compiles kernels for each."""
    lengths, per_epoch = np.array([len(example) for example in taught]), steps_in_epoch(taught)
    first = taught[0].targets[TASK]
    assert first.labels is not None
    weightless = {TASK: Target(CLS_POSITION, first.labels[:1], weight=0.0)}

    @lru_cache(maxsize=1)
    def epoch(number: int) -> list[Ints]:
        order = np.random.default_rng([seed, number]).permutation(len(taught))
        ends = np.arange(1, per_epoch) * lengths.sum() / per_epoch
        return np.split(order, np.searchsorted(lengths[order].cumsum(), ends))

    def feed(step: int) -> list[Sequence]:
        own = epoch(step // per_epoch)[step % per_epoch]
        blank = np.zeros(-lengths[own].sum() % min(SIZE_STEP, lengths.max()), dtype=np.int64)
        return [taught[i] for i in own] + [Sequence(blank, blank, weightless)] * (len(blank) > 0)

    return feed


def distil(
    student: Checkpoint, taught: list[Sequence], out: Path, options: TrainOptions, run: RunOptions
) -> Checkpoint:
    """Train for `options.steps`, through the one loop."""
    # With one target for a whole text, a step's gradient is noisier.
    base_lr = BASE_LR / 2 if student.spec.heads[TASK].per_sequence else BASE_LR
    job = Job(
        steps=options.steps or 1,
        lr=options.lr or defaults.learning_rate(base_lr, student.spec),
        sequences=_feed(taught, options.seed),
        dropout=lambda step: 0.0,  # the teacher's targets are exact, and the run is short
        validate=lambda backend, step: {
            "logit error": backend.measure(taught[:CHUNK])[TASK]["loss"]
        },
        validate_at=set(),
        freeze_words=True,
        announced=False,
    )
    with RunFolder(out, options) as folder:
        loop.train(_imitating(student), job, folder, options, run)
    return replace(load_checkpoint(out), spec=student.spec)


def affordable_steps(
    student: Checkpoint, taught: list[Sequence], seconds: float, run: RunOptions
) -> int:
    network, feed = build(_imitating(student)), _feed(taught, 0)
    network.embeddings.word.requires_grad_(False)
    learner, times = Learner(network, Hardware.choose(run)), []
    for step in 2 * list(range(TIMED_STEPS)):  # the second time, their kernels are compiled
        began = time.monotonic()
        learner.step(feed(step), 0.0, 0.0).item()
        times.append(time.monotonic() - began)
    # A long run is about a tenth slower, for its further shapes and its saves.
    affordable = math.ceil(0.9 * seconds / float(np.mean(times[TIMED_STEPS:])))
    return max(1, min(affordable, MOST_EPOCHS * steps_in_epoch(taught)))


def _imitating(student: Checkpoint) -> Checkpoint:
    heads = {TASK: replace(student.spec.heads[TASK], loss="squared")}
    return replace(student, spec=student.spec.model_copy(update={"heads": heads})).copy()
