"""A trunk that does not learn gives the same states every epoch, so they are computed once."""

import psutil
import torch
from torch import Tensor

from bernie.backends.torch import micro_batches
from bernie.data.batch import Sequence
from bernie.errors import note
from bernie.nn.hardware import Hardware
from bernie.nn.network import Network

MEMORY_SHARE = 0.25  # of the machine's memory


def trunk_states(
    network: Network, hardware: Hardware, sequences: list[Sequence]
) -> dict[int, Tensor]:
    """By the `id` of each sequence, or nothing if they would not fit."""
    size = 4 * network.config.width * sum(map(len, sequences))
    if size > MEMORY_SHARE * psutil.virtual_memory().total:
        note(f"The trunk's outputs would take {size / 2**30:.1f} GiB, so each step computes them.")
        return {}
    note("Computing the trunk's outputs once, for all epochs.")
    states: dict[int, Tensor] = {}
    for indices, batch in micro_batches(sequences, network, hardware):
        with torch.no_grad(), hardware.autocast():
            parts = network.trunk(batch).cpu().split(batch.lengths.tolist())
        states |= {id(sequences[i]): part for i, part in zip(indices, parts, strict=True)}
    return states
