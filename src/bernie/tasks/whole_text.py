"""Tasks that give one output for a whole text or pair.

A long text is cut into windows. Each is trained on the record's label, weighted by its share of
the tokens, and prediction takes the mean of their logits under the same weights.
"""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import CLS_POSITION, TASK, Floats, Head, Ints, Loss, Sequence, Target
from bernie.data.records import LabelledSet, Record
from bernie.data.tokenizer import Tokenizer
from bernie.tasks.base import Encoded, Result, Task, TaskSpec
from bernie.tasks.windows import even_parts


class WholeText(Task):
    @abstractmethod
    def target(self, record: Record) -> NDArray:
        """The record's gold, as one row for the head's loss."""

    @abstractmethod
    def results(self, logits: Floats) -> Iterator[Result]:
        """One for each row."""

    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]:
        encoded = []
        for record, windows in zip(records, cut(records, self.tokenizer, self.window), strict=True):
            labels = self.target(record) if labelled else None
            total = sum(map(len, windows)) if len(windows) > 1 else 0
            for window in windows:
                share = len(window) / total if total else 1.0
                window.targets[TASK] = Target(self.positions(window), labels, share)
            encoded.append(Encoded(windows))
        return encoded

    def positions(self, sequence: Sequence) -> Ints:
        return np.flatnonzero(sequence.type_ids) if self.spec.pooling == "pair" else CLS_POSITION

    def decode_all(
        self, records: list[Record], encoded: list[Encoded], outputs: list[list[Floats]]
    ) -> Iterator[Result]:
        rows = [
            own[0][0] if len(own) == 1 else self.merge(item.sequences, own)
            for item, own in zip(encoded, outputs, strict=True)
        ]
        return self.results(np.array(rows, dtype=np.float64))

    def merge(self, windows: list[Sequence], outputs: list[Floats]) -> Floats:
        return mean_of_windows(windows, outputs)


def pooled_head(spec: TaskSpec, size: int, loss: Loss) -> Head:
    return Head("mean" if spec.pooling == "pair" else "pooled", size, loss)


def has_pairs(data: LabelledSet) -> bool:
    return any(record.pair is not None for record in data.records)


def cut(records: list[Record], tokenizer: Tokenizer, window: int) -> list[list[Sequence]]:
    """The windows of each record."""
    firsts = tokenizer.encode([record.text for record in records])
    seconds = iter(tokenizer.encode([r.pair for r in records if r.pair is not None]))
    return [
        [
            tokenizer.join(parts)
            for parts in even_parts(
                first.ids, None if r.pair is None else next(seconds).ids, window
            )
        ]
        for r, first in zip(records, firsts, strict=True)
    ]


def mean_of_windows(windows: list[Sequence], outputs: list[Floats]) -> Floats:
    if len(outputs) == 1:
        return outputs[0][0]
    return np.average(np.concatenate(outputs), axis=0, weights=[len(w) for w in windows])
