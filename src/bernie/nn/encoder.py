"""The one encoder. Every tensor is [tokens, width]: sequences lie end to end."""

from collections.abc import Callable
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from bernie.checkpoint.config import EncoderConfig
from bernie.nn.attention import Layout
from bernie.nn.dropout import dropout
from bernie.nn.relative import RelativePositions

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "quick_gelu": lambda x: x * torch.sigmoid(1.702 * x),
    "relu": functional.relu,
    "relu2": lambda x: functional.relu(x).square(),
    "relu6": functional.relu6,
    "leaky_relu": functional.leaky_relu,
    "silu": functional.silu,
    "mish": functional.mish,
    "hardswish": functional.hardswish,
    "sigmoid": torch.sigmoid,
    "linear": lambda x: x,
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
        self.segment = _table(config.types, config.width) if config.types else None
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
        x = self.word(ids)
        if (by_type := self._by_type(type_ids, roles)) is not None:
            x = x + by_type
        if self.position is not None:
            x = x + self.position(positions)
        if self.task is not None:
            x = x + self.task(task_ids)
        return dropout(self.norm(x), self.rate, self.training)

    def _by_type(self, type_ids: Tensor, roles: Tensor | None) -> Tensor | None:
        """A model with one token type, or none, does not tell the texts of a pair apart."""
        segments = None if self.segment is None else self.segment.weight
        if roles is None or self.role is None:
            if segments is None or len(segments) == 1:
                return segments
            return functional.embedding(type_ids, segments)
        segments = torch.zeros_like(self.role.weight[:1]) if segments is None else segments
        rows = torch.where(roles, type_ids + len(segments), type_ids.clamp(max=len(segments) - 1))
        return functional.embedding(rows, torch.cat([segments, self.role.weight]))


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

    def forward(self, x: Tensor, layout: Layout, context: Tensor | None = None) -> Tensor:
        """The tokens of `x` attend to those of `context`, or to each other."""
        queries = self._branch(self.attention_norm, x)
        source = queries if context is None else self._branch(self.attention_norm, context)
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

    def each(self) -> list[Block]:
        return cast(list[Block], list(self))
