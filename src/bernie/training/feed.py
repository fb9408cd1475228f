"""A fine-tuning's examples, and which of them each step gets."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from bernie.checkpoint.config import ModelSpec
from bernie.data.batch import Ints, Sequence
from bernie.data.records import Record
from bernie.errors import BernieError, note
from bernie.tasks.base import Task
from bernie.training import defaults


class Feed:
    def __init__(self, task: Task, records: list[Record], name: str) -> None:
        self.task, self.encoded = task, task.encode(records, labelled=True)
        self.examples = [item.sequences for item in self.encoded if item.sequences]
        if unused := [r for r, own in zip(records, self.encoded, strict=True) if not own.sequences]:
            problem = f"no text, or no answer in their context (first: {unused[0].where})"
            if not self.examples:
                raise BernieError(f"All examples of {name} have {problem}.")
            note(f"{len(unused):,} examples are not trained on: they have {problem}.")

    def __len__(self) -> int:
        return len(self.examples)

    def usual_batch(self) -> int:
        return defaults.batch_size(len(self))

    def usual_epochs(self, batch: int, model: ModelSpec) -> int:
        return defaults.epochs(len(self), batch, model, self.task.least_steps)

    def usual_lr(self, model: ModelSpec) -> float:
        return defaults.learning_rate(self.task.base_lr, model)

    def sequences(self, examples: Ints) -> list[Sequence]:
        return [sequence for i in examples for sequence in self.examples[i]]

    def steps(self, batch: int, seed: int) -> Callable[[int], list[Sequence]]:
        """From a step's number to its sequences."""
        per_epoch = math.ceil(len(self) / batch)

        @lru_cache(maxsize=1)
        def order(epoch: int) -> Ints:
            return np.random.default_rng([seed, epoch]).permutation(len(self))

        def sequences(step: int) -> list[Sequence]:
            epoch, index = divmod(step, per_epoch)
            # Equal shares, so that no last batch of one example gets a whole step.
            first, last = (i * len(self) // per_epoch for i in (index, index + 1))
            return self.sequences(order(epoch)[first:last])

        return sequences
