"""Teaches the first token to sum up its text, which is what a classifier reads."""

import numpy as np

from bernie.data.batch import MLM, Head, Ints
from bernie.objectives.base import TokenObjective
from bernie.objectives.examples import NO_LABEL, Examples
from bernie.objectives.masking import Rate


class BagOfWords(TokenObjective):
    """Predict a text's tokens, in no order, from its first token alone, with the masked-LM head.

    Ma et al. 2024, "Drop your Decoder". Unlike there, only a sample of the tokens is predicted.
    """

    def prepare(self, rate: Rate = 0.3) -> None:
        self.rate = rate

    @property
    def head(self) -> str:
        return MLM

    @property
    def heads(self) -> dict[str, Head]:
        return {MLM: Head("vocabulary")}

    def has_labelled(self, examples: Examples) -> bool:
        return examples.bag is not None

    def annotate(self, examples: Examples, rng: np.random.Generator) -> None:
        examples.bag = self.label(examples, rng)

    def label(self, examples: Examples, rng: np.random.Generator) -> Ints:
        draws = np.where(examples.is_text, rng.random(len(examples.tokens)), np.inf)
        chosen = draws <= max(self.rate, draws.min())  # a step must have a loss
        return np.where(chosen, examples.tokens, NO_LABEL)
