"""The same network on rectangular inputs with no data-dependent steps, as exporters need."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from bernie.data.template import Template
from bernie.nn.attention import HIDDEN_SCORE, Layout
from bernie.nn.encoder import Block
from bernie.nn.network import Network
from bernie.nn.relative import Relative
from bernie.nn.rotary import Rotated
from bernie.nn.walk import Route, walk
from bernie.tasks.vectors import EmbeddingSpec

Reads = Literal["first token", "second text", "all tokens"]


@dataclass
class Rows:
    """Attention within rows, where a row may hold several sequences."""

    heads: int
    bias: Tensor  # [rows, 1, queries, keys]
    places: Tensor  # [rows or 1, queries]: where each query stands in its row

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, rate: float, relative: Relative | None
    ) -> Tensor:
        q, k, v = (x.unflatten(-1, (self.heads, -1)).transpose(1, 2) for x in (query, key, value))
        bias, keys = self.bias, key.shape[1]
        if relative:
            columns = self.places[:, None, :, None] - torch.arange(keys) + (keys - 1)
            q, by_position = relative(q, relative.table(1 - keys, keys - 1), columns)
            bias = bias + by_position
        # Spelled out, since runtimes find and fuse this pattern.
        weights = (q @ k.mT * q.shape[-1] ** -0.5 + bias).softmax(-1)
        return (weights @ v).transpose(1, 2).flatten(2)


class PackedGraph(nn.Module):
    """Inputs are [rows, length]. Tokens attend to those of the same owner.

    The output is [rows, kept, size]: the head at each of a row's `kept` places.
    """

    def __init__(self, network: Network, head: str) -> None:
        super().__init__()
        self.network, self.head = network, head

    def forward(
        self, ids: Tensor, type_ids: Tensor, positions: Tensor, owners: Tensor, kept: Tensor
    ) -> Tensor:
        network = self.network
        x = network.embeddings(ids, positions, type_ids, torch.zeros(1, 1, dtype=torch.long), None)
        if not network.reads_mean(self.head):
            x = walk(network.stages(), x, _RowRoute(positions, owners, kept))
        else:
            x = walk(network.stages(), x, _RowRoute(positions, owners, None))
            # Not as a matrix product, for which int8 would round the states first.
            x = _masked_mean(x[:, None], owners.gather(1, kept)[:, :, None] == owners[:, None])
        return network.apply_head(self.head, x)


class _RowRoute(Route):
    """The last block computes the `kept` places, or all."""

    def __init__(self, positions: Tensor, owners: Tensor, kept: Tensor | None) -> None:
        self.positions, self.owners, self.kept = positions, owners, kept
        self.layout_of = cache(self._make)  # alike blocks share one

    def layout(self, layer: int, block: Block, last: bool) -> Layout:
        shape = block.heads, block.config.head_width
        return self.layout_of(*shape, block.radius, block.rotary_base, last)

    def _make(
        self, heads: int, head_width: int, radius: int | None, base: float | None, last: bool
    ) -> Layout:
        owners, positions = self.owners, self.positions
        places = everywhere = torch.arange(owners.shape[1])[None]
        if last and self.kept is not None:
            places = self.kept
            owners, positions = owners.gather(1, places), positions.gather(1, places)
        hidden = owners[:, None, :, None] != self.owners[:, None, None]
        if radius is not None:
            hidden = hidden | ((places[:, None, :, None] - everywhere).abs() > radius)
        rows = Rows(heads, hidden.float() * HIDDEN_SCORE, places)
        return Rotated.of(rows, positions, self.positions, base, head_width) if base else rows

    def split(self, layer: int, x: Tensor, last: bool) -> tuple[Tensor, Tensor | None]:
        if not last or self.kept is None:
            return x, None
        # Whole vectors: `gather` would be exported as a copy of each number.
        starts = torch.arange(x.shape[0])[:, None] * x.shape[1]
        return functional.embedding(starts + self.kept, x.flatten(0, 1)), x


class PaddedGraph(nn.Module):
    """transformers' signature: one right-padded sequence in each row.

    For a head with one result a sequence, `reads` says which tokens it takes the mean of.
    """

    def __init__(
        self, network: Network, head: str, reads: Reads | None, template: Template
    ) -> None:
        super().__init__()
        self.packed, self.reads, self.template = PackedGraph(network, head), reads, template

    def forward(self, input_ids: Tensor, token_type_ids: Tensor, attention_mask: Tensor) -> Tensor:
        places = torch.arange(input_ids.shape[1])[None].expand_as(input_ids)
        kept = places[:, :1] if self.reads == "first token" else places
        rows = self.packed(input_ids, token_type_ids, places, attention_mask, kept)
        if self.reads == "second text":  # found by its separators, as a model may have no types
            is_separator = (input_ids == self.template.sep).long()
            earlier = is_separator.cumsum(1) - is_separator
            return _masked_mean(rows, attention_mask * (earlier >= self.template.separators))
        if self.reads == "all tokens":
            return _masked_mean(rows, attention_mask)
        return rows[:, 0] if self.reads else rows


def _masked_mean(rows: Tensor, mask: Tensor) -> Tensor:
    shares = mask[..., None].float()
    return (rows * shares).sum(-2) / shares.sum(-2).clamp(min=1)


class EmbeddingGraph(nn.Module):
    """The last states, and the vector that `tasks.vectors` makes of them."""

    def __init__(self, states: PaddedGraph, how: EmbeddingSpec, first_pooled: int) -> None:
        super().__init__()
        self.states, self.how, self.first = states, how, first_pooled

    def forward(
        self, input_ids: Tensor, token_type_ids: Tensor, attention_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        states = self.states(input_ids, token_type_ids, attention_mask)
        places = torch.arange(input_ids.shape[1])[None]
        first = (attention_mask.sum(1, keepdim=True) - 1).clamp(max=self.first)
        mask = attention_mask * (places == first if self.how.pooling == "cls" else places >= first)
        if self.how.pooling == "max":
            vectors = states.masked_fill(mask[..., None] == 0, -torch.inf).amax(1)
        else:
            vectors = _masked_mean(states, mask)
        return states, self.how.after_pooling(vectors, torch.tensor, torch.tanh)
