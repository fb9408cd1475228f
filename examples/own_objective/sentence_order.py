"""An objective of your own: ALBERT's sentence order. recipe.toml names it."""

import numpy as np

from bernie.objectives import SentenceObjective


class SentenceOrder(SentenceObjective):
    """Are two adjacent sentences in their order, or swapped?"""

    classes = ("in order", "swapped")

    def prepare(self, swap_rate: float = 0.5):
        text, self.swap_rate = self.side.text, swap_rate
        self.items = text.openers(2, text.room(2))  # sentences that fit beside the next one

    def build(self, items, rng):
        swapped = (rng.random(len(items)) < self.swap_rate).astype(int)
        pairs = np.stack([items + swapped, items + 1 - swapped], axis=1)
        return self.side.text.join(pairs, pairs + 1), swapped
