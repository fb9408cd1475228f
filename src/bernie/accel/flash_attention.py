"""FlashAttention on a GPU, which reads packed tokens as they lie and so needs no padding."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bernie.checkpoint.config import EncoderConfig
from bernie.data.batch import Ints
from bernie.nn.hardware import Hardware, on_device
from bernie.nn.network import Network
from bernie.nn.relative import Relative


def suits(config: EncoderConfig, hardware: Hardware) -> bool:
    """It takes no attention bias and no fp32, and is not set up for rotary or local attention."""
    return (
        hardware.device.type == "cuda"
        and hardware.precision != "fp32"
        and not (config.relative or config.distance_buckets)
        and not (config.rotary_base or config.local_layers)
        and config.head_width in range(8, 129, 8)
        and torch.backends.cuda.is_flash_attention_available()
        and torch.cuda.get_device_capability(hardware.device)[0] >= 8
    )


def use_flash_attention(network: Network, hardware: Hardware) -> None:
    def layout(config: EncoderConfig, queries: Ints, keys: Ints) -> Ragged | None:
        if not suits(config, hardware):
            return None
        return Ragged.of(queries, keys, config.head_width, hardware.device)

    if hardware.device.type == "cuda":
        network.fast_layout = layout


@dataclass
class Ragged:
    query_ends: Tensor  # int32, after a leading zero
    key_ends: Tensor
    most_queries: int
    most_keys: int
    head_width: int

    @classmethod
    def of(cls, queries: Ints, keys: Ints, head_width: int, device: torch.device) -> "Ragged":
        ends = on_device(np.pad([queries, keys], [(0, 0), (1, 0)]).cumsum(1, np.int32), device)
        return cls(ends[0], ends[1], int(queries.max()), int(keys.max()), head_width)

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, rate: float, relative: Relative | None
    ) -> Tensor:
        q, k, v = (x.unflatten(1, (-1, self.head_width)) for x in (query, key, value))
        bounds = self.query_ends, self.key_ends, self.most_queries, self.most_keys
        # torch.nn.attention.varlen wraps this operator, but leaves out its dropout.
        mixed, *_ = torch.ops.aten._flash_attention_forward(q, k, v, *bounds, rate, False, False)
        return mixed.flatten(1)
