"""A file for each kind of output layer."""

from bernie.nn.heads.base import HeadLayer
from bernie.parts import Kind

__all__ = ["HEADS", "HeadLayer"]

HEADS: Kind[HeadLayer] = Kind("head", __name__, HeadLayer)
