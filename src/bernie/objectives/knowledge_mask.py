"""ERNIE's knowledge masking."""

import numpy as np

from bernie.data.batch import Ints
from bernie.objectives.examples import Examples
from bernie.objectives.text import starts_unit
from bernie.objectives.token_mask import TokenMask


class KnowledgeMask(TokenMask):
    """Predict whole entities, phrases and words: 15% of the tokens.

    Sun et al. 2019, "ERNIE". As in Baidu's code, every unit has the same chance. Unlike it, a
    unit is hidden, replaced or left as a whole, so that no part of it gives the rest away.
    """

    def label(self, examples: Examples, rng: np.random.Generator) -> Ints:
        flags = self.side.text.flags[examples.offsets]
        return self.masker(examples, starts_unit(flags), None, rng)
