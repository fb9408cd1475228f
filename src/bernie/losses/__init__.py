"""A file for each loss. They use only a tensor's own methods, so importing one needs no torch."""

from bernie.data.batch import Head
from bernie.losses.base import Loss
from bernie.parts import Kind

__all__ = ["LOSSES", "Loss", "loss_of"]

LOSSES: Kind[Loss] = Kind("loss", __name__, Loss)


def loss_of(head: Head) -> Loss:
    return LOSSES.find(head.loss)()
