"""The encoder under its heads: a packed batch in, each head's output rows out."""

from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from bernie.checkpoint.config import ModelSpec, Side, TowersConfig
from bernie.data.batch import VECTOR_HEADS, Batch, Head, Ints, Reads
from bernie.model.dropout import dropout
from bernie.model.encoder import ACTIVATIONS, Block, Embeddings, Stack, Tower
from bernie.model.hardware import in_fp32, on_device
from bernie.model.recurrence import generation_states


class VocabularyHead(nn.Module):
    def __init__(self, spec: ModelSpec, entries: int) -> None:
        super().__init__()
        config = spec.encoder
        self.entries = entries
        self.activation = ACTIVATIONS[config.activation]
        self.dense = nn.Linear(spec.width, config.width)
        self.norm = nn.LayerNorm(config.width, config.norm_eps)
        self.bias = nn.Parameter(torch.empty(config.vocab_size))
        self.untied: nn.Module | None = None  # a faster copy of the last layer, for prediction

    def tied(self, table: Tensor) -> tuple[Tensor, Tensor]:
        if self.entries < len(table):  # spare embedding rows are never predicted
            return table[: self.entries], self.bias[: self.entries]
        return table, self.bias

    def forward(self, x: Tensor, table: Tensor) -> Tensor:
        x = self.norm(self.activation(self.dense(x)).float())
        return self.untied(x) if self.untied else functional.linear(x, *self.tied(table))


class Network(nn.Module):
    def __init__(self, spec: ModelSpec, vocabulary_entries: int) -> None:
        super().__init__()
        config = self.config = spec.encoder
        self.spec = spec
        self.declared = spec.heads | VECTOR_HEADS
        self.rate = config.dropout
        self.embeddings = Embeddings(config)
        self.blocks = Stack(config)
        towers = spec.towers
        self.towers = nn.ModuleDict(
            {side: Tower(config, towers) for side in towers.sides} if towers else {}
        )
        if config.pooler:
            self.pooler = nn.Linear(spec.width, spec.width)
        self.heads = nn.ModuleDict(
            {
                name: VocabularyHead(spec, vocabulary_entries)
                if head.kind in ("vocabulary", "next")
                else nn.Linear(spec.width, head.size)
                for name, head in spec.heads.items()
            }
        )

    @property
    def device(self) -> torch.device:
        return self.embeddings.word.weight.device

    @property
    def towers_config(self) -> TowersConfig:
        assert self.spec.towers is not None
        return self.spec.towers

    def tower(self, side: Side) -> Tower:
        return cast(Tower, self.towers[side])

    def path(self, side: Side) -> list[tuple[Block, Tower | None]]:
        """Every block on a side. The tower comes with its first, whose input crosses its bridge."""
        path: list[tuple[Block, Tower | None]] = [(block, None) for block in self.blocks.each()]
        if self.towers:
            tower = self.tower(side)
            path += [(block, None if n else tower) for n, block in enumerate(tower.blocks.each())]
        return path

    def forward(self, batch: Batch, trunk: Tensor | None = None) -> dict[str, Tensor]:
        """[rows, size] for each head that the batch reads. `trunk` spares running the trunk."""
        states: dict[bool, Tensor] = {}
        outputs = {}
        for name, reads in batch.reads.items():
            head = self.declared[name]
            causal = head.kind == "next"
            if causal not in states:
                states[causal] = (
                    generation_states(self, batch) if causal else self._understand(batch, trunk)
                )
            outputs[name] = self._read(name, head, reads, states[causal])
        return outputs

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

    def trunk(self, batch: Batch) -> Tensor:
        """A plain encoder ends here, so it computes only the kept tokens."""
        return self.blocks(self.embed(batch), batch, only_kept=not self.towers)

    def _understand(self, batch: Batch, trunk: Tensor | None) -> Tensor:
        x = self.trunk(batch) if trunk is None else trunk
        if not self.towers:
            return x
        tower = self.tower("understanding")
        return tower.leave(tower.blocks(tower.enter(x), batch, only_kept=True))

    def scale_dropout(self, share: float, trunk_share: float) -> None:
        """Set each rate to a share of the config's."""
        self.rate, self.embeddings.rate = (
            share * self.config.dropout,
            trunk_share * self.config.dropout,
        )
        for part, own in [(self.blocks, trunk_share), (self.towers, share)]:
            for block in part.modules():
                if isinstance(block, Block):
                    block.rate = own * self.config.dropout
                    block.attention_rate = own * self.config.attention_dropout

    def _read(self, name: str, head: Head, reads: Reads, states: Tensor) -> Tensor:
        x = states.index_select(0, self.tensor(reads.rows))
        if head.kind in ("vocabulary", "next"):
            return self.heads[name](x, self.embeddings.word.weight)
        if head.kind == "mean":
            owners = self.tensor(np.repeat(np.arange(len(reads.counts)), reads.counts))
            sums = x.new_zeros(len(reads.counts), x.shape[1]).index_add(0, owners, x)
            x = sums / self.tensor(reads.counts)[:, None]
        if name in VECTOR_HEADS:
            return x
        # These layers are small, and half precision would show in the scores.
        with in_fp32(x.device.type):
            return self.classify(name, x)

    def classify(self, name: str, x: Tensor) -> Tensor:
        if self.declared[name].kind == "pooled":
            x = ACTIVATIONS[str(self.config.pooler)](self.pooler(x))
        return self.heads[name](dropout(x, self.rate, self.training))

    def tensor(self, array: NDArray) -> Tensor:
        return on_device(array, self.device)
