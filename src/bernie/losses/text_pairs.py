"""What the losses of an embedder share: a step's windows, pooled into one vector for each text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Floats, Ints
from bernie.losses.base import Loss, Place

if TYPE_CHECKING:
    from torch import Tensor

SCALE = 20.0  # of a cosine, as a logit


@dataclass
class TextPairs:
    """One step. Its texts are numbered, the queries first, and each is there once."""

    owners: Ints  # the text of each window
    shares: Floats  # of that text's tokens
    after_pooling: Callable[["Tensor", Place], "Tensor"]
    queries: int
    pairs: Ints  # [pairs, 2]: a query, and a document counted from 0
    known: NDArray[np.bool_]  # [queries, documents]: no negatives of each other
    grades: Floats

    def as_label(self) -> NDArray:
        """Every sequence of the step has the same one."""
        return np.array([self], dtype=object)

    def cosines(self, rows: "Tensor", place: Place) -> "Tensor":
        """[queries, documents], scaled."""
        sums = rows.new_zeros(int(self.owners[-1]) + 1, rows.shape[1])
        means = sums.index_add(0, place(self.owners), rows * place(self.shares)[:, None])
        vectors = self.after_pooling(means, place)
        vectors = vectors / vectors.norm(dim=1, keepdim=True).clamp(min=1e-12)
        return SCALE * vectors[: self.queries] @ vectors[self.queries :].T


class PairLoss(Loss):
    whole_step = True

    def placed(self, labels: NDArray, counts: Ints, place: Place) -> Any:
        return labels[0], place
