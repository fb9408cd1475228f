"""The encoder's own states, for an embedder. It has no weights."""

from typing import TYPE_CHECKING

from torch import Tensor

from bernie.nn.heads.base import HeadLayer

if TYPE_CHECKING:
    from bernie.nn.network import Network


class VectorHead(HeadLayer):
    def forward(self, states: Tensor, network: "Network") -> Tensor:
        return states
