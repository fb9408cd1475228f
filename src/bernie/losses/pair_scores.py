"""How the pointer head's vectors score pairs, on NumPy arrays and on tensors alike.

A span is a pair of words, its first and its last. A link is a pair of spans. Both are scored as in
Efficient GlobalPointer (Su et al. 2022):

    score(i, j, type) = query(i) . key(j) / 8 + left(i)[type] + right(j)[type]

with the query and the key rotated by their positions. Only the first term needs a table of all
pairs, and all types share it. A span's vectors are the sum of one part from its first word and one
from its last. Unlike GPLinker, which scores every pair of words for every relation, links are
scored between spans alone.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from bernie.data.batch import Floats, Ints

WIDTH = 64  # of a query or a key
ROTARY_BASE = 10_000
TABLE_CELLS = 2**18  # pairs that are scored at once, unless one sequence has more

Array = Any  # a NumPy array or a tensor


class Outputs(NamedTuple):
    """A word's row has its vectors for spans, then its parts as a span's first and last word.

    Each of the three is [query, left, key, right]. A model without links has only the first.
    """

    span_types: int
    link_types: int

    @property
    def size(self) -> int:
        return self._for_spans + 2 * self._for_links

    @property
    def _for_spans(self) -> int:
        return 2 * (WIDTH + self.span_types)

    @property
    def _for_links(self) -> int:
        return 2 * (WIDTH + self.link_types) if self.link_types else 0

    def of_words(self, rows: Array) -> Array:
        return rows[:, : self._for_spans]

    def of_spans(self, first_rows: Array, last_rows: Array) -> Array:
        """From the rows of the spans' first words and those of their last words."""
        middle = self._for_spans + self._for_links
        return first_rows[:, self._for_spans : middle] + last_rows[:, middle:]


class Table(NamedTuple):
    """Some sequences of like numbers of items, which are words or spans, padded to a rectangle."""

    members: Ints  # [sequences]
    items: Ints  # [sequences, longest]
    real: Array  # the same shape: False for padding


def tables(counts: Ints) -> Iterator[Table]:
    """`counts` has each sequence's number of items, which lie end to end."""
    starts, order = counts.cumsum() - counts, np.argsort(-counts, kind="stable")
    order = order[counts[order] > 0]
    while len(order):
        longest = int(counts[order[0]])
        members, order = np.split(order, [max(1, TABLE_CELLS // max(longest, WIDTH) ** 2)])
        real = np.arange(longest) < counts[members, None]
        yield Table(members, starts[members, None] + np.arange(longest) * real, real)


def open_cells(real: Array, ordered: bool) -> Array:
    """[sequences, items, items]: the pairs that count. If `ordered`, no end precedes its start."""
    cells = real[:, :, None] & real[:, None]
    return np.triu(cells) if ordered else cells


def rotations(positions: Ints) -> Floats:
    """[2, ..., WIDTH / 2]: the cosines and the sines."""
    angles = np.arange(positions.max() + 1)[:, None] / ROTARY_BASE ** np.linspace(
        0, 1, WIDTH // 2, endpoint=False
    )
    return np.array([np.cos(angles), np.sin(angles)], np.float32)[:, positions]


def score_parts(vectors: Array, turns: Array) -> tuple[Array, Array, Array]:
    """From [sequences, items, vector]: the term that types share, and `left` and `right`."""
    half, (cos, sin) = vectors.shape[-1] // 2, turns

    def rotated(start: int) -> tuple[Array, Array]:
        x, y = (vectors[..., at : at + WIDTH // 2] for at in (start, start + WIDTH // 2))
        return x * cos - y * sin, x * sin + y * cos

    (qx, qy), (kx, ky) = rotated(0), rotated(half)
    shared = (qx @ kx.swapaxes(1, 2) + qy @ ky.swapaxes(1, 2)) * WIDTH**-0.5
    return shared, vectors[..., WIDTH:half], vectors[..., half + WIDTH :]


def bias_for(outputs: Outputs, span_odds: Floats, link_odds: Floats) -> Floats:
    """The head's bias at which every pair has these log odds, by type."""

    def vectors(odds: Floats) -> Floats:
        return np.tile(np.concatenate([np.zeros(WIDTH), odds]), 2)

    links = [vectors(link_odds / 4)] * (2 if outputs.link_types else 0)
    return np.concatenate([vectors(span_odds / 2), *links])
