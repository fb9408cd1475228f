"""The phrase stage of ERNIE's knowledge masking."""

import numpy as np

from bernie.data.batch import Ints
from bernie.data.corpus import IN_PHRASE
from bernie.objectives.base import Unserved
from bernie.objectives.examples import Examples
from bernie.objectives.masking import RATE, Rate
from bernie.objectives.text import starts_unit
from bernie.objectives.token_mask import TokenMask


class PhraseMask(TokenMask):
    """Knowledge masking that spends its 15% on phrases first.

    The second stage of Sun et al. 2019, "ERNIE", which gives no rates. At most half of an
    example's phrases are taken, and other whole units make up the rest.
    """

    flag, wanted = IN_PHRASE, "phrases, and none were found. List some with --phrases"

    def prepare(self, rate: Rate = RATE) -> None:
        super().prepare(rate)
        sample = self.side.text.sample()
        if not (self.side.text.flags[sample.offsets[sample.is_text]] & self.flag).any():
            raise Unserved(self.wanted)

    def label(self, examples: Examples, rng: np.random.Generator) -> Ints:
        flags = self.side.text.flags[examples.offsets]
        return self.masker(examples, starts_unit(flags), flags & self.flag != 0, rng)
