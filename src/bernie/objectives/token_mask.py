"""BERT's masked language model, which is also ERNIE's basic-level masking."""

import numpy as np

from bernie.data.batch import MLM, Head, Ints
from bernie.objectives.base import TokenObjective
from bernie.objectives.examples import Examples
from bernie.objectives.masking import RATE, Masker, Rate


class TokenMask(TokenObjective):
    """Predict 15% of the tokens, of which 80% are hidden, 10% replaced and 10% left as they are.

    Devlin et al. 2019, "BERT". Unlike BERT's code there is no cap on the count, it is rounded at
    random so that short examples too have 15% on average, and each epoch draws afresh.
    """

    def prepare(self, rate: Rate = RATE) -> None:
        self.masker = Masker(self.tokenizer, rate)

    @property
    def head(self) -> str:
        return MLM

    @property
    def heads(self) -> dict[str, Head]:
        return {MLM: Head("vocabulary")}

    def label(self, examples: Examples, rng: np.random.Generator) -> Ints:
        return self.masker(examples, examples.is_text, None, rng)
