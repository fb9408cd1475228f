"""ERNIE 3.0's progressive learning: length, batch and dropout rise with the learning rate."""

import math
from dataclasses import replace

from bernie.data.batch import Sequence
from bernie.objectives.curriculum import Feed

SHORTEST = 16  # tokens


class ProgressiveFeed:
    """Over the first `steps`, windows go from a quarter to a half to full length."""

    def __init__(self, feed: Feed, steps: int) -> None:
        self.feed, self.steps = feed, steps
        window = feed.curriculum.sources.window
        self.curricula = [
            *(feed.curriculum.shortened(max(min(SHORTEST, window), window // n)) for n in (4, 2)),
            feed.curriculum,
        ]

    def share(self, step: int) -> float:
        """Of the full batch and the full dropout."""
        return min(1.0, (step + 1) / self.steps)

    def __call__(self, step: int) -> list[Sequence]:
        share = self.share(step)
        curriculum = self.curricula[math.ceil(share * len(self.curricula)) - 1]
        return replace(self.feed, curriculum=curriculum, share=share)(step)
