"""Word vectors from counts of neighbours, which take a second where gradients take minutes.

They are the main directions of each token's positive pointwise mutual information with the tokens
just before and after it (Levy and Goldberg 2014).
"""

import numpy as np
import scipy.sparse
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from bernie.objectives.text import TextSample

SMOOTHING = 0.75  # an exponent on a neighbour's count, so that rare ones count for less
STRENGTH = 0.5  # an exponent on the singular values
REFINEMENTS = 1
NEGLIGIBLE = 1e-5  # of the largest squared singular value; below it lies rounding error


def word_vectors(text: TextSample, width: int) -> Tensor:
    """[entries, width], of length 1, or 0 for an entry that the text says nothing of."""
    tokens, entries = text.tokens, len(text.frequencies)
    ones = np.ones(len(tokens) - 1, np.float32)
    follows = scipy.sparse.csr_array((ones, (tokens[:-1], tokens[1:])), shape=(entries, entries))
    table = scipy.sparse.hstack([_association(follows), _association(follows.T)]).tocsr()
    vectors = _main_directions(table, min(width, entries))
    vectors[table.sum(1) == 0] = 0  # they hold rounding error, which the next line would enlarge
    vectors = normalize(pad(vectors, (0, width - vectors.shape[1])), eps=1e-3)
    known = vectors.norm(dim=1, keepdim=True) > 0.5
    # What all tokens share would only add the same to every logit.
    mean = torch.from_numpy(text.frequencies).float() @ vectors
    return normalize(vectors - known * mean, eps=1e-3)


def _association(counts: scipy.sparse.sparray) -> scipy.sparse.sparray:
    own, neighbours, pairs = counts.sum(1), counts.sum(0) ** SMOOTHING, counts.tocoo(copy=True)
    expected = own[pairs.row] * neighbours[pairs.col] / neighbours.sum()
    pairs.data = np.log(pairs.data / expected).clip(min=0)
    pairs.eliminate_zeros()
    return pairs


def _main_directions(table: scipy.sparse.sparray, count: int) -> Tensor:
    """A randomised singular value decomposition (Halko et al. 2011)."""
    basis = noise = torch.randn(table.shape[0], count)
    for _ in range(1 + REFINEMENTS):
        basis = torch.linalg.qr(torch.from_numpy(table @ (table.T @ basis.numpy()))).Q
    projected = torch.from_numpy(table.T @ basis.numpy())
    squares, turn = torch.linalg.eigh(projected.T @ projected)
    kept = squares > NEGLIGIBLE * squares.max()
    directions = basis @ turn[:, kept]
    # Rounding picks their signs and order, so they are turned to where the seed says.
    left, _, right = torch.linalg.svd(directions.T @ noise, full_matrices=False)
    return directions * squares[kept] ** (STRENGTH / 2) @ (left @ right)
