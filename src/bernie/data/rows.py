"""Packing for runtimes that need rectangles: several sequences to a row."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import chain

import numpy as np

from bernie.data.batch import Ints, Sequence, deal

INPUTS = ("ids", "type_ids", "positions", "owners", "kept")
# Attention costs the square of a row's length, so rows are no longer than their sequences need.
ROW_STEP, SHORTEST_ROW, TOKENS = 16, 64, 512


@dataclass(slots=True)
class Rectangle:
    inputs: dict[str, Ints]
    # For each sequence in it: its number, its row, and its part of that row's outputs.
    members: list[tuple[int, int, slice]]


def rectangles(sequences: list[Sequence], head: str, tokens: int = TOKENS) -> list[Rectangle]:
    """Each row starts with the longest sequence left, and is filled with the longest that fit."""
    waiting: dict[int, list[int]] = {}
    for number, sequence in enumerate(sequences):
        waiting.setdefault(len(sequence), []).append(number)
    lengths = sorted(waiting)
    result = []
    while lengths:
        width = max(SHORTEST_ROW, -(-lengths[-1] // ROW_STEP) * ROW_STEP)
        count = max(1, tokens // width)
        width = _rounded(width, count)
        rows: list[list[int]] = []
        while lengths and len(rows) < count:
            rows.append([])
            room = width
            while place := bisect_right(lengths, room):
                length = lengths[place - 1]
                rows[-1].append(waiting[length].pop())
                room -= length
                if not waiting[length]:
                    del lengths[place - 1]
        if not lengths:  # the last row may be nearly empty
            level = deal(chain(*rows), sequences, len(rows))
            rows = min(rows, level, key=lambda own: _width(own, sequences))
        result.append(_fill(rows, sequences, head))
    return result


def _rounded(width: int, rows: int) -> int:
    """A runtime makes kernels for each new area, at up to 50 ms and 12 MB, so areas are few."""
    eighth = 1 << (width * rows - 1).bit_length() >> 3  # of the next power of two
    step = min(max(eighth, 4), 32 if rows % 2 else ROW_STEP)
    return width + -width % step


def _width(rows: list[list[int]], sequences: list[Sequence]) -> int:
    return max(sum(len(sequences[i]) for i in row) for row in rows)


def _fill(rows: list[list[int]], sequences: list[Sequence], head: str) -> Rectangle:
    width = _rounded(_width(rows, sequences), len(rows))
    reads = max(sum(len(sequences[i].targets[head].positions) for i in row) for row in rows)
    reads = _rounded(reads, len(rows)) if reads > 8 else 1 << (reads - 1).bit_length()
    ids, type_ids, positions, owners = np.zeros((4, len(rows), width), dtype=np.int64)
    kept = np.zeros((len(rows), reads), dtype=np.int64)
    members = []
    for row, numbers in enumerate(rows):
        start = first = 0
        for owner, number in enumerate(numbers, 1):
            sequence = sequences[number]
            read = sequence.targets[head].positions
            own, outputs = slice(start, start + len(sequence)), slice(first, first + len(read))
            ids[row, own], type_ids[row, own] = sequence.ids, sequence.type_ids
            positions[row, own], owners[row, own] = np.arange(len(sequence)), owner
            kept[row, outputs] = start + read
            members.append((number, row, outputs))
            start, first = own.stop, outputs.stop
    return Rectangle(
        dict(zip(INPUTS, (ids, type_ids, positions, owners, kept), strict=True)), members
    )
