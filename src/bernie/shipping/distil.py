"""A student learns its teacher's logits and last states."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from bernie.backends.torch import TorchBackend
from bernie.checkpoint.load import Checkpoint, load_checkpoint
from bernie.data.batch import HIDDEN, TASK, Sequence, Target
from bernie.model.build import build
from bernie.model.hardware import Hardware
from bernie.objectives.order import shuffled
from bernie.options import RunOptions, TrainOptions
from bernie.training import defaults, loop
from bernie.training.job import Job
from bernie.training.run_folder import RunFolder
from bernie.training.step import Learner

STEP_TOKENS, BASE_LR, MOST_EPOCHS = 768, 1e-4, 4
CHUNK = 64  # sequences that the teacher labels at a time


def shallower(checkpoint: Checkpoint, layers: int) -> Checkpoint:
    """A copy with only the lowest layers of the encoder, or of the trunk."""
    encoder = checkpoint.spec.encoder
    upper = tuple(f"blocks.{n}." for n in range(layers, encoder.layers))
    weights = {n: w for n, w in checkpoint.weights.items() if not n.startswith(upper)}
    update = {"encoder": encoder.model_copy(update={"layers": layers})}
    return replace(
        checkpoint, spec=checkpoint.spec.model_copy(update=update), weights=weights
    ).copy()


def lessons(teacher: TorchBackend, sequences: Iterator[Sequence]) -> Iterator[Sequence]:
    """The sequences with the teacher's outputs as their targets."""
    network = teacher.network
    while chunk := list(islice(sequences, CHUNK)):
        asked = [replace(s, targets={HIDDEN: s.targets[TASK]}) for s in chunk]
        for sequence, states in zip(asked, teacher.run(asked, HIDDEN), strict=True):
            positions = sequence.targets[HIDDEN].positions
            read = (
                states.mean(0, keepdims=True) if network.declared[TASK].kind == "mean" else states
            )
            logits = network.classify(TASK, network.tensor(read)).cpu().numpy()
            sequence.targets = {
                HIDDEN: Target(positions, states.astype(np.float16)),
                TASK: Target(positions, logits),
            }
            yield sequence


def batch_size(taught: list[Sequence]) -> int:
    return max(4, round(STEP_TOKENS * len(taught) / sum(map(len, taught))))


def distil(
    student: Checkpoint, taught: list[Sequence], out: Path, options: TrainOptions, run: RunOptions
) -> Checkpoint:
    """Train for `options.steps`, through the one loop."""
    batch = batch_size(taught)

    def sequences(step: int) -> list[Sequence]:
        numbers = step * batch + np.arange(batch)
        return [taught[i] for i in shuffled(numbers, len(taught), options.seed)]

    job = Job(
        steps=options.steps or 1,
        lr=options.lr or defaults.learning_rate(BASE_LR, student.spec),
        sequences=sequences,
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
    return replace(load_checkpoint(out), spec=student.spec).copy()  # off a file that will go


def affordable_steps(
    student: Checkpoint, taught: list[Sequence], seconds: float, run: RunOptions
) -> int:
    network, batch = build(_imitating(student)), batch_size(taught)
    network.embeddings.word.requires_grad_(False)
    learner, speeds = Learner(network, Hardware.choose(run)), []
    for first in range(0, min(len(taught), 7 * batch), batch):
        began, sample = time.monotonic(), taught[first : first + batch]
        learner.step(sample, 0.0, 0.0).item()
        speeds.append(sum(map(len, sample)) / (time.monotonic() - began))
    epochs = min(MOST_EPOCHS, seconds * float(np.median(speeds)) / sum(map(len, taught)))
    return max(1, math.ceil(epochs * len(taught) / batch))


def _imitating(student: Checkpoint) -> Checkpoint:
    heads = {TASK: replace(student.spec.heads[TASK], loss="squared")}
    return replace(student, spec=student.spec.model_copy(update={"heads": heads})).copy()
