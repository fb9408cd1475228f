"""New texts for a student to learn from, made out of the user's.

A teacher is all but certain of the texts that it was trained on, so they show little of how it
decides. On excerpts, splices and swapped words it is often in doubt, as it is on unseen text.
"""

from collections.abc import Iterator
from itertools import chain, repeat

import numpy as np

from bernie.data.batch import TASK, Ints, Sequence, Target
from bernie.data.tokenizer import Tokenizer

VARIANTS = 20  # of each text, at most
SPLICED, SWAPPED = 0.5, 0.1  # shares of the variants, and of their tokens
EXCERPT = 24  # tokens, on average, from a long text


def with_variants(sequences: list[Sequence], tokenizer: Tokenizer, seed: int) -> Iterator[Sequence]:
    """The sequences themselves, and then rounds of variants. Of a pair, the second text varies."""
    yield from sequences
    rng = np.random.default_rng(seed)
    words = tokenizer.ordinary_ids[~tokenizer.continues[tokenizer.ordinary_ids]]
    longest = max(map(len, sequences))
    for sequence in chain.from_iterable(repeat(sequences, VARIANTS)):
        opening, text, closing = _parts(sequence, tokenizer.sep)
        excerpts = [_excerpt(text, rng)]
        if rng.random() < SPLICED:
            _, other, _ = _parts(sequences[rng.integers(len(sequences))], tokenizer.sep)
            excerpts.append(_excerpt(other, rng))
        text = np.concatenate(excerpts)[: longest - len(opening) - len(closing)]
        swapped = (rng.random(len(text)) < SWAPPED) & ~tokenizer.continues[text[:, 0]]
        text[swapped, 0] = rng.choice(words, swapped.sum())
        ids, type_ids, read = np.concatenate([opening, text, closing]).T
        if read.any():
            yield Sequence(ids, type_ids, {TASK: Target(np.flatnonzero(read))})


def _parts(sequence: Sequence, sep: int) -> list[Ints]:
    """Before, in and after the last text: each token's id, its type and whether it is read."""
    tokens = np.stack([sequence.ids, sequence.type_ids, np.zeros_like(sequence.ids)], 1)
    tokens[sequence.targets[TASK].positions, 2] = 1
    return np.split(tokens, [1 + np.flatnonzero(sequence.ids[:-1] == sep).max(initial=0), -1])


def _excerpt(text: Ints, rng: np.random.Generator) -> Ints:
    length = min(len(text), 1 + int(rng.gamma(2, EXCERPT / 2)))
    start = rng.integers(len(text) - length + 1)
    return text[start : start + length]
