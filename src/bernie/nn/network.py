"""The encoder under its heads: a packed batch in, each head's output rows out."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from bernie.checkpoint.config import ModelSpec, Side
from bernie.data.batch import VECTOR_HEADS, Batch, Ints
from bernie.nn.embeddings import Embeddings
from bernie.nn.encoder import ACTIVATIONS, Block, Stack, layer_norm
from bernie.nn.hardware import in_fp32, on_device
from bernie.nn.heads import HEADS, HeadLayer
from bernie.nn.relative import DistanceBias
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
        if config.distance_buckets and not config.pruned:
            self.distance_bias = DistanceBias(config.distance_buckets, config.attention_heads)
            for block in self.blocks.each():
                block.borrow(self.distance_bias)
        self.add_upper_layers()
        if config.pooler:
            self.pooler = nn.Linear(spec.width, spec.width, bias="head" not in config.no_bias)
            self.pooler_norm = layer_norm(config, spec.width) if config.pooler_norm else None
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
        """Resume states rely on their place among the parameters."""
        config = self.config
        self.final_norm = layer_norm(config, config.width) if config.final_norm else None

    def upper_stages(self, side: Side) -> list[Stage]:
        """What follows `blocks`."""
        return [self.final_norm] if self.final_norm else []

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
        if any(map(self.reads_mean, batch.targets)):
            batch = _with_every_output(batch)
        for name in batch.targets:
            if (side := self.side_of(name)) not in states:
                states[side] = self.output_states(side, batch, trunk)
            outputs[name] = self._read(name, batch, states[side])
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
        self.embeddings.rate = trunk_share * self.embeddings.full_rate
        trunk = set(self.blocks.each())
        for block in self.modules():
            if isinstance(block, Block):
                own = trunk_share if block in trunk else share
                block.rate = own * self.config.dropout
                block.attention_rate = own * self.config.attention_dropout

    def pool(self, states: Tensor) -> Tensor:
        states = ACTIVATIONS[str(self.config.pooler)](self.pooler(states))
        return self.pooler_norm(states) if self.pooler_norm else states

    def reads_mean(self, head: str) -> bool:
        """Is it given the mean of the sequence's tokens, in place of the first?"""
        return self.config.pooler_input == "mean" and self.declared[head].kind == "pooled"

    def apply_head(self, name: str, states: Tensor) -> Tensor:
        if name in VECTOR_HEADS:
            return states
        head = self.head(name)
        with in_fp32(states.device.type) if head.in_fp32 else nullcontext():
            return head(states, self)

    def _read(self, name: str, batch: Batch, states: Tensor) -> Tensor:
        index, counts = batch.targets[name].rows, batch.targets[name].counts
        if self.reads_mean(name):
            states = self._means(states, batch.lengths)
            index = batch.lengths.cumsum().searchsorted(index, "right")
        rows = self.apply_head(name, states.index_select(0, self.tensor(index)))
        if not self.declared[name].per_sequence or (counts == 1).all():
            return rows
        return self._means(rows, counts)

    def _means(self, rows: Tensor, counts: Ints) -> Tensor:
        """Of runs of so many rows."""
        owners = self.tensor(np.arange(len(counts)).repeat(counts))
        sums = rows.new_zeros(len(counts), rows.shape[1]).index_add(0, owners, rows)
        return sums / self.tensor(counts)[:, None]

    def tensor(self, array: NDArray) -> Tensor:
        return on_device(array, self.device)


def _with_every_output(batch: Batch) -> Batch:
    """The last block then computes all tokens, and not only those that a head reads."""
    targets = {
        name: replace(own, rows=batch.output_rows[own.rows]) for name, own in batch.targets.items()
    }
    every = np.arange(len(batch.ids))
    return replace(batch, output_rows=every, output_counts=batch.lengths, targets=targets)
