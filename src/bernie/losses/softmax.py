"""Cross-entropy: one class for each row."""

from typing import TYPE_CHECKING

import numpy as np

from bernie.data.batch import Floats, Ints
from bernie.losses.base import Loss

if TYPE_CHECKING:
    from torch import Tensor


class Softmax(Loss):
    labels = "class"

    def __call__(self, logits: "Tensor", labels: "Tensor", counts: Ints) -> "Tensor":
        return -logits.log_softmax(-1).gather(-1, labels.long()[:, None])[:, 0]

    def sureness(self, logits: Floats) -> float:
        ordered = np.sort(logits)
        return float((ordered[:, -1] - ordered[:, -2]).min())
