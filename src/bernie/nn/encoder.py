"""The one encoder's blocks. Every tensor is [tokens, width]: sequences lie end to end."""

from collections.abc import Callable
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from bernie.checkpoint.config import EncoderConfig
from bernie.nn.attention import Layout
from bernie.nn.dropout import dropout
from bernie.nn.relative import DistanceBias, Relative, RelativePositions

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


def layer_norm(config: EncoderConfig, width: int) -> nn.LayerNorm:
    return nn.LayerNorm(width, config.norm_eps, bias="norm" not in config.no_bias)


class Block(nn.Module):
    def __init__(self, config: EncoderConfig, layer: int) -> None:
        super().__init__()
        heads, ffn_width = config.shapes[layer]
        width, inner = config.width, heads * config.head_width
        self.config, self.heads = config, heads
        self.rate, self.attention_rate = config.dropout, config.attention_dropout
        # A `Route` reads these two, and builds them into the block's attention layout.
        local = layer in config.local_layers
        self.radius = config.local_radius if local else None
        self.rotary_base = config.local_rotary_base if local else config.rotary_base

        linear = partial(nn.Linear, bias="attention" not in config.no_bias)
        self.query = linear(width, inner)
        self.key = linear(width, inner)
        self.value = linear(width, inner)
        self.relative: Relative | None = None
        if config.relative:
            self.relative = RelativePositions(width, heads)
        elif config.distance_buckets and config.pruned:  # each layer has kept other heads
            self.relative = DistanceBias(config.distance_buckets, heads)
        self.attention_out = linear(inner, width)
        has_norm = layer or config.first_norm
        self.attention_norm = layer_norm(config, width) if has_norm else nn.Identity()

        linear = partial(nn.Linear, bias="ffn" not in config.no_bias)
        self.up = linear(width, ffn_width)
        self.gate = linear(width, ffn_width) if config.gated else None
        self.down = linear(ffn_width, width)
        self.ffn_norm = layer_norm(config, width)

    def borrow(self, relative: Relative) -> None:
        """Use a module that the network owns. As a child, it would be saved once for each block."""
        object.__setattr__(self, "relative", relative)

    def forward(self, x: Tensor, layout: Layout, context: Tensor | None = None) -> Tensor:
        """The tokens of `x` attend to those of `context`, or to each other."""
        queries = self._branch(self.attention_norm, x)
        source = queries if context is None else self._branch(self.attention_norm, context)
        projected = self.query(queries), self.key(source), self.value(source)
        mixed = layout.attend(*projected, self.attention_rate * self.training, self.relative)
        x = self._merge(self.attention_norm, x, self.attention_out(mixed))
        return self._merge(self.ffn_norm, x, self._feed_forward(self._branch(self.ffn_norm, x)))

    def _feed_forward(self, x: Tensor) -> Tensor:
        units, activation = self.up(x), ACTIVATIONS[self.config.activation]
        if self.gate is None:
            return self.down(activation(units))
        if activation is functional.gelu and units.dtype == torch.float32:
            # oneDNN's GELU is approximate, which ModernBERT's large states would magnify.
            return self.down(units * 0.5 * (1 + torch.erf(units * 0.5**0.5)) * self.gate(x))
        return self.down(activation(units) * self.gate(x))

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
        super().__init__(Block(config, layer) for layer in range(config.layers))
        self.config = config

    def each(self) -> list[Block]:
        return cast(list[Block], list(self))
