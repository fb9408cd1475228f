"""The best sequence of BIO tags under a tagger's scores."""

import numpy as np

from bernie.data.batch import Floats, Ints


def best_bio_path(scores: Floats) -> Ints:
    """The likeliest tags in which each I- continues its own type. Columns are O, B-, I-, B-, ..."""
    path = scores.argmax(1)
    before = np.append(0, path[:-1])
    if not ((path > 0) & (path % 2 == 0) & (before != path) & (before != path - 1)).any():
        return path
    inside = np.arange(2, scores.shape[1], 2)
    total = np.full(scores.shape[1], -np.inf)
    total[0] = 0
    sources = np.empty(scores.shape, dtype=np.int32)
    for source, row in zip(sources, scores, strict=True):
        source[:] = total.argmax()
        source[2::2] = inside - (total[1::2] > total[2::2])
        total = total[source] + row
    path[-1] = total.argmax()
    for i in range(len(path) - 1, 0, -1):
        path[i - 1] = sources[i, path[i]]
    return path
