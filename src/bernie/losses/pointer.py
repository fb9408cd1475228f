"""Binary cross-entropy over all spans of a sequence, and all links between its gold spans.

A pair that has a type costs the usual binary cross-entropy of each type. Any other pair costs
log(1 + the sum of exp(score) over types), which is nearly the same once its scores are low. That
sum is a product of two matrices, so no tensor has a number for each pair and each type.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Ints
from bernie.losses.base import Loss, Place
from bernie.losses.pair_scores import Outputs, open_cells, rotations, score_parts, tables

if TYPE_CHECKING:
    from torch import Tensor

UNKNOWN = -1  # as a type: the pair is neither right nor wrong


@dataclass(slots=True)
class PairGold:
    """One sequence's label. Words count from 0."""

    outputs: Outputs
    words: int
    spans: Ints  # [n, 3]: the first word, the last word and the type
    linkable: Ints  # [m, 2]: the first and last words of the spans between which links are scored
    links: Ints  # [k, 3]: two indices of `linkable`, and the type


class TableGold(NamedTuple):
    """The gold of one `Table`, on the device."""

    rows: "Tensor"  # [sequences]: the row that is given each one's loss
    items: "Tensor"
    turns: "Tensor"
    empty: "Tensor"  # [sequences, items, items]: the pairs that have no type
    cells: "Tensor"  # [3, pairs]: the sequence and the two items of those that have one
    flags: "Tensor"  # [pairs, types]


class BatchGold(NamedTuple):
    outputs: Outputs
    spans: list[TableGold]
    linkable: "Tensor"  # [2, spans]: the rows of their first and last words
    links: list[TableGold]


class Pointer(Loss):
    def placed(self, labels: NDArray, counts: Ints, place: Place) -> BatchGold:
        golds = [_fitted(gold, count) for gold, count in zip(labels, counts, strict=True)]
        outputs, rows = golds[0].outputs, counts.cumsum() - counts
        sizes = np.array([len(gold.linkable) for gold in golds])
        linkable = np.concatenate([gold.linkable for gold in golds])

        def table_golds(links: bool) -> list[TableGold]:
            found = []
            for members, items, real in tables(sizes if links else counts):
                pairs = [golds[i].links if links else golds[i].spans for i in members]
                positions = linkable[items, 0] if links else np.arange(items.shape[1])
                gold = _gold_cells(pairs, open_cells(real, not links), outputs[links])
                arrays = rows[members], items, rotations(positions), *gold
                found.append(TableGold(*map(place, arrays)))
            return found

        ends = place(linkable.T + rows.repeat(sizes))
        return BatchGold(outputs, table_golds(links=False), ends, table_golds(links=True))

    def __call__(self, logits: "Tensor", labels: BatchGold, counts: Ints) -> "Tensor":
        """A sequence's whole loss is on its first row."""
        losses, outputs = logits.new_zeros(len(logits)), labels.outputs
        work = [(outputs.of_words(logits), labels.spans)]
        if labels.links:
            ends = (_rows(logits, words) for words in labels.linkable)
            work.append((outputs.of_spans(*ends), labels.links))
        for vectors, golds in work:
            for gold in golds:
                losses = losses.index_add(0, gold.rows, table_loss(vectors, gold))
        return losses


def table_loss(vectors: "Tensor", gold: TableGold) -> "Tensor":
    """Of each sequence in the table."""
    shared, left, right = score_parts(_rows(vectors, gold.items), gold.turns)
    empty = (_softplus(shared + any_type(left, right)) * gold.empty).sum((1, 2))
    owner, i, j = gold.cells
    first = owner * left.shape[1]
    scores = _rows(left.flatten(0, 1), first + i) + _rows(right.flatten(0, 1), first + j)
    scores = scores + shared[owner, i, j, None]
    return empty.index_add(0, owner, (_softplus(scores) - scores * gold.flags).sum(1))


def any_type(left: "Tensor", right: "Tensor") -> "Tensor":
    """For each pair, the log of the sum of exp(left + right) over types."""
    top_left, top_right = (side.detach().amax(-1, keepdim=True) for side in (left, right))
    sums = (left - top_left).exp() @ (right - top_right).exp().mT
    return sums.clamp(min=1e-30).log() + top_left + top_right.mT


def _rows(matrix: "Tensor", numbers: "Tensor") -> "Tensor":
    """`matrix[numbers]`, whose backward pass would add up repeated rows in no fixed order."""
    return matrix.index_select(0, numbers.flatten()).view(*numbers.shape, matrix.shape[1])


def _softplus(x: "Tensor") -> "Tensor":
    return x.logaddexp(x.new_zeros(()))


def _gold_cells(pairs: list[Ints], empty: NDArray, types: int) -> tuple[NDArray, Ints, NDArray]:
    owners = np.arange(len(pairs)).repeat([len(own) for own in pairs])
    i, j, kinds = np.concatenate(pairs).T
    empty[owners, i, j] = False
    known = kinds != UNKNOWN
    numbers = np.ravel_multi_index((owners, i, j), empty.shape)[known]
    cells, inverse = np.unique(numbers, return_inverse=True)
    flags = np.zeros((len(cells), types), np.float32)
    flags[inverse, kinds[known]] = 1
    return empty, np.array(np.unravel_index(cells, empty.shape)), flags


def _fitted(gold: PairGold, words: int) -> PairGold:
    """Under torchrun, a weightless filler of one word borrows another sequence's label."""
    if gold.words == words:
        return gold
    return replace(gold, spans=gold.spans[:0], linkable=gold.linkable[:0], links=gold.links[:0])
