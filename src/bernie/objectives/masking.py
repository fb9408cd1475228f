"""The masked-LM corruption that every masking objective shares."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bernie.data.batch import Ints
from bernie.data.tokenizer import Tokenizer
from bernie.objectives.examples import NO_LABEL, Examples

Bools = NDArray[np.bool_]
Rate = Annotated[float, Field(gt=0, lt=1)]

RATE = 0.15
HIDDEN, REPLACED = 0.8, 0.1  # of the chosen units; the rest stay as they are
FAVOURED_RATE = 0.5  # at most, so that each epoch still chooses differently


class Masker:
    def __init__(self, tokenizer: Tokenizer, rate: float = RATE) -> None:
        self.mask, self.rate = tokenizer.mask, rate
        self.replacements = tokenizer.ordinary_ids

    def __call__(
        self, examples: Examples, opens: Bools, favoured: Bools | None, rng: np.random.Generator
    ) -> Ints:
        """Corrupt whole units of `examples.inputs`, and return the labels of all tokens.

        `opens` marks the tokens that begin a unit, and `favoured` those to be chosen first.
        """
        is_text = examples.is_text
        text = np.flatnonzero(is_text)
        opens = opens[text] | ~is_text[text - 1]
        units, heads = np.cumsum(opens) - 1, text[opens]
        liked = np.zeros(len(heads), dtype=bool) if favoured is None else favoured[heads]
        chosen = self._choose(examples.owners[heads], np.bincount(units), liked, rng)
        if not chosen.any():  # a step must have a loss
            chosen[rng.integers(len(chosen))] = True
        targets, fate = text[chosen[units]], rng.random(len(heads))[units[chosen[units]]]
        examples.inputs[targets[fate < HIDDEN]] = self.mask
        replaced = targets[fate >= 1 - REPLACED]
        examples.inputs[replaced] = rng.choice(self.replacements, len(replaced))
        labels = np.full_like(examples.tokens, NO_LABEL)
        labels[targets] = examples.tokens[targets]
        return labels

    def _choose(self, owners: Ints, sizes: Ints, liked: Bools, rng: np.random.Generator) -> Bools:
        """Lay an example's units on a circle in random order, and take those that begin in an arc.

        Every unit has the same chance whatever its size, and the count of tokens is within one
        unit of the rate. Favoured units have a circle of their own.
        """
        circles = 2 * owners + liked
        around = np.bincount(circles, sizes, minlength=2 * owners[-1] + 2)
        budget = self.rate * (around[::2] + around[1::2])
        first = np.minimum(budget, max(self.rate, FAVOURED_RATE) * around[1::2])
        arcs = np.stack([budget - first, first], axis=1).ravel()
        order = np.argsort(circles + rng.random(len(circles)))
        places = np.empty_like(sizes)
        places[order] = np.cumsum(sizes[order]) - sizes[order]
        turns = rng.random(len(around)) * around
        return (places + turns[circles]) % around[circles] < arcs[circles]
