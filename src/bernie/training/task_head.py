"""The fine-tuned head: whether an earlier one is kept, and what is folded into it at the end."""

from dataclasses import replace

import torch

from bernie.checkpoint.load import Checkpoint
from bernie.data.batch import LM, TASK
from bernie.data.records import Record
from bernie.errors import note
from bernie.tasks.base import Task, TaskSpec
from bernie.tasks.embed import Embed
from bernie.tasks.whole_text import WholeText
from bernie.training import start

_WEIGHT, _BIAS = f"heads.{TASK}.weight", f"heads.{TASK}.bias"


def kept_outputs(checkpoint: Checkpoint, task: Task) -> list[int] | None:
    """The model's outputs in this task's order, if its head was trained for the same labels."""
    spec, known, head = task.spec, checkpoint.spec.task, task.head(task.spec)
    if known is None or (known.name, set(known.labels)) != (spec.name, set(spec.labels)):
        return None
    if not (task.keeps_head and checkpoint.spec.heads.get(TASK) == head):
        return None
    if known.labels != spec.labels and _WEIGHT not in checkpoint.weights:
        return None  # a user's own layer, whose outputs cannot be put in another order
    return [known.labels.index(label) for label in spec.labels] or list(range(head.size))


def sharpness_of(spec: TaskSpec | None) -> list[float]:
    return spec.settings.get("sharpness", []) if spec else []


def with_sharpness(task: Task, known: TaskSpec | None, kept: list[int] | None) -> Task:
    """A kept head keeps its pooling over windows, and a new one starts with the usual."""
    if not (isinstance(task, WholeText) and task.label_form):
        return task
    if kept and (sharpness := sharpness_of(known)):
        return task.with_sharpness(sharpness[output] for output in kept)
    return task.with_sharpness([task.usual_sharpness] * task.head(task.spec).size)


def with_head(checkpoint: Checkpoint, task: Task, records: list[Record]) -> Checkpoint:
    """A head that was trained for the same labels is kept. Any other is replaced."""
    spec, known, kept = task.spec, checkpoint.spec.task, kept_outputs(checkpoint, task)
    if kept and kept != sorted(kept):
        checkpoint.weights.update({n: checkpoint.weights[n][kept] for n in (_WEIGHT, _BIAS)})
    elif not kept and task.head_name == TASK:
        if known:
            note(f"The {known.name} head of {checkpoint.name} is replaced by a new one.")
        checkpoint = start.adapt(checkpoint, heads={})
    checkpoint = start.adapt(
        checkpoint,
        heads={task.head_name: task.head(spec)},
        types=2 if spec.pair or task.head_name == LM else 1,
        task=spec,
        max_length=task.window,
    )
    if not kept and (bias := task.initial_bias(records)) is not None:
        checkpoint.weights[_BIAS] = torch.tensor(bias, dtype=torch.float32)
    return checkpoint


def finished(checkpoint: Checkpoint, task: Task) -> Checkpoint:
    """Fold any scaling of the outputs into the head, so that other libraries read real values."""
    if isinstance(task, Embed):  # it is saved like any other embedder, with no head and no task
        how = checkpoint.spec.embedding.trained()
        described = checkpoint.spec.model_copy(update={"task": None, "heads": {}, "embedding": how})
        return replace(checkpoint, spec=described)
    weights, (scale, shift, spec) = dict(checkpoint.weights), task.unscaled()
    if (scale, shift) != (1.0, 0.0):
        weights[_WEIGHT] = weights[_WEIGHT] * scale
        weights[_BIAS] = weights[_BIAS] * scale + shift
    described = checkpoint.spec.model_copy(update={"task": spec})
    return replace(checkpoint, spec=described, weights=weights)
