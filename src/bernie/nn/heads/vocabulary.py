"""The masked-LM head, whose last layer is the word embedding."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from bernie.checkpoint.config import ModelSpec
from bernie.data.batch import Head
from bernie.nn.encoder import ACTIVATIONS, layer_norm
from bernie.nn.heads.base import HeadLayer

if TYPE_CHECKING:
    from bernie.nn.network import Network


class VocabularyHead(HeadLayer):
    in_fp32 = False

    def __init__(self, spec: ModelSpec, head: Head, vocabulary_entries: int) -> None:
        super().__init__(spec, head, vocabulary_entries)
        config = spec.encoder
        self.entries = vocabulary_entries
        self.activation = ACTIVATIONS[config.mlm_activation or config.activation]
        self.dense = nn.Linear(spec.width, config.table_width, bias="head" not in config.no_bias)
        self.norm = layer_norm(config, config.table_width)
        has_bias = "vocabulary" not in config.no_bias
        self.bias = nn.Parameter(torch.empty(config.vocab_size)) if has_bias else None
        self.untied: nn.Module | None = None  # a faster copy of the last layer, for prediction
        # In training: the only entries to compute, and what to add to their logits.
        self.sample: tuple[Tensor, Tensor] | None = None

    def tied(self, network: "Network") -> tuple[Tensor, Tensor | None]:
        """The last layer's weight and bias. Spare embedding rows are never predicted."""
        table = network.embeddings.word.weight
        if self.sample:
            entries, bias = self.sample
            bias = bias if self.bias is None else bias + self.bias.index_select(0, entries)
            return table.index_select(0, entries), bias
        if self.entries < len(table):
            return table[: self.entries], None if self.bias is None else self.bias[: self.entries]
        return table, self.bias

    def forward(self, states: Tensor, network: "Network") -> Tensor:
        x = self.norm(self.activation(self.dense(states)).float())
        return self.untied(x) if self.untied else functional.linear(x, *self.tied(network))
