"""The one walk through the blocks. What differs between its uses is the `Route` that it is given.

Packed batches take `PackedRoute`. ERNIE 3.0's memory, its decoding cache, the exported graph and
CUDA graphs each have a route of their own.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from bernie.checkpoint.config import EncoderConfig
from bernie.data.batch import Batch, Ints
from bernie.nn import attention
from bernie.nn.attention import Layout
from bernie.nn.encoder import Block
from bernie.nn.hardware import on_device
from bernie.nn.rotary import Rotated

Stage = Callable[..., Tensor]  # a block, or a step between blocks such as a norm
# From each sequence's number of queries and of keys to a faster layout, or to None if it has none.
FastLayout = Callable[[EncoderConfig, Ints, Ints], Layout | None]


class Route(ABC):
    """Says, for the block of each `layer`, which tokens attend to which."""

    @abstractmethod
    def layout(self, layer: int, block: Block, last: bool) -> Layout: ...

    def split(self, layer: int, x: Tensor, last: bool) -> tuple[Tensor, Tensor | None]:
        """The states to compute, and those that they attend to, if not the same."""
        return x, None

    def remember(self, layer: int, x: Tensor, output: Tensor) -> None:  # noqa: B027
        """Called with each block's input and output."""


def walk(stages: Sequence[Stage], x: Tensor, route: Route) -> Tensor:
    layer, layers = 0, sum(isinstance(stage, Block) for stage in stages)
    for stage in stages:
        if not isinstance(stage, Block):
            x = stage(x)
            continue
        last = layer == layers - 1
        x, context = route.split(layer, x, last)
        output = stage(x, route.layout(layer, stage, last), context)
        route.remember(layer, x, output)
        x, layer = output, layer + 1
    return x


class PackedRoute(Route):
    """Each token attends to its own sequence. With `only_outputs`, the last block computes just
    the tokens that a head reads."""

    def __init__(
        self, batch: Batch, device: torch.device, only_outputs: bool, fast: FastLayout | None = None
    ) -> None:
        self.batch, self.device, self.only_outputs, self.fast = batch, device, only_outputs, fast
        self.layouts: dict[tuple[object, ...], Layout] = {}  # alike blocks share one

    def split(self, layer: int, x: Tensor, last: bool) -> tuple[Tensor, Tensor | None]:
        if last and self.only_outputs:
            return x.index_select(0, on_device(self.batch.output_rows, self.device)), x
        return x, None

    def layout(self, layer: int, block: Block, last: bool) -> Layout:
        only_outputs = last and self.only_outputs
        key = block.heads, block.config.head_width, block.radius, block.rotary_base, only_outputs
        if key not in self.layouts:
            self.layouts[key] = self._make(block, only_outputs)
        return self.layouts[key]

    def _make(self, block: Block, only_outputs: bool) -> Layout:
        batch = self.batch
        queries = batch.output_counts if only_outputs else batch.lengths
        if self.fast and (fast := self.fast(block.config, queries, batch.lengths)):
            return fast
        places = batch.positions[batch.output_rows] if only_outputs else batch.positions
        within_reach = block.radius is None or batch.lengths.max() <= block.radius + 1
        radius = None if within_reach else block.radius
        needed = None if block.relative is None and radius is None else places
        layout = attention.layout(
            queries, batch.lengths, block.heads, self.device, needed, radius=radius
        )
        if block.rotary_base is None:
            return layout
        own, keys = on_device(places, self.device), on_device(batch.positions, self.device)
        return Rotated.of(layout, own, keys, block.rotary_base, block.config.head_width)
