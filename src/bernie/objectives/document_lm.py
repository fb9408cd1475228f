"""ERNIE 3.0's document language model."""

import numpy as np
from pydantic import PositiveInt

from bernie.data.batch import LM, Head, Ints, ranges
from bernie.objectives.base import Objective
from bernie.objectives.examples import Examples


class DocumentLM(Objective):
    """Predict each next token of `[CLS] document [SEP]`, on the generation tower.

    Sun et al. 2021, "ERNIE 3.0". The model reads an example chunk by chunk, with a memory that
    starts empty. A long document gives several examples of `chunks` chunks, so that no memory
    has to outlive a step. A step takes fewer of them, to hold about as many tokens as any other.
    """

    takes_token_losses = False

    def prepare(self, chunks: PositiveInt = 4) -> None:
        text = self.side.text
        size = chunks * self.side.window
        first = text.starts[text.document_starts[text.documents]] - 1  # the place of [CLS]
        last = text.starts[text.document_starts[text.documents + 1]]  # and of [SEP]
        counts = -((first - last) // size)
        self.first, self.last = np.repeat(first, counts), np.repeat(last, counts)
        self.starts = self.first + size * ranges(counts)
        self.lengths = np.minimum(size, self.last - self.starts)
        self.windows_each = max(1.0, self.lengths.mean() / self.side.window)

    @property
    def head(self) -> str:
        return LM

    @property
    def heads(self) -> dict[str, Head]:
        return {LM: Head("next")}

    def __len__(self) -> int:
        return len(self.starts)

    def examples(self, items: Ints, rng: np.random.Generator) -> Examples:
        ids, lengths = self.side.text.ids, self.lengths[items]
        owners = np.repeat(items, lengths)
        places = self.starts[owners] + ranges(lengths)
        opens, closes = places == self.first[owners], places + 1 == self.last[owners]
        tokens = np.where(opens, self.tokenizer.cls, ids[places])
        following = np.where(closes, self.tokenizer.sep, ids[places + 1 - closes])
        offsets, type_ids = np.where(opens, -1, places), np.zeros_like(tokens)
        return Examples(
            lengths, tokens, tokens.copy(), offsets, type_ids, token_labels={LM: following}
        )
