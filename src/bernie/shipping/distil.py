"""A student made of its teacher's lower layers learns the teacher's logits and last states."""

import math
import tempfile
import time
from dataclasses import replace

import numpy as np

from bernie.backends.torch import TorchBackend
from bernie.checkpoint.load import Checkpoint, load_checkpoint
from bernie.data.batch import HIDDEN, TASK, Sequence, Target
from bernie.errors import note
from bernie.model.build import build
from bernie.model.hardware import Hardware
from bernie.objectives.order import shuffled
from bernie.options import RunOptions, TrainOptions
from bernie.training import defaults, loop
from bernie.training.job import Job
from bernie.training.run_folder import RunFolder
from bernie.training.step import Learner

BATCH, BASE_LR, MOST_EPOCHS = 16, 1e-4, 20
MOST_STATE_BYTES = 2 * 2**30
_CHUNK = 64  # sequences between two looks at the clock


def shallower(checkpoint: Checkpoint, layers: int) -> Checkpoint:
    """A copy with only the lowest layers of the encoder, or of the trunk."""
    encoder = checkpoint.spec.encoder
    upper = tuple(f"blocks.{n}." for n in range(layers, encoder.layers))
    weights = {n: w for n, w in checkpoint.weights.items() if not n.startswith(upper)}
    update = {"encoder": encoder.model_copy(update={"layers": layers})}
    return replace(
        checkpoint, spec=checkpoint.spec.model_copy(update=update), weights=weights
    ).copy()


def lessons(
    teacher: TorchBackend, sequences: list[Sequence], seconds: float, seed: int
) -> list[Sequence]:
    """As many of the sequences as time and memory allow, labelled by the teacher."""
    network, deadline = teacher.network, time.monotonic() + seconds
    order = np.random.default_rng(seed).permutation(len(sequences))
    taught: list[Sequence] = []
    size = 0
    for first in range(0, len(order), _CHUNK):
        chunk = [sequences[i] for i in order[first : first + _CHUNK]]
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
            taught.append(sequence)
            size += 2 * states.size
        if time.monotonic() > deadline or size > MOST_STATE_BYTES:
            break
    note(f"The teacher labelled {len(taught):,} of {len(sequences):,} windows for its students.")
    return taught


def distil(
    student: Checkpoint, taught: list[Sequence], seconds: float, seed: int, running: RunOptions
) -> Checkpoint:
    """Train for about so long, through the one loop."""
    spec = student.spec
    imitating = spec.model_copy(update={"heads": {TASK: replace(spec.heads[TASK], loss="squared")}})
    student = replace(student, spec=imitating)
    per_epoch = math.ceil(len(taught) / BATCH)
    steps = int(
        np.clip(seconds / _step_seconds(student, taught, running), 1, MOST_EPOCHS * per_epoch)
    )

    def sequences(step: int) -> list[Sequence]:
        return [taught[i] for i in shuffled(step * BATCH + np.arange(BATCH), len(taught), seed)]

    job = Job(
        steps=steps,
        lr=defaults.learning_rate(BASE_LR, spec),
        sequences=sequences,
        dropout=lambda step: 0.0,  # the teacher's targets are exact, and the run is short
        validate=lambda backend, step: {
            "logit error": backend.measure(taught[:_CHUNK])[TASK]["loss"]
        },
        validate_at=set(),
        lasting=False,
        finish=lambda trained: replace(trained, spec=spec),
    )
    options = TrainOptions(seed=seed)
    with tempfile.TemporaryDirectory() as scratch, RunFolder(scratch, options) as folder:
        loop.train(student, job, folder, options, running)
        return load_checkpoint(scratch).copy()  # its tensors are mapped from a file about to go


def _step_seconds(student: Checkpoint, taught: list[Sequence], running: RunOptions) -> float:
    learner = Learner(build(student.copy()), Hardware.choose(running))
    learner.step(taught[:BATCH], 0.0, 0.0).item()
    began, sample = time.monotonic(), taught[: 3 * BATCH]
    for first in range(0, len(sample), BATCH):
        learner.step(sample[first : first + BATCH], 0.0, 0.0).item()
    tokens_per_step = BATCH * sum(map(len, taught)) / len(taught)
    return (time.monotonic() - began) * tokens_per_step / sum(map(len, sample))
