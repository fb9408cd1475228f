"""How a text that is longer than the model's window is covered, with nothing left out."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from bernie.data.batch import Ints
from bernie.data.template import Template


def even_parts(
    first: Ints,
    second: Ints | None,
    window: int,
    template: Template,
    breaks: Callable[[int], Ints] | None = None,
) -> list[list[Ints]]:
    """Windows without overlap, each as the one or two parts that `Tokenizer.join` takes.

    A short text is repeated whole beside each part of a long one. Two long texts are cut into
    the same number of parts, which are paired in order. `breaks(0)` and `breaks(1)` give the
    tokens at which each text's sentences start, if parts are to keep sentences whole.
    """
    texts = [first] if second is None else [first, second]
    room = window - template.overhead(len(texts))
    lengths = [len(text) for text in texts]
    if sum(lengths) <= room:
        return [texts]
    if second is None or min(lengths) <= room * 3 // 4:
        longer = len(texts) - 1 - int(np.argmax(lengths[::-1]))
        room -= sum(lengths) - lengths[longer]
        if breaks:
            pieces = np.split(texts[longer], _cuts(lengths[longer], room, breaks(longer)))
        else:
            pieces = np.array_split(texts[longer], -(-lengths[longer] // room))
        return [[*texts[:longer], piece, *texts[longer + 1 :]] for piece in pieces]
    count = -(-sum(lengths) // room)
    while sum(-(-length // count) for length in lengths) > room:
        count += 1
    return [list(parts) for parts in zip(*(np.array_split(t, count) for t in texts), strict=True)]


def _cuts(length: int, room: int, breaks: Ints) -> list[int]:
    """Where parts of about equal size start: at a break, unless that leaves one half empty."""
    cuts = [0]
    while (left := length - cuts[-1]) > room:
        even = cuts[-1] - (-left // -(-left // room))
        first, last = breaks.searchsorted([cuts[-1] + room // 2, cuts[-1] + room], "right")
        near = breaks[first:last].tolist()
        # A cut before the even one may cost a further window, so later ones come first.
        cuts.append(next((cut for cut in near if cut >= even), near[-1] if near else even))
    return cuts[1:]


def overlapping(length: int, room: int, overlap: int) -> list[tuple[int, int]]:
    """The fewest equal windows of at most `room` tokens that share at least `overlap`."""
    if length <= room:
        return [(0, length)]
    count = -(-(length - overlap) // (room - overlap))
    size = -(-(length - overlap) // count) + overlap
    starts = [i * (length - size) // (count - 1) for i in range(count)]
    return [(start, start + size) for start in starts]


def central_windows(length: int, room: int, wanted: Ints) -> list[tuple[int, int, slice]]:
    """Overlapping windows, each with the slice of the `wanted` tokens that it sees best.

    Every wanted token goes to exactly one window, and windows that get none are left out.
    """
    if length <= room:
        return [(0, length, slice(None))] if len(wanted) else []
    windows = overlapping(length, room, room // 4)
    borders = [(end + start) // 2 for (_, end), (start, _) in pairwise(windows)]
    cuts = [0, *np.searchsorted(wanted, borders).tolist(), len(wanted)]
    return [
        (start, end, slice(first, last))
        for (start, end), (first, last) in zip(windows, pairwise(cuts), strict=True)
        if first < last
    ]
