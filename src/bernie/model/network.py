"""The encoder under its heads: a packed batch in, each head's output rows out."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from bernie.checkpoint.config import EncoderConfig, ModelSpec
from bernie.data.batch import VECTOR_HEADS, Batch, Head, Reads
from bernie.model.attention import layout
from bernie.model.dropout import dropout
from bernie.model.encoder import ACTIVATIONS, Embeddings, Stack


class VocabularyHead(nn.Module):
    def __init__(self, config: EncoderConfig, entries: int) -> None:
        super().__init__()
        self.entries = entries
        self.activation = ACTIVATIONS[config.activation]
        self.dense = nn.Linear(config.width, config.width)
        self.norm = nn.LayerNorm(config.width, config.norm_eps)
        self.bias = nn.Parameter(torch.empty(config.vocab_size))

    def forward(self, x: Tensor, table: Tensor) -> Tensor:
        bias: Tensor = self.bias
        if self.entries < len(table):  # spare embedding rows are never predicted
            table, bias = table[: self.entries], bias[: self.entries]
        return functional.linear(self.norm(self.activation(self.dense(x)).float()), table, bias)


class Network(nn.Module):
    def __init__(self, spec: ModelSpec, vocabulary_entries: int) -> None:
        super().__init__()
        config = self.config = spec.encoder
        self.declared = spec.heads | VECTOR_HEADS
        self.embeddings = Embeddings(config)
        self.blocks = Stack(config)
        if config.pooler:
            self.pooler = nn.Linear(config.width, config.width)
        self.heads = nn.ModuleDict(
            {
                name: VocabularyHead(config, vocabulary_entries)
                if head.kind == "vocabulary"
                else nn.Linear(config.width, head.size)
                for name, head in spec.heads.items()
            }
        )

    @property
    def device(self) -> torch.device:
        return self.embeddings.word.weight.device

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """[rows, size] for each head that the batch reads."""
        x = self.embeddings(
            *map(self._tensor, (batch.ids, batch.positions, batch.type_ids, batch.task_ids)),
            self._tensor(batch.roles) if batch.roles.any() else None,
        )
        heads = self.config.attention_heads
        states = self.blocks(
            x,
            layout(batch.lengths, batch.lengths, heads, self.device),
            self._tensor(batch.kept),
            layout(batch.kept_counts, batch.lengths, heads, self.device),
        )
        return {
            name: self._read(name, self.declared[name], reads, states)
            for name, reads in batch.reads.items()
        }

    def _read(self, name: str, head: Head, reads: Reads, states: Tensor) -> Tensor:
        x = states.index_select(0, self._tensor(reads.rows))
        if head.kind == "vocabulary":
            return self.heads[name](x, self.embeddings.word.weight)
        if head.kind == "mean":
            owners = self._tensor(np.repeat(np.arange(len(reads.counts)), reads.counts))
            sums = x.new_zeros(len(reads.counts), x.shape[1]).index_add(0, owners, x)
            x = sums / self._tensor(reads.counts)[:, None]
        if name in VECTOR_HEADS:
            return x
        # These layers are small, and half precision would show in the scores.
        with torch.autocast(self.device.type, enabled=False):
            if head.kind == "pooled":
                x = ACTIVATIONS[str(self.config.pooler)](self.pooler(x))
            return self.heads[name](dropout(x, self.config.dropout, self.training))

    def _tensor(self, array: NDArray) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)
