"""Rotary positions (Su et al. 2021): queries and keys are turned by angles that grow with their
position, so that a score depends on the distance between the two."""

from dataclasses import dataclass

import torch
from torch import Tensor

from bernie.nn.attention import Layout
from bernie.nn.relative import Relative


class Rotation:
    def __init__(self, positions: Tensor, base: float, head_width: int) -> None:
        steps = torch.arange(0, head_width, 2, device=positions.device) / head_width
        angles = positions[..., None, None] * (1 / base**steps)  # [..., 1 for the heads, pairs]
        self.head_width = head_width
        self.cos = torch.cat([angles.cos(), angles.cos()], -1)
        self.sin = torch.cat([-angles.sin(), angles.sin()], -1)

    def __call__(self, x: Tensor) -> Tensor:
        """On [..., width]. Each number in a head's first half pairs with one in its second."""
        heads, half = x.unflatten(-1, (-1, self.head_width)), self.head_width // 2
        swapped = torch.cat([heads[..., half:], heads[..., :half]], -1)
        return (heads * self.cos + swapped * self.sin).flatten(-2).to(x.dtype)


@dataclass
class Rotated:
    """Any attention layout, with its queries and keys rotated first."""

    layout: Layout
    queries: Rotation
    keys: Rotation

    @classmethod
    def of(
        cls, layout: Layout, queries: Tensor, keys: Tensor, base: float, head_width: int
    ) -> "Rotated":
        """`queries` and `keys` are positions."""
        return cls(layout, Rotation(queries, base, head_width), Rotation(keys, base, head_width))

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, rate: float, relative: Relative | None
    ) -> Tensor:
        return self.layout.attend(self.queries(query), self.keys(key), value, rate, relative)
