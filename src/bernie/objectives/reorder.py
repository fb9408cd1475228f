"""ERNIE 2.0's sentence reordering."""

from itertools import permutations
from typing import Annotated

import numpy as np
from pydantic import Field

from bernie.data.batch import Ints
from bernie.objectives.base import SentenceObjective, Unserved
from bernie.objectives.examples import Examples

MIN_IN_PARAGRAPHS = 0.1  # of the possible passages; below it, paragraphs are too short to use


class Reorder(SentenceObjective):
    """A passage is cut into 1 to m segments, which are shuffled. Which order is shown?

    Sun et al. 2020, "ERNIE 2.0": 1! + ... + m! classes, and each segment has its own type id and
    [SEP]. Left open and decided here: m is 3; classes go by the number of segments, then by the
    lexicographic rank of the original places as shown; all are equally likely. A passage is whole
    sentences of one paragraph, or of one document where paragraphs are too short, and always has
    m sentences or more, so that its length says nothing of the class.
    """

    hint = "the number of segments"

    def prepare(self, segments: Annotated[int, Field(ge=2, le=6)] = 3) -> None:
        text, self.types = self.side.text, segments
        orders = [order for n in range(1, segments + 1) for order in permutations(range(n))]
        self.classes = [" ".join(str(place + 1) for place in order) for order in orders]
        self.counts = np.array([len(order) for order in orders])
        self.orders = np.array([[*order, *range(len(order), segments)] for order in orders])
        self.items = text.openers(segments, text.room(segments))
        if not len(self.items):
            raise Unserved(f"documents with {segments} sentences in a row that fit the window")
        self.breaks = text.corpus.paragraph_starts
        inside = self.items + segments <= self._next_break(self.items)
        if inside.mean() >= MIN_IN_PARAGRAPHS:
            self.items = self.items[inside]
        else:
            self.breaks = text.document_starts

    def _next_break(self, sentences: Ints) -> Ints:
        return self.breaks[np.searchsorted(self.breaks, sentences, "right")]

    def given_away(self, examples: Examples) -> Ints:
        return np.bincount(examples.owners[examples.tokens == self.tokenizer.sep])

    def build(self, items: Ints, rng: np.random.Generator) -> tuple[Examples, Ints]:
        text, segments = self.side.text, self.types
        labels = rng.integers(len(self.classes), size=len(items))
        sizes = np.minimum(text.fill(items, text.room(segments)), self._next_break(items)) - items
        # Distinct random cuts between sentences. Those not needed move to the end of the passage,
        # which leaves empty segments there.
        gaps = np.arange(1, sizes.max())
        keys = rng.random((len(items), len(gaps))) + (gaps >= sizes[:, None])
        cuts = gaps[np.argsort(keys, axis=1)[:, : segments - 1]]
        cuts = np.where(np.arange(1, segments) < self.counts[labels, None], cuts, sizes[:, None])
        edges = items[:, None] + np.column_stack([0 * sizes, np.sort(cuts, axis=1), sizes])
        rows, shown = np.arange(len(items))[:, None], self.orders[labels]
        return text.join(edges[rows, shown], edges[rows, shown + 1]), labels
