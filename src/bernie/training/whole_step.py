"""A loss that needs all rows of a step at once, such as a contrastive one, in bounded memory.

All rows are first computed without gradients. Each pass then puts its own rows in their places and
takes the whole loss, so that the gradients of the passes add up to those of one big batch.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from bernie.data.backend import Runner
from bernie.data.batch import Head, Sequence, Target, pack
from bernie.nn.hardware import on_device
from bernie.nn.loss_sums import loss_sum


class WholeStep:
    def __init__(self, name: str, head: Head, step: list[Sequence], runner: Runner) -> None:
        self.name, self.head = name, head
        step = [sequence for sequence in step if name in sequence.targets]
        self.targets = pack(step).targets[name]
        asked = [replace(s, targets={name: Target(s.targets[name].positions)}) for s in step]
        outputs = runner.run(asked, name)
        self.known, ends = np.concatenate(outputs), np.cumsum(list(map(len, outputs)))
        self.rows = {
            id(sequence): np.arange(end - len(own), end)
            for sequence, own, end in zip(step, outputs, ends, strict=True)
        }

    def loss_sum(self, part: list[Sequence], outputs: Tensor) -> Tensor:
        """Its value is this pass's share, and its gradient all that these rows are owed."""
        # Under torchrun, sequences that belong to no step may follow those of the pass.
        own = [self.rows[id(sequence)] for sequence in part if id(sequence) in self.rows]
        rows = on_device(np.concatenate([np.zeros(0, np.int64), *own]), outputs.device)
        known = on_device(self.known, outputs.device)
        whole = torch.index_copy(known, 0, rows, outputs[: len(rows)].float())
        loss = loss_sum(self.head, self.targets, whole)
        return loss - (1 - len(rows) / len(known)) * loss.detach()
