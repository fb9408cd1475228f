"""ERNIE 2.0's sentence distance."""

import numpy as np

from bernie.data.batch import Ints
from bernie.objectives.base import SentenceObjective, Unserved
from bernie.objectives.examples import Examples
from bernie.objectives.text import CANDIDATES

ADJACENT, APART, UNRELATED = range(3)


class Distance(SentenceObjective):
    """Are two sentences adjacent (0), apart in one document (1), or from two documents (2)?

    Sun et al. 2020, "ERNIE 2.0". The classes are equally likely. Adjacent means that the second
    follows the first; one that is apart may lie before or after. In classes 1 and 2 the second
    sentence is as near in length to the adjacent one as can be found.
    """

    classes = ("adjacent", "same document", "other document")

    def prepare(self) -> None:
        text = self.side.text
        items = text.openers(2, text.room(2))
        self.items = items[self._is_apart(items, items + 2) | self._is_apart(items, items - 2)]
        if not len(self.items) or not text.has_stand_ins:
            raise Unserved(
                "two or more documents, some of three or more sentences, "
                "with two sentences in a row that fit the window"
            )

    def _is_apart(self, sentences: Ints, others: Ints) -> np.ndarray:
        """Whether each of `others` can be the second sentence of class 1."""
        text = self.side.text
        first, stop = text.document(sentences)
        inside = (first < others) & (others < stop) & (np.abs(others - sentences) > 1)
        lengths = text.length(sentences) + text.length(np.where(inside, others, sentences))
        return inside & (lengths <= text.room(2))

    def build(self, items: Ints, rng: np.random.Generator) -> tuple[Examples, Ints]:
        text, column = self.side.text, items[:, None]
        labels = rng.integers(len(self.classes), size=len(items))
        first, stop = text.document(column)
        near = rng.integers(first + 1, stop, size=(len(items), CANDIDATES))
        near[:, -2:] = column + np.array([2, -2])  # `prepare` saw that one of these will do
        # `stand_in` passes over the adjacent sentence, so it marks the candidates that will not.
        near = np.where(self._is_apart(column, near), near, column + 1)
        others = np.where(labels[:, None] == APART, near, text.elsewhere(items, rng))
        room = text.room(2) - text.length(items)
        second, _ = text.stand_in((items + 1, items + 2), (others, others + 1), room)
        labels[second == items + 1] = ADJACENT
        pairs = np.stack([items, np.where(labels == ADJACENT, items + 1, second)], axis=1)
        return text.join(pairs, pairs + 1), labels
