"""How a text that is longer than the model's window is covered, with nothing left out."""

from itertools import pairwise

import numpy as np

from bernie.data.batch import Ints


def even_parts(first: Ints, second: Ints | None, window: int) -> list[list[Ints]]:
    """Windows without overlap, each as the one or two parts that `Tokenizer.join` takes.

    A short text is repeated whole beside each part of a long one. Two long texts are cut into
    the same number of parts, which are paired in order.
    """
    if second is None and len(first) <= window - 2:  # by far the commonest case
        return [[first]]
    texts = [first] if second is None else [first, second]
    room = window - 1 - len(texts)
    lengths = [len(text) for text in texts]
    if sum(lengths) <= room:
        return [texts]
    if second is not None and min(lengths) <= room * 3 // 4:
        count = -(-max(lengths) // (room - min(lengths)))
        columns = [
            [text] * count if i == np.argmin(lengths) else np.array_split(text, count)
            for i, text in enumerate(texts)
        ]
    else:
        count = -(-sum(lengths) // room)
        while sum(-(-length // count) for length in lengths) > room:
            count += 1
        columns = [np.array_split(text, count) for text in texts]
    return [list(parts) for parts in zip(*columns, strict=True)]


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
