"""BERT's next-sentence prediction."""

import numpy as np

from bernie.data.batch import Ints
from bernie.objectives.base import SentenceObjective, Unserved
from bernie.objectives.examples import Examples

_SLACK = 2  # tokens; a false text may miss the true one's length on either side


class NextSentence(SentenceObjective):
    """Does the second text follow the first (0), or come from another document (1)?

    Devlin et al. 2019, "BERT": a window of sentences is cut at a random boundary, and half of the
    time the second text is replaced. BERT's code trims texts and makes every one-sentence window
    false, both of which hint at the label. Here sentences stay whole and the false text has the
    length of the true one.
    """

    classes = ("next", "other document")

    def prepare(self) -> None:
        text = self.side.text
        self.items = text.openers(2, text.room(2))
        if not text.has_stand_ins:
            raise Unserved("two or more documents with two sentences in a row that fit the window")

    def build(self, items: Ints, rng: np.random.Generator) -> tuple[Examples, Ints]:
        text = self.side.text
        stop = text.fill(items, text.room(2))
        cut = rng.integers(items + 1, stop)
        room = text.room(2) - text.length(items, cut)
        others = text.elsewhere(items, rng)
        wanted = np.minimum(text.length(cut, stop) + _SLACK, room)[:, None]
        candidates = others, np.maximum(text.fill(others, wanted), others + 1)
        false = text.stand_in((cut, stop), candidates, room)
        second, end = np.where(rng.random(len(items)) < 0.5, false, (cut, stop))
        examples = text.join(np.stack([items, second], 1), np.stack([cut, end], 1))
        return examples, (second != cut).astype(np.int64)
