"""The overlapping windows of a long text, and which of them speaks for a span or a link."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bernie.data.batch import Ints
from bernie.tasks.windows import overlapping

# Windows overlap by a third. Small ones overlap by up to half, so as to share a long sentence.
SENTENCE_TOKENS = 64


@dataclass(slots=True)
class Window:
    start: int  # its tokens
    end: int
    first: int  # the number of its first word
    places: Ints  # the token that each of its words starts with
    # It speaks for a span or link whose first and last places add up to a number in this range,
    # since no other window has that nearer to its middle.
    share: tuple[float, float]

    def __len__(self) -> int:
        return len(self.places)

    def holds(self, first: int, last: int) -> bool:
        """Whether it has these words of the text."""
        return self.first <= first and last < self.first + len(self)


def windows_of(length: int, room: int, firsts: Ints) -> list[Window]:
    """Some window holds any span or link that is no longer than their overlap.

    `firsts` has the token that each word starts with.
    """
    bounds = overlapping(length, room, max(room // 3, min(room // 2, SENTENCE_TOKENS)))
    borders = [(sum(a) + sum(b) - 1) / 2 for a, b in pairwise(bounds)]
    windows = []
    for (start, end), share in zip(bounds, pairwise([-np.inf, *borders, np.inf]), strict=True):
        first, last = firsts.searchsorted([start, end]).tolist()
        if first < last:
            windows.append(Window(start, end, first, firsts[first:last], share))
    return windows
