"""Dropout whose CPU masks come from raw random bits, several times faster than torch's own."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_LEVELS = 2**16  # a rate is exact to one part in this many


def keep_mask(like: Tensor, rate: float) -> tuple[Tensor, float]:
    """A 0/1 byte mask of `like`'s shape, and the factor that keeps the mean unchanged."""
    # Seeded from torch, so that torch.manual_seed governs it.
    bits = np.random.SFC64(int(torch.randint(2**62, ())))
    draws = bits.random_raw(-(-like.numel() // 4)).view(np.uint16)[: like.numel()]
    threshold = round(rate * _LEVELS)
    mask = torch.from_numpy((draws >= threshold).view(np.uint8)).view(like.shape)
    return mask, _LEVELS / (_LEVELS - threshold)


class _Dropout(torch.autograd.Function):
    """Keeps one byte per element for the backward pass."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, rate: float) -> Tensor:
        mask, ctx.scale = keep_mask(x, rate)
        ctx.save_for_backward(mask)
        return mask.to(x.dtype).mul_(x).mul_(ctx.scale)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        (mask,) = ctx.saved_tensors
        return mask.to(grad.dtype).mul_(grad).mul_(ctx.scale), None


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    if not training or not rate:
        return x
    return _Dropout.apply(x, rate) if x.is_cpu else functional.dropout(x, rate)
