"""The processes that train together under torchrun. A lone process is a world of one."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import torch
import torch.distributed as dist

from bernie.backends.torch import TorchBackend
from bernie.data.backend import Sums
from bernie.data.batch import Floats, Sequence, deal
from bernie.errors import BernieError
from bernie.nn.hardware import Hardware

T = TypeVar("T")


@dataclass(frozen=True)
class World:
    rank: int = 0
    size: int = 1

    def share(self, sequences: list[Sequence]) -> list[list[int]]:
        """For each rank, the numbers of its sequences."""
        return deal(range(len(sequences)), sequences, self.size)

    def gather(self, value: T) -> list[T]:
        if self.size == 1:
            return [value]
        values: list[Any] = [None] * self.size
        dist.all_gather_object(values, value)
        return values

    def from_first(self, value: T) -> T:
        box = [value]
        if self.size > 1:
            dist.broadcast_object_list(box)
        return box[0]

    def total(self, *values: float) -> list[float]:
        """Sums over ranks. They go through the CPU, so that no GPU has to wait."""
        sums = torch.tensor(values, dtype=torch.float64)
        if self.size > 1:
            dist.all_reduce(sums)
        return sums.tolist()


@contextmanager
def joined(hardware: Hardware) -> Iterator[tuple[World, Hardware]]:
    """Join the other processes, if there are any, and take this one's GPU."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        # Seeds reach the current GPU only. Given any other device, this does nothing.
        with torch.cuda.device(hardware.device if hardware.device.type == "cuda" else -1):
            yield World(), hardware
        return
    if hardware.device.type == "cuda":
        hardware = replace(hardware, device=torch.device("cuda", int(os.environ["LOCAL_RANK"])))
        torch.cuda.set_device(hardware.device)
    if not dist.is_initialized():
        dist.init_process_group("cpu:gloo,cuda:nccl" if hardware.device.type == "cuda" else "gloo")
        atexit.register(dist.destroy_process_group)
    try:
        yield World(dist.get_rank(), dist.get_world_size()), hardware
    except RuntimeError as error:
        if not isinstance(error, dist.DistError) and "gloo" not in str(error):
            raise
        raise BernieError(
            "Another process of this run has stopped or cannot be reached.\n"
            "Repeat the command with --resume to go on from the last saved state."
        ) from error


class SharedBackend(TorchBackend):
    """Each rank runs its share of the sequences, and all get the whole result."""

    def __init__(self, backend: TorchBackend, world: World) -> None:
        super().__init__(backend.network, backend.hardware)
        self.world = world

    def run(self, sequences: list[Sequence], head: str) -> list[Floats]:
        shares = self.world.share(sequences)
        own = super().run([sequences[i] for i in shares[self.world.rank]], head)
        outputs = [rows for part in self.world.gather(own) for rows in part]
        return [outputs[place] for place in np.argsort([i for share in shares for i in share])]

    def sums(self, sequences: list[Sequence]) -> Sums:
        shares, whole = self.world.share(sequences), Sums()
        own = super().sums([sequences[i] for i in shares[self.world.rank]])
        for share, part in zip(shares, self.world.gather(own), strict=True):
            for head, scores in part.items():
                for key, values in scores.items():
                    row = whole.setdefault(head, {}).setdefault(key, np.zeros(len(sequences)))
                    row[share] = values
        return whole
