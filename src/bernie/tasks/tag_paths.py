"""The best sequence of BIO tags under a tagger's scores. Columns are O, B-, I-, B-, I-, ..."""

from collections.abc import Iterable

import numpy as np

from bernie.data.batch import Floats, Ints


def best_bio_path(scores: Floats, firsts: Ints) -> Ints:
    """The likeliest tags in which each I- continues its own type. Texts start at rows `firsts`."""
    path = scores.argmax(1)
    before = np.concatenate(([0], path[:-1]))
    before[firsts] = 0
    if not ((path > 0) & (path % 2 == 0) & ((before + 1) // 2 != path // 2)).any():
        return path
    begin, inside = _by_type(scores)
    inside[firsts] = -np.inf
    # The search starts afresh wherever no I- can pay: neither for itself, nor by allowing the next.
    gain = inside - begin
    worth = inside - begin.max(1, keepdims=True)
    worth[:-1] += np.maximum(gain[1:], 0)
    starts = np.flatnonzero(~((gain > 0) & (worth > 0)).any(1))
    return _viterbi(begin, inside, starts)


def streamed_bio_path(blocks: Iterable[Floats]) -> tuple[Ints, Floats]:
    """`best_bio_path` for one text's log probabilities, holding only a block of them at a time.

    Also returns, at each word, the mean probability of the tags of its entity. Viterbi's usual
    pointers take words x types. Here each word keeps only the entity that would best end at it.
    """
    endings: list[tuple[int, int, float]] = []  # its type, words and summed probability
    behind: Floats = np.array(-np.inf, np.float32)  # each type's best path, less the best
    lengths, sums = np.array(0), np.array(0.0)  # of the entity that each of those paths ends in
    for scores in blocks:
        for begin, inside in zip(*_by_type(scores), strict=True):
            continues = (going_on := behind + inside) > begin
            best = np.maximum(going_on, begin)
            lengths = lengths * continues + 1
            sums = sums * continues + np.exp(np.where(continues, inside, begin))
            kind = int(best.argmax())
            behind = best - best[kind]
            endings.append((kind, int(lengths[kind]), float(sums[kind])))
    path, sureness = np.empty(end := len(endings), np.intp), np.empty(end)
    while end:
        kind, length, total = endings[end - 1]
        path[end - length : end], sureness[end - length : end] = 2 * kind, total / length
        end -= length
        path[end] = max(2 * kind - 1, 0)
    return path, sureness


def _by_type(scores: Floats) -> tuple[Floats, Floats]:
    """The scores of each type's B- and I- tag. O is a type 0 that cannot be continued."""
    begin, inside = scores[:, ::2].copy(), scores[:, ::2].copy()
    begin[:, 1:], inside[:, 0] = scores[:, 1::2], -np.inf
    return begin, inside


def _viterbi(begin: Floats, inside: Floats, starts: Ints) -> Ints:
    """All stretches advance together, the longest first, so that a step is a few array calls."""
    lengths = np.concatenate((starts[1:], [len(begin)])) - starts
    order = np.argsort(-lengths)
    starts, counts = starts[order], np.searchsorted(-lengths[order], -np.arange(lengths.max()))
    types, continues = np.empty(len(begin), np.intp), np.empty(begin.shape, np.bool_)
    behind = np.full_like(begin[: len(starts)], -np.inf)  # each type's best path, less the best
    for step, count in enumerate(counts.tolist()):
        rows = starts[:count] + step
        going_on, anew = behind[:count] + inside[rows], begin[rows]
        continues[rows], best = going_on > anew, np.maximum(going_on, anew)
        types[rows], behind = best.argmax(1), best - best.max(1, keepdims=True)
    for step in range(len(counts) - 1, 0, -1):
        rows = starts[: counts[step]] + step
        rows = rows[continues[rows, types[rows]]]
        types[rows - 1] = types[rows]
    return np.maximum(2 * types - 1, 0) + continues[np.arange(len(types)), types]
