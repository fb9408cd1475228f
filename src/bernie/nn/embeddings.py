"""A token's first vector: the sum of its word's, its position's, its type's and its task's."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from bernie.checkpoint.config import EncoderConfig
from bernie.nn.dropout import dropout
from bernie.nn.encoder import layer_norm


def _table(rows: int, width: int) -> nn.Embedding:
    # Given a weight, nn.Embedding skips its own random start, which is slow on the meta device.
    return nn.Embedding.from_pretrained(torch.empty(rows, width), freeze=False)


class Embeddings(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        width, positions = config.table_width, config.position_offset + config.positions
        own_rate = config.embedding_dropout
        self.rate = self.full_rate = config.dropout if own_rate is None else own_rate
        self.offset = config.position_offset
        self.word = _table(config.vocab_size, width)
        self.position = _table(positions, width) if config.absolute else None
        self.segment = _table(config.types, width) if config.types else None
        self.task = _table(config.tasks, width) if config.tasks else None
        self.role = _table(config.roles, width) if config.roles else None
        self.norm = layer_norm(config, width)
        self.project = nn.Linear(width, config.width) if width != config.width else None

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
            x = x + self.position(positions + self.offset if self.offset else positions)
        if self.task is not None:
            x = x + self.task(task_ids)
        x = dropout(self.norm(x), self.rate, self.training)
        return x if self.project is None else self.project(x).float()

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
