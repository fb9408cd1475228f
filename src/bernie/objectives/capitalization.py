"""ERNIE 2.0's capitalization prediction."""

import numpy as np

from bernie.data.batch import Ints
from bernie.data.corpus import CAPITALIZED
from bernie.objectives.base import TokenObjective, Unserved
from bernie.objectives.examples import Examples

MIN_SHARE = 0.02  # below it, as in Chinese with a few acronyms, there is nothing to learn


class Capitalization(TokenObjective):
    """Was the token's word written with a capital first letter?

    Sun et al. 2020, "ERNIE 2.0". Every piece of a word has the word's label, and the first word
    of a sentence counts like any other. A cased tokenizer would show the answer, so it is refused.
    """

    classes = ("lower", "capital")

    def prepare(self) -> None:
        if not self.tokenizer.lowercases:
            raise Unserved("a lower-casing tokenizer: this model sees the capitals in its input")
        sample = self.side.text.sample()
        share = self._capitalized(sample)[sample.is_text].mean()
        if not MIN_SHARE <= share <= 1 - MIN_SHARE:
            raise Unserved(
                f"cased text, such as English; {share:.1%} of these tokens are in capitalized words"
            )

    def label(self, examples: Examples, rng: np.random.Generator) -> Ints:
        return self._capitalized(examples)

    def _capitalized(self, examples: Examples) -> Ints:
        return np.sign(self.side.text.flags[examples.offsets] & CAPITALIZED).astype(np.int64)
