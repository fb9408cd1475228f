"""A softmax over the positions of each sequence, such as the start and the end of an answer."""

from typing import TYPE_CHECKING

from bernie.data.batch import Floats, Ints
from bernie.losses.base import Loss
from bernie.losses.softmax import Softmax

if TYPE_CHECKING:
    from torch import Tensor


class Span(Loss):
    """Each output's labels are one-hot over a sequence's rows."""

    joins_rows = True

    def __call__(self, logits: "Tensor", labels: "Tensor", counts: Ints) -> "Tensor":
        parts = logits.split(counts.tolist())
        totals = logits.new_empty(logits.shape)
        for start, part in zip(counts.cumsum() - counts, parts, strict=True):
            totals[start : start + len(part)] = part.logsumexp(0)
        return ((totals - logits) * labels).mean(-1)

    def sureness(self, logits: Floats) -> float:
        return Softmax().sureness(logits.T)
