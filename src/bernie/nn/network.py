"""The encoder under its heads: a packed batch in, each head's output rows out."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from bernie.checkpoint.config import ModelSpec, Side
from bernie.data.batch import VECTOR_HEADS, Batch, HeadTargets, Ints
from bernie.nn.encoder import Block, Embeddings, Stack
from bernie.nn.hardware import in_fp32, on_device
from bernie.nn.heads import HEADS, HeadLayer
from bernie.nn.walk import FastLayout, PackedRoute, Stage, walk


class Network(nn.Module):
    def __init__(self, spec: ModelSpec, vocabulary_entries: int) -> None:
        super().__init__()
        config = self.config = spec.encoder
        self.spec = spec
        self.declared = spec.heads | VECTOR_HEADS
        self.rate = config.head_dropout  # of the heads
        self.embeddings = Embeddings(config)
        self.blocks = Stack(config)
        self.add_upper_layers()
        if config.pooler:
            self.pooler = nn.Linear(spec.width, spec.width)
        self.heads = nn.ModuleDict(
            {
                name: HEADS.find(head.kind)(spec, head, vocabulary_entries)
                for name, head in spec.heads.items()
            }
        )
        # `bernie.accel` may set these. The second runs `blocks` in training, or returns None.
        self.fast_layout: FastLayout | None = None
        self.fast_blocks: Callable[[Tensor, Ints], Tensor | None] | None = None

    def add_upper_layers(self) -> None:
        """A plain encoder has none. Resume states rely on their place among the parameters."""

    def upper_stages(self, side: Side) -> list[Stage]:
        """What follows `blocks`."""
        return []

    def stages(self, side: Side = "understanding") -> list[Stage]:
        """All that lies between the embeddings and the heads."""
        return [*self.blocks.each(), *self.upper_stages(side)]

    @property
    def device(self) -> torch.device:
        return self.embeddings.word.weight.device

    def head(self, name: str) -> HeadLayer:
        return cast(HeadLayer, self.heads[name])

    def side_of(self, head: str) -> Side:
        return "understanding" if head in VECTOR_HEADS else self.head(head).side

    def forward(self, batch: Batch, trunk: Tensor | None = None) -> dict[str, Tensor]:
        """[rows, size] for each head that the batch reads. `trunk` spares running `blocks`."""
        states: dict[Side, Tensor] = {}
        outputs = {}
        for name, targets in batch.targets.items():
            if (side := self.side_of(name)) not in states:
                states[side] = self.output_states(side, batch, trunk)
            outputs[name] = self._read(name, targets, states[side])
        return outputs

    def output_states(self, side: Side, batch: Batch, trunk: Tensor | None) -> Tensor:
        """The last states of the batch's output rows."""
        trunk = self.trunk(batch) if trunk is None else trunk
        return walk(self.upper_stages(side), trunk, self._route(batch, only_outputs=True))

    def trunk(self, batch: Batch) -> Tensor:
        """What `blocks` give: for the output rows alone, unless further blocks follow."""
        x, only_outputs = self.embed(batch), not self.spec.towers
        fast = self.fast_blocks if self.training and torch.is_grad_enabled() else None
        if fast and (states := fast(x, batch.lengths)) is not None:
            return (
                states.index_select(0, self.tensor(batch.output_rows)) if only_outputs else states
            )
        return walk(self.blocks.each(), x, self._route(batch, only_outputs))

    def _route(self, batch: Batch, only_outputs: bool) -> PackedRoute:
        return PackedRoute(batch, self.device, only_outputs, self.fast_layout)

    def embed(
        self, batch: Batch, tokens: Ints | slice = slice(None), chunk: int | None = None
    ) -> Tensor:
        """With a `chunk`, absolute positions start again in each."""
        positions = batch.positions[tokens] % chunk if chunk else batch.positions[tokens]
        inputs = batch.ids[tokens], positions, batch.type_ids[tokens], batch.task_ids[tokens]
        roles = batch.roles[tokens]
        return self.embeddings(
            *map(self.tensor, inputs), self.tensor(roles) if roles.any() else None
        )

    def scale_dropout(self, share: float, trunk_share: float) -> None:
        """Set each rate to a share of the config's."""
        self.rate = share * self.config.head_dropout
        self.embeddings.rate = trunk_share * self.config.dropout
        trunk = set(self.blocks.each())
        for block in self.modules():
            if isinstance(block, Block):
                own = trunk_share if block in trunk else share
                block.rate = own * self.config.dropout
                block.attention_rate = own * self.config.attention_dropout

    def apply_head(self, name: str, states: Tensor) -> Tensor:
        if name in VECTOR_HEADS:
            return states
        head = self.head(name)
        with in_fp32(states.device.type) if head.in_fp32 else nullcontext():
            return head(states, self)

    def _read(self, name: str, targets: HeadTargets, states: Tensor) -> Tensor:
        rows = self.apply_head(name, states.index_select(0, self.tensor(targets.rows)))
        counts = targets.counts
        if not self.declared[name].per_sequence or (counts == 1).all():
            return rows
        owners = self.tensor(np.arange(len(counts)).repeat(counts))
        sums = rows.new_zeros(len(counts), rows.shape[1]).index_add(0, owners, rows)
        return sums / self.tensor(counts)[:, None]

    def tensor(self, array: NDArray) -> Tensor:
        return on_device(array, self.device)
