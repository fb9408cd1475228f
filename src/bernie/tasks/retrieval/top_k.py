"""The exact best documents for each query, among documents that come a block at a time."""

import numpy as np

from bernie.data.batch import Floats

SCORES_AT_ONCE = 2**23


class TopK:
    """`indices` and `scores` are [queries, at most k], best first."""

    def __init__(self, queries: int, k: int) -> None:
        self.k, self.seen = k, 0
        self.scores = np.zeros((queries, 0), np.float32)
        self.indices = np.zeros((queries, 0), np.int64)

    def add_vectors(self, queries: Floats, documents: Floats) -> None:
        count = max(1, SCORES_AT_ONCE // max(1, len(queries)))
        for first in range(0, len(documents), count):
            self.add(queries @ documents[first : first + count].T)

    def add(self, scores: Floats) -> None:
        """[queries, documents], for the documents that follow those seen so far."""
        first, self.seen = self.seen, self.seen + scores.shape[1]
        full = self.scores.shape[1] == self.k
        # Most blocks of a large collection change few queries' hits.
        rows = np.flatnonzero(scores.max(1) > self.scores[:, -1]) if full else slice(None)
        scores, count = scores[rows], min(self.k, scores.shape[1])
        best = np.argpartition(scores, -count, axis=1)[:, -count:]
        values = np.hstack([self.scores[rows], np.take_along_axis(scores, best, 1)])
        indices = np.hstack([self.indices[rows], first + best])
        order = np.lexsort((indices, -values))[:, : self.k]
        values, indices = (np.take_along_axis(own, order, 1) for own in (values, indices))
        if full:
            self.scores[rows], self.indices[rows] = values, indices
        else:
            self.scores, self.indices = values, indices
