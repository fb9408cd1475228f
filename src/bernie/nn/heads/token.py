"""A linear layer on each position that is read."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from bernie.checkpoint.config import ModelSpec
from bernie.data.batch import Head
from bernie.nn.dropout import dropout
from bernie.nn.heads.base import HeadLayer

if TYPE_CHECKING:
    from bernie.nn.network import Network


class TokenHead(HeadLayer):
    def __init__(self, spec: ModelSpec, head: Head, vocabulary_entries: int) -> None:
        super().__init__(spec, head, vocabulary_entries)
        self.weight = nn.Parameter(torch.empty(head.size, spec.width))
        self.bias = nn.Parameter(torch.empty(head.size))
        self.pools = spec.encoder.pooler_on_tokens

    def forward(self, states: Tensor, network: "Network") -> Tensor:
        states = dropout(
            network.pool(states) if self.pools else states, network.rate, self.training
        )
        return functional.linear(states, self.weight, self.bias)
