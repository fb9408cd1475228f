"""BERT's classifier: the pooler on a sequence's first token, and then a linear layer."""

from typing import TYPE_CHECKING

from torch import Tensor

from bernie.nn.encoder import ACTIVATIONS
from bernie.nn.heads.token import TokenHead

if TYPE_CHECKING:
    from bernie.nn.network import Network


class PooledHead(TokenHead):
    def forward(self, states: Tensor, network: "Network") -> Tensor:
        activation = ACTIVATIONS[str(network.config.pooler)]
        return super().forward(activation(network.pooler(states)), network)
