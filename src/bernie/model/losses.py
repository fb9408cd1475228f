"""The loss of each output row, for each kind of loss that a head can declare."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bernie.data.batch import Head, Reads, Target
from bernie.model.hardware import on_device


def loss_count(head: Head, target: Target) -> float:
    """What a target adds to the denominator of its head's mean loss."""
    once = head.per_sequence or head.loss == "span"
    return target.weight * (1 if once else len(target.positions))


def loss_sum(head: Head, reads: Reads, logits: Tensor) -> Tensor:
    logits = logits.float()
    labels = _labels(reads, logits)
    if head.loss == "softmax":
        losses = functional.cross_entropy(logits, labels.long(), reduction="none")
    elif head.loss == "sigmoid":
        bits = functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="none")
        losses = bits.sum(-1)
    elif head.loss == "squared":
        losses = (logits - labels).square().mean(-1)
    else:
        spread = [part.log_softmax(0) for part in logits.split(reads.counts.tolist())]
        losses = -(torch.cat(spread) * labels).mean(-1)
    return (losses * _row_weights(head, reads, logits)).sum()


def correct_sum(head: Head, reads: Reads, logits: Tensor) -> Tensor:
    right = logits.argmax(-1) == _labels(reads, logits)
    return (right * _row_weights(head, reads, logits)).sum()


def _labels(reads: Reads, like: Tensor) -> Tensor:
    assert reads.labels is not None
    return on_device(reads.labels, like.device)


def _row_weights(head: Head, reads: Reads, like: Tensor) -> Tensor:
    weights = reads.weights if head.per_sequence else np.repeat(reads.weights, reads.counts)
    return on_device(weights, like.device)
