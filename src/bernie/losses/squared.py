"""Mean squared error: a value for each output."""

from typing import TYPE_CHECKING

from bernie.data.batch import Ints
from bernie.losses.base import Loss

if TYPE_CHECKING:
    from torch import Tensor


class Squared(Loss):
    labels = "values"

    def __call__(self, logits: "Tensor", labels: "Tensor", counts: Ints) -> "Tensor":
        return (logits - labels).square().mean(-1)
