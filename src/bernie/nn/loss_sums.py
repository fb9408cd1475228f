"""A head's loss over a batch, as a sum and a count, so that micro-batches change no mean."""

from functools import partial
from typing import Any

import numpy as np
from torch import Tensor

from bernie.data.batch import Floats, Head, HeadTargets, Ints, Target
from bernie.losses import loss_of
from bernie.nn.hardware import on_device


def loss_count(head: Head, targets: list[Target]) -> float:
    """What these targets add to the denominator of the head's mean loss."""
    once = head.per_sequence or loss_of(head).joins_rows
    return sum(target.weight * (1 if once else len(target.positions)) for target in targets)


def loss_sum(head: Head, targets: HeadTargets, logits: Tensor) -> Tensor:
    return _weighted(head, targets, _row_losses(head, targets, logits)).sum()


def sequence_sums(head: Head, targets: HeadTargets, logits: Tensor) -> dict[str, Floats]:
    """Each sequence's summed `loss` and, for a head over classes, `accuracy`."""
    scores = {"loss": _row_losses(head, targets, logits)}
    if loss_of(head).labels == "class":
        scores["accuracy"] = logits.argmax(-1) == _labels(head, targets, logits)
    counts = _row_counts(head, targets)
    owners = np.arange(len(counts)).repeat(counts)
    weighted = {name: _weighted(head, targets, rows).cpu().numpy() for name, rows in scores.items()}
    return {name: np.bincount(owners, w, len(counts)).astype(float) for name, w in weighted.items()}


def _row_counts(head: Head, targets: HeadTargets) -> Ints:
    return np.ones_like(targets.counts) if head.per_sequence else targets.counts


def _row_losses(head: Head, targets: HeadTargets, logits: Tensor) -> Tensor:
    labels = _labels(head, targets, logits)
    return loss_of(head)(logits.float(), labels, _row_counts(head, targets))


def _labels(head: Head, targets: HeadTargets, like: Tensor) -> Any:
    assert targets.labels is not None
    place = partial(on_device, device=like.device)
    return loss_of(head).placed(targets.labels, _row_counts(head, targets), place)


def _weighted(head: Head, targets: HeadTargets, rows: Tensor) -> Tensor:
    return rows * on_device(targets.weights.repeat(_row_counts(head, targets)), rows.device)
