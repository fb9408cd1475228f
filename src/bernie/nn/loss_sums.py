"""A head's loss over a batch, as a sum and a count, so that micro-batches change no mean."""

import numpy as np
from torch import Tensor

from bernie.data.batch import Head, HeadTargets, Target
from bernie.losses import loss_of
from bernie.nn.hardware import on_device


def loss_count(head: Head, targets: list[Target]) -> float:
    """What these targets add to the denominator of the head's mean loss."""
    once = head.per_sequence or loss_of(head).joins_rows
    return sum(target.weight * (1 if once else len(target.positions)) for target in targets)


def loss_sum(head: Head, targets: HeadTargets, logits: Tensor) -> Tensor:
    counts = np.ones_like(targets.counts) if head.per_sequence else targets.counts
    losses = loss_of(head)(logits.float(), _labels(targets, logits), counts)
    return _weighted_sum(head, targets, losses)


def correct_sum(head: Head, targets: HeadTargets, logits: Tensor) -> Tensor:
    return _weighted_sum(head, targets, logits.argmax(-1) == _labels(targets, logits))


def _labels(targets: HeadTargets, like: Tensor) -> Tensor:
    assert targets.labels is not None
    return on_device(targets.labels, like.device)


def _weighted_sum(head: Head, targets: HeadTargets, rows: Tensor) -> Tensor:
    weights = targets.weights if head.per_sequence else np.repeat(targets.weights, targets.counts)
    return (rows * on_device(weights, rows.device)).sum()
