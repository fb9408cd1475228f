"""Binary cross-entropy: any number of labels for each row."""

from typing import TYPE_CHECKING

from bernie.data.batch import Floats, Ints
from bernie.losses.base import Loss

if TYPE_CHECKING:
    from torch import Tensor


class Sigmoid(Loss):
    labels = "flags"

    def __call__(self, logits: "Tensor", labels: "Tensor", counts: Ints) -> "Tensor":
        return (logits.logaddexp(logits.new_zeros(())) - logits * labels).sum(-1)

    def sureness(self, logits: Floats) -> float:
        return float(abs(logits).min())
