"""Reads a file of weights into memory of the model's own, and refuses a damaged one."""

from pathlib import Path

import safetensors
import torch
from torch import Tensor

from bernie.checkpoint import checksums
from bernie.checkpoint.files import as_damage, damaged
from bernie.checkpoint.names import our_names
from bernie.checkpoint.pdparams import read_pdparams
from bernie.families.base import Family

# Tensors that are never all zero in a model that works. Others, such as biases, may start so.
_NEVER_ZERO = ("norm.weight", "embeddings.word.weight", "pooler.weight")


class WeightFiles:
    """One file, or all the shards of one model."""

    def __init__(self, paths: list[Path], checksum: str | None = None) -> None:
        self.checksum = checksum
        self.tensors: dict[str, Tensor] = {}  # under the file's names
        self.paths: dict[str, Path] = {}
        for path in paths:
            with as_damage(path):
                self.tensors |= (tensors := read_tensors(path))
                self.paths |= dict.fromkeys(tensors, path)
                if checksum:
                    checksums.verify(path, checksum_of(tensors), checksum)
        self.paddle = paths[0].suffix == ".pdparams"

    def take(self, family: Family, architecture: str | None, layers: int) -> dict[str, Tensor]:
        """In float32, under Bernie's names. Later changes to the files do not reach them."""
        weights = {}
        ours = our_names(self.paths, family, architecture, layers, self.paddle)
        for (theirs, path), names in zip(self.paths.items(), ours, strict=True):
            tensor = self.tensors.pop(theirs)  # so that only one is held twice
            with as_damage(path):
                parts = tensor.chunk(len(names)) if len(names) > 1 else [tensor] * len(names)
                for name, part in zip(names, parts, strict=True):
                    weights[name] = self._converted(name, part.clone() if names[1:] else part)
                    if fault := self._fault(name, weights[name]):
                        raise damaged(path, fault)
        return weights

    def _converted(self, name: str, tensor: Tensor) -> Tensor:
        linear = tensor.ndim == 2 and not name.startswith(("embeddings.", "heads.mlm.weight"))
        # Paddle's linear layers are [in, out].
        return (tensor.T if linear and self.paddle else tensor).float().contiguous()

    def _fault(self, name: str, tensor: Tensor) -> str | None:
        if not (total := tensor.sum()).isfinite():
            return f"{name} holds NaN or infinity"
        # What a copy that was cut short leaves, in a file whose room was set aside first.
        if not (self.checksum or total) and name.endswith(_NEVER_ZERO) and not tensor.any():
            return f"{name} is all zeros"
        return None


def checksum_of(tensors: dict[str, Tensor]) -> str:
    return checksums.of_values({name: _checksum(tensor) for name, tensor in tensors.items()})


def _checksum(tensor: Tensor) -> str:
    return checksums.of_bytes(tensor.detach().cpu().flatten().view(torch.uint8).numpy().data)


def read_tensors(path: Path) -> dict[str, Tensor]:
    if path.suffix == ".bin":
        return torch.load(path, map_location="cpu", weights_only=True, mmap=False)
    if path.suffix == ".pdparams":
        arrays = read_pdparams(path)
        return {name: torch.tensor(arrays.pop(name)) for name in list(arrays)}
    with safetensors.safe_open(path, "pt", backend="pread") as file:
        # A clone is aligned as torch aligns. At other addresses, sums can round differently.
        return {name: file.get_tensor(name).clone() for name in file.offset_keys()}
