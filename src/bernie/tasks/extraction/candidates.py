"""The likely spans and links of some windows, from the head's outputs."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bernie.data.batch import Floats, Ints, ranges
from bernie.losses.pair_scores import Outputs, open_cells, rotations, score_parts, tables
from bernie.tasks.extraction.locate import Extent
from bernie.tasks.extraction.windows import Window

# A model that has not learned may find every pair likely. A window then keeps its likeliest: so
# many for each of its words or spans, or the second number if that is more.
KEPT_FOR_EACH_ITEM, FEWEST_KEPT = 4, 1024


class Thresholds(NamedTuple):
    """The least probabilities. That of a link includes those of its two spans."""

    span: float
    link: float


@dataclass(slots=True)
class Candidates:
    """Of one text. Each has its probability, which for a link takes its spans as given."""

    spans: list[tuple[Extent, int, float]] = field(default_factory=list)
    links: list[tuple[Extent, Extent, int, float]] = field(default_factory=list)
    crowded: bool = False  # a window had more than it keeps


class _Pairs(NamedTuple):
    sources: Ints
    targets: Ints
    types: Ints
    chances: Floats

    def only(self, kept: Ints) -> "_Pairs":
        return _Pairs(self.sources[kept], self.targets[kept], self.types[kept], self.chances[kept])


def collect(
    windows: list[tuple[Window, Candidates]],
    outputs: list[Floats],
    layout: Outputs,
    least: Thresholds,
) -> None:
    """Add what each window owns to the candidates of its text."""
    rows, counts = np.concatenate(outputs), np.array(list(map(len, outputs)))
    owners, words = np.arange(len(counts)).repeat(counts), ranges(counts)
    numbers = np.concatenate([np.arange(len(w)) + w.first for w, _ in windows])  # in their texts
    places = np.concatenate([window.places for window, _ in windows])
    shares = np.array([window.share for window, _ in windows])

    def owned(firsts: Ints, lasts: Ints) -> Ints:
        middles, (low, high) = places[firsts] + places[lasts], shares[owners[firsts]].T
        return np.flatnonzero((low <= middles) & (middles < high))

    def extents(firsts: Ints, lasts: Ints) -> list[Extent]:
        return list(zip(numbers[firsts].tolist(), numbers[lasts].tolist(), strict=True))

    def add(kind: str, firsts: Ints, *columns: list) -> None:
        for owner, item in zip(owners[firsts].tolist(), zip(*columns, strict=True), strict=True):
            getattr(windows[owner][1], kind).append(item)

    def likely(vectors: Floats, positions: Ints, counts: Ints, links: bool) -> _Pairs:
        pairs, crowded = _likely(vectors, positions, counts, least[links], ordered=not links)
        for owner in crowded:
            windows[owner][1].crowded = True
        return pairs

    spans = likely(layout.of_words(rows), words, counts, links=False)
    firsts, lasts, types, chances = spans.only(owned(spans.sources, spans.targets))
    add("spans", firsts, extents(firsts, lasts), types.tolist(), chances.tolist())
    if not layout.link_types:
        return
    firsts, lasts = np.divmod(np.unique(spans.sources * len(rows) + spans.targets), len(rows))
    sizes = np.bincount(owners[firsts], minlength=len(counts))
    links = likely(layout.of_spans(rows[firsts], rows[lasts]), words[firsts], sizes, links=True)
    ends = np.array(links[:2])
    kept = owned(firsts[ends].min(0), lasts[ends].max(0))
    a, b, types, chances = links.only(kept)
    pairs = extents(firsts[a], lasts[a]), extents(firsts[b], lasts[b])
    add("links", firsts[a], *pairs, types.tolist(), chances.tolist())


def _likely(
    vectors: Floats, positions: Ints, counts: Ints, least: float, ordered: bool
) -> tuple[_Pairs, list[int]]:
    """The pairs of items, within each window, that reach this probability for a type.

    Also the windows that had too many to keep.
    """
    floor, none = np.log(least / (1 - least)), np.zeros(0, np.int64)
    found, crowded = [(none, none, none, np.zeros(0))], []
    for members, items, real in tables(counts):
        shared, left, right = score_parts(vectors[items], rotations(positions[items]))
        # No type scores more than this, so that few pairs need a score for each type.
        bound = shared + left.max(2)[:, :, None] + right.max(2)[:, None]
        passing = (bound >= floor) & open_cells(real, ordered)
        most = np.maximum(KEPT_FOR_EACH_ITEM * real.sum(1), FEWEST_KEPT)
        for own in np.flatnonzero(passing.sum((1, 2)) > most):
            best = shared[own] + np.array([(one + right[own]).max(1) for one in left[own]])
            order = np.argpartition(np.where(passing[own], -best, np.inf), most[own], None)
            passing[own].flat[order[most[own] + 1 :]] = False  # one too many, so that it shows
        owner, i, j = passing.nonzero()
        scores = shared[owner, i, j, None] + left[owner, i] + right[owner, j]
        hits = scores >= floor
        for own in np.flatnonzero(np.bincount(owner, hits.sum(1), len(most)) > most):
            rows = slice(*owner.searchsorted([own, own + 1]))
            hits[rows].flat[np.argpartition(-scores[rows], most[own], None)[most[own] :]] = False
            crowded.append(int(members[own]))
        pair, types = hits.nonzero()
        chances = 1 / (1 + np.exp(-scores[pair, types].astype(np.float64)))
        found.append((items[owner, i][pair], items[owner, j][pair], types, chances))
    return _Pairs(*map(np.concatenate, zip(*found, strict=True))), crowded
