"""The one encoder. Every tensor is [tokens, width]: sequences lie end to end."""

from collections.abc import Callable
from functools import cache, partial
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from bernie.checkpoint.config import EncoderConfig, TowersConfig
from bernie.data.batch import Batch, Ints
from bernie.model.attention import Layout, Ragged, layout
from bernie.model.dropout import dropout
from bernie.model.hardware import on_device
from bernie.model.relative import RelativePositions

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "relu": functional.relu,
    "tanh": torch.tanh,
}


def _table(rows: int, width: int) -> nn.Embedding:
    # Given a weight, nn.Embedding skips its own random start, which is slow on the meta device.
    return nn.Embedding.from_pretrained(torch.empty(rows, width), freeze=False)


class Embeddings(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.rate = config.dropout
        self.word = _table(config.vocab_size, config.width)
        self.position = _table(config.positions, config.width) if config.absolute else None
        self.segment = _table(config.types, config.width)
        self.task = _table(config.tasks, config.width) if config.tasks else None
        self.role = _table(config.roles, config.width) if config.roles else None
        self.norm = nn.LayerNorm(config.width, config.norm_eps)

    def forward(
        self,
        ids: Tensor,
        positions: Tensor,
        type_ids: Tensor,
        task_ids: Tensor,
        roles: Tensor | None,
    ) -> Tensor:
        """Where `roles` is set, the role embedding takes the segment embedding's place."""
        segments: Tensor = self.segment.weight
        if roles is not None and self.role is not None:
            type_ids = type_ids + roles * len(segments)
            segments = torch.cat([segments, self.role.weight])
        x = self.word(ids) + functional.embedding(type_ids, segments)
        if self.position is not None:
            x = x + self.position(positions)
        if self.task is not None:
            x = x + self.task(task_ids)
        return dropout(self.norm(x), self.rate, self.training)


class Block(nn.Module):
    def __init__(self, config: EncoderConfig, heads: int, ffn_width: int) -> None:
        super().__init__()
        width, inner = config.width, heads * config.head_width
        self.config, self.heads = config, heads
        self.rate, self.attention_rate = config.dropout, config.attention_dropout
        self.query = nn.Linear(width, inner)
        self.key = nn.Linear(width, inner)
        self.value = nn.Linear(width, inner)
        self.relative = RelativePositions(width, heads) if config.relative else None
        self.attention_out = nn.Linear(inner, width)
        self.attention_norm = nn.LayerNorm(width, config.norm_eps)
        self.up = nn.Linear(width, ffn_width)
        self.down = nn.Linear(ffn_width, width)
        self.ffn_norm = nn.LayerNorm(width, config.norm_eps)

    def forward(
        self, x: Tensor, layout: Layout, kept: Tensor | None = None, context: Tensor | None = None
    ) -> Tensor:
        """With `kept`, only those tokens are computed. They attend to `context`, or to x."""
        queries = self._branch(self.attention_norm, x)
        source = queries if context is None else self._branch(self.attention_norm, context)
        if kept is not None:
            x, queries = x.index_select(0, kept), queries.index_select(0, kept)
        projected = self.query(queries), self.key(source), self.value(source)
        mixed = layout.attend(*projected, self.attention_rate * self.training, self.relative)
        x = self._merge(self.attention_norm, x, self.attention_out(mixed))
        inner = ACTIVATIONS[self.config.activation](self.up(self._branch(self.ffn_norm, x)))
        return self._merge(self.ffn_norm, x, self.down(inner))

    def keys_values(self, context: Tensor) -> tuple[Tensor, Tensor]:
        source = self._branch(self.attention_norm, context)
        return self.key(source), self.value(source)

    def _branch(self, norm: nn.Module, x: Tensor) -> Tensor:
        return _autocast_once(norm(x) if self.config.pre_norm else x)

    def _merge(self, norm: nn.Module, x: Tensor, branch: Tensor) -> Tensor:
        x = x + dropout(branch, self.rate, self.training)
        return x if self.config.pre_norm else norm(x)


def _autocast_once(x: Tensor) -> Tensor:
    """Autocast would cast, and keep for the backward pass, one copy per projection."""
    device = x.device.type
    return x.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else x


class Stack(nn.ModuleList):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__(Block(config, *shape) for shape in config.shapes)
        self.config = config
        # A faster way to the same states in training, which may decline a batch.
        self.replay: Callable[[Tensor, Ints], Tensor | None] | None = None

    def each(self) -> list[Block]:
        return cast(list[Block], list(self))

    def forward(self, x: Tensor, batch: Batch, *, only_kept: bool) -> Tensor:
        """The final states, with both directions in view: of all tokens, or of the kept ones."""
        kept = on_device(batch.kept, x.device) if only_kept else None
        replay = self.replay if self.training and torch.is_grad_enabled() else None
        if replay and (states := replay(x, batch.lengths)) is not None:
            return states if kept is None else states.index_select(0, kept)
        laid_out = cache(partial(self.layout, batch, x.device))
        *lower, last = self.each()
        for block in lower:
            x = block(x, laid_out(block.heads, False))
        return last(x, laid_out(last.heads, only_kept), kept)

    def layout(self, batch: Batch, device: torch.device, heads: int, only_kept: bool) -> Layout:
        queries = batch.kept_counts if only_kept else batch.lengths
        if Ragged.suits(self.config, device):
            return Ragged.of(queries, batch.lengths, self.config.head_width, device)
        places = batch.positions[batch.kept] if only_kept else batch.positions
        return layout(
            queries, batch.lengths, heads, device, places if self.config.relative else None
        )


class Tower(nn.Module):
    """ERNIE 3.0's task-specific layers, on top of the trunk."""

    def __init__(self, trunk: EncoderConfig, config: TowersConfig) -> None:
        super().__init__()
        self.bridged = config.bridge
        if config.bridge:
            self.bridge_norm = nn.LayerNorm(trunk.width, trunk.norm_eps)
            self.bridge = nn.Linear(trunk.width, config.width, bias=False)
        self.blocks = Stack(config.stack(trunk))
        self.final_norm = nn.LayerNorm(config.width, trunk.norm_eps) if trunk.pre_norm else None

    def enter(self, x: Tensor) -> Tensor:
        return self.bridge(self.bridge_norm(x)).float() if self.bridged else x

    def leave(self, x: Tensor) -> Tensor:
        return self.final_norm(x) if self.final_norm else x
