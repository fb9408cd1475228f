"""The one encoder. Every tensor is [tokens, width]: sequences lie end to end."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from bernie.checkpoint.config import EncoderConfig
from bernie.model.attention import Layout
from bernie.model.dropout import dropout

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
        self.position = _table(config.positions, config.width)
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
        x = self.word(ids) + functional.embedding(type_ids, segments) + self.position(positions)
        if self.task is not None:
            x = x + self.task(task_ids)
        return dropout(self.norm(x), self.rate, self.training)


class Block(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        width = config.width
        self.config = config
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.attention_out = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, config.norm_eps)
        self.up = nn.Linear(width, config.ffn_width)
        self.down = nn.Linear(config.ffn_width, width)
        self.ffn_norm = nn.LayerNorm(width, config.norm_eps)

    def forward(self, x: Tensor, layout: Layout, kept: Tensor | None = None) -> Tensor:
        """With `kept`, only those tokens are computed; they still attend to all the others."""
        config = self.config
        source = queries = _autocast_once(x)
        if kept is not None:
            x, queries = x.index_select(0, kept), source.index_select(0, kept)
        rate = config.attention_dropout if self.training else 0.0
        mixed = layout.attend(self.query(queries), self.key(source), self.value(source), rate)
        x = self.attention_norm(
            x + dropout(self.attention_out(mixed), config.dropout, self.training)
        )
        fed = self.down(ACTIVATIONS[config.activation](self.up(x)))
        return self.ffn_norm(x + dropout(fed, config.dropout, self.training))


def _autocast_once(x: Tensor) -> Tensor:
    """Autocast would cast, and keep for the backward pass, one copy per projection."""
    device = x.device.type
    return x.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else x


class Stack(nn.ModuleList):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__(Block(config) for _ in range(config.layers))

    def forward(self, x: Tensor, layout: Layout, kept: Tensor, kept_layout: Layout) -> Tensor:
        """The final states of the `kept` tokens."""
        *lower, last = self
        for block in lower:
            x = block(x, layout)
        return last(x, kept_layout, kept)
