"""ERNIE 2.0's token-document relation."""

import numpy as np

from bernie.data.batch import Ints
from bernie.objectives.base import TokenObjective, Unserved
from bernie.objectives.examples import Examples

REACH = 20_000  # tokens each way; it keeps a step cheap when a whole book is one document


class TokenDocument(TokenObjective):
    """Does the token also occur in another segment of its document?

    Sun et al. 2020, "ERNIE 2.0", leaves "segment" open. Here it is a sentence, so a label does
    not depend on where the window falls.
    """

    classes = ("only here", "elsewhere too")

    def prepare(self) -> None:
        if not self._recurs(self.side.text.sample()).any():
            raise Unserved("documents of two or more sentences that share some words")

    def label(self, examples: Examples, rng: np.random.Generator) -> Ints:
        return self._recurs(examples)

    def _recurs(self, examples: Examples) -> Ints:
        text, offsets = self.side.text, examples.offsets
        parts = np.flatnonzero(np.diff(examples.is_text)).reshape(-1, 2) + 1
        first, stop = text.document(text.sentence_at(offsets[parts[:, 0]]))
        lows = np.maximum(text.starts[first], offsets[parts[:, 0]] - REACH)
        highs = np.minimum(text.starts[stop], offsets[parts[:, 1] - 1] + 1 + REACH)
        earliest, latest = offsets.copy(), offsets.copy()
        seen_at = np.empty(len(self.tokenizer), dtype=np.int64)
        for (start, end), low, high in zip(parts.tolist(), lows, highs, strict=True):
            ids, places = text.ids[low:high].astype(np.intp), np.arange(low, high)
            # Where an index repeats, the last assignment stays.
            seen_at[ids] = places
            latest[start:end] = seen_at[examples.tokens[start:end]]
            seen_at[ids[::-1]] = places[::-1]
            earliest[start:end] = seen_at[examples.tokens[start:end]]
        sentences = text.sentence_at(offsets)
        outside = (earliest < text.starts[sentences]) | (latest >= text.starts[sentences + 1])
        return (outside & examples.is_text).astype(np.int64)
