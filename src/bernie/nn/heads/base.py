"""What every output layer provides."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from torch import Tensor, nn

from bernie.checkpoint.config import ModelSpec, Side
from bernie.data.batch import Head

if TYPE_CHECKING:
    from bernie.nn.network import Network


class HeadLayer(nn.Module, ABC):
    """It is built without values. In a new one, a parameter whose name ends in `bias` starts at 0,
    one that ends in `norm.weight` at 1, and any other as small noise."""

    side: ClassVar[Side] = "understanding"  # which tower's states it reads, where there are two
    in_fp32: ClassVar[bool] = True  # in a small layer, half precision gains nothing and shows

    def __init__(self, spec: ModelSpec, head: Head, vocabulary_entries: int) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, states: Tensor, network: "Network") -> Tensor:
        """[..., width] to [..., outputs], each position by itself.

        `network` has what heads share: the word embedding, the pooler and the dropout rate.
        """
