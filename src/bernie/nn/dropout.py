"""Dropout whose CPU masks come from raw random bits, several times faster than torch's own."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_LEVELS = 2**16  # a rate is exact to one part in this many
_SAME_SIZE = {2: torch.int16, 4: torch.int32, 8: torch.int64}


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    if not training or not rate:
        return x
    if not x.is_cpu:
        return functional.dropout(x, rate)
    # Seeded from torch, so that torch.manual_seed governs it.
    generator = np.random.SFC64(int(torch.randint(2**62, ())))
    draws = generator.random_raw(-(-x.numel() // 4)).view(np.uint16)[: x.numel()]
    threshold = round(rate * _LEVELS)
    # NumPy has no bfloat16, so the mask is built from the scale's bit pattern.
    scale = torch.tensor(_LEVELS / (_LEVELS - threshold), dtype=x.dtype)
    mask = (draws >= threshold) * scale.view(_SAME_SIZE[x.itemsize]).numpy()
    return x * torch.from_numpy(mask).view(x.dtype).view(x.shape)
