"""CoSENT (Su 2022): of any two pairs, the one with the higher grade must have the higher cosine."""

from typing import TYPE_CHECKING

from bernie.data.batch import Ints
from bernie.losses.base import Place
from bernie.losses.text_pairs import PairLoss, TextPairs

if TYPE_CHECKING:
    from torch import Tensor


class CoSent(PairLoss):
    def __call__(self, logits: "Tensor", labels: tuple[TextPairs, Place], counts: Ints) -> "Tensor":
        step, place = labels
        (queries, documents), grades = place(step.pairs).T, step.grades
        cosines = step.cosines(logits, place)[queries, documents]
        excess = (cosines[:, None] - cosines).masked_fill(place(grades[:, None] >= grades), -1e4)
        return excess.logsumexp((0, 1)).logaddexp(excess.new_zeros(())).expand(len(logits))
