"""The exact best documents for each query, among documents that come a block at a time."""

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Floats

SCORES_AT_ONCE = 2**23


class TopK:
    """`indices` and `scores` are [queries, at most k], best first."""

    def __init__(self, queries: int, k: int) -> None:
        self.k, self.seen = k, 0
        self.scores = np.zeros((queries, 0), np.float32)
        self.indices = np.zeros((queries, 0), np.int64)

    def found(self) -> list[list[tuple[int, float]]]:
        """For each query, the index and the score of each hit."""
        rows = zip(self.indices.tolist(), self.scores.tolist(), strict=True)
        return [[hit for hit in zip(*row, strict=True) if hit[1] > -np.inf] for row in rows]

    def add_vectors(
        self, queries: Floats, documents: Floats, barred: NDArray[np.bool_] | None = None
    ) -> None:
        """Documents that are `barred` keep their index, and are never found."""
        count = max(1, SCORES_AT_ONCE // max(1, len(queries)))
        for first in range(0, len(documents), count):
            scores = queries @ documents[first : first + count].T
            if barred is not None:
                scores[:, barred[first : first + count]] = -np.inf
            self.add(scores)

    def add(self, scores: Floats) -> None:
        """[queries, documents], for the documents that follow those seen so far."""
        first, self.seen = self.seen, self.seen + scores.shape[1]
        full = self.scores.shape[1] == self.k
        # Most blocks of a large collection change few queries' hits.
        rows = np.flatnonzero(scores.max(1) > self.scores[:, -1]) if full else slice(None)
        scores, count = scores[rows], min(self.k, scores.shape[1])
        best = np.argpartition(scores, -count, axis=1)[:, -count:]
        lowest = np.take_along_axis(scores, best, 1).min(1, keepdims=True)
        tied = np.flatnonzero((scores >= lowest).sum(1) > count)  # there the first must win
        best[tied] = np.argsort(-scores[tied], axis=1, kind="stable")[:, :count]
        values = np.hstack([self.scores[rows], np.take_along_axis(scores, best, 1)])
        indices = np.hstack([self.indices[rows], first + best])
        order = np.lexsort((indices, -values))[:, : self.k]
        values, indices = (np.take_along_axis(own, order, 1) for own in (values, indices))
        if full:
            self.scores[rows], self.indices[rows] = values, indices
        else:
            self.scores, self.indices = values, indices
