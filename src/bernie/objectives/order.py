"""A fresh random order for each epoch, computed place by place and never stored."""

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Ints

_ROUNDS = 6


def shuffled(places: Ints, size: int, seed: int) -> Ints:
    """The items at these places of an endless stream: each `size` places hold every item once."""
    epochs, items = np.divmod(places.astype(np.uint64), np.uint64(size))
    keys = _mix(_mix(np.full_like(epochs, seed % 2**64)) + epochs)
    half = np.uint64(max(2, ((size - 1).bit_length() + 1) // 2))
    low = np.uint64((1 << int(half)) - 1)
    # A Feistel network permutes the next power of four; what lands outside goes through again.
    todo = np.arange(len(items))
    while len(todo):
        left, right, key = items[todo] >> half, items[todo] & low, keys[todo]
        for number in range(_ROUNDS):
            left, right = right, left ^ (_mix(key + right + np.uint64(number << 40)) & low)
        items[todo] = left << half | right
        todo = todo[items[todo] >= size]
    return items.astype(np.int64)


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output function of SplitMix64."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)
