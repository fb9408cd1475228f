"""A softmax over a sample of the vocabulary. In a narrow model the whole one is most of a step.

A step's targets always take part. Other entries are drawn by priority sampling (Duffield et al.
2007) and weighted up by their chance, so that the softmax's denominator is right on average.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from bernie.data.batch import Floats, Ints, Sequence
from bernie.nn.heads.vocabulary import VocabularyHead
from bernie.nn.network import Network

_MULTIPLE = 256  # of the columns, so that the matrix products have few shapes


class SampledSoftmax:
    def __init__(self, frequencies: Floats, others: int) -> None:
        # The root draws rare entries often enough for their logits to be kept low.
        self.weights, self.others = np.sqrt(frequencies), others

    def columns(self, targets: Ints) -> tuple[Ints, Floats] | None:
        """The entries, ascending, and the log of each one's weight. None if few would be spared."""
        count = -(-(len(np.unique(targets)) + self.others) // _MULTIPLE) * _MULTIPLE
        if 2 * count > len(self.weights):
            return None
        # Seeded by the targets, so that every process, and a resumed run, draws the same.
        rng = np.random.default_rng(zlib.crc32(targets.tobytes()))
        priorities = self.weights / (1 - rng.random(len(self.weights)))
        priorities[targets] = np.inf
        order = np.argpartition(-priorities, count)
        entries, threshold = np.sort(order[:count]), priorities[order[count]]
        chances = np.minimum(self.weights[entries] / threshold, 1)
        return entries, np.where(np.isinf(priorities[entries]), 0, -np.log(chances))

    @contextmanager
    def narrowing(self, network: Network, sequences: list[Sequence]) -> Iterator[list[Sequence]]:
        """Heads over the vocabulary compute the sampled columns alone. Yields the sequences with
        labels that number those columns."""
        heads = {n: h for n, h in network.heads.items() if isinstance(h, VocabularyHead)}
        sequences = [replace(sequence, targets=dict(sequence.targets)) for sequence in sequences]
        try:
            for name, head in heads.items():
                owners = [sequence.targets for sequence in sequences if name in sequence.targets]
                labels = [np.asarray(targets[name].labels) for targets in owners]
                if labels and (drawn := self.columns(np.concatenate(labels))):
                    entries, log_weights = drawn
                    head.sample = network.tensor(entries), network.tensor(log_weights).float()
                    for targets, own in zip(owners, labels, strict=True):
                        targets[name] = replace(targets[name], labels=entries.searchsorted(own))
            yield sequences
        finally:
            for head in heads.values():
                head.sample = None
