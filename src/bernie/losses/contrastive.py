"""InfoNCE (Oord et al. 2018), both ways: each text of a pair must find the other in a step."""

from typing import TYPE_CHECKING

from bernie.data.batch import Ints
from bernie.losses.base import Place
from bernie.losses.text_pairs import PairLoss, TextPairs

if TYPE_CHECKING:
    from torch import Tensor


class Contrastive(PairLoss):
    def __call__(self, logits: "Tensor", labels: tuple[TextPairs, Place], counts: Ints) -> "Tensor":
        step, place = labels
        cosines, (queries, documents) = step.cosines(logits, place), place(step.pairs).T
        right = cosines[queries, documents]
        # Not minus infinity, whose gradient is undefined where a text has no rival.
        wrong = cosines.masked_fill(place(step.known), -1e4)
        rivals = wrong.logsumexp(1)[queries], wrong.logsumexp(0)[documents]
        forth, back = (right.logaddexp(own) - right for own in rivals)
        return ((forth + back).mean() / 2).expand(len(logits))
