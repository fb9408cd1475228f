"""A loss that needs all rows of a step at once, such as a contrastive one, in bounded memory.

The rows are first computed without gradients. The loss's gradient at them is then kept, and each
pass sends its own rows' part back through the model (Gao et al. 2021).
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
    def __init__(
        self, name: str, head: Head, step: list[Sequence], first: list[Sequence], runner: Runner
    ) -> None:
        """The sequences of the `first` pass need not be computed beforehand."""
        self.head, spared = head, set(map(id, first))
        step = [sequence for sequence in step if name in sequence.targets]
        self.targets = pack(step).targets[name]
        counts = np.ones(len(step), np.int64) if head.per_sequence else self.targets.counts
        self.count = int(counts.sum())
        own_rows = np.split(np.arange(self.count), counts.cumsum()[:-1])
        self.rows = dict(zip(map(id, step), own_rows, strict=True))
        self.later = [sequence for sequence in step if id(sequence) not in spared]
        asked = [replace(s, targets={name: Target(s.targets[name].positions)}) for s in self.later]
        self.known = runner.run(asked, name)
        self.gradient: Tensor | None = None

    def loss_sum(self, part: list[Sequence], outputs: Tensor) -> Tensor:
        """Its value is this pass's share, and its gradient all that these rows are owed."""
        rows = self._rows_of(part, outputs)
        outputs = outputs[: len(rows)].float()
        if self.gradient is None:
            whole = outputs.new_zeros(self.count, outputs.shape[1])
            whole[rows] = outputs.detach()
            if self.known:
                known = on_device(np.concatenate(self.known), outputs.device)
                whole[self._rows_of(self.later, outputs)] = known
            loss = loss_sum(self.head, self.targets, whole.requires_grad_())
            (self.gradient,), self.loss = torch.autograd.grad(loss, whole), loss.detach()
        owed = (outputs * self.gradient[rows]).sum()
        return owed - owed.detach() + self.loss * len(rows) / self.count

    def _rows_of(self, part: list[Sequence], like: Tensor) -> Tensor:
        # Under torchrun, sequences that belong to no step may follow those of the pass.
        own = [self.rows[id(sequence)] for sequence in part if id(sequence) in self.rows]
        return on_device(np.concatenate([np.zeros(0, np.int64), *own]), like.device)
