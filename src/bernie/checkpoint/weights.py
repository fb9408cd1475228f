"""Reads a file of weights into memory of the model's own, and refuses a damaged one."""

from pathlib import Path

import safetensors
import torch
from torch import Tensor

from bernie.checkpoint import checksums
from bernie.checkpoint.files import as_damage, damaged
from bernie.checkpoint.names import Format, our_names
from bernie.checkpoint.pdparams import read_pdparams

# Tensors that are never all zero in a model that works. Others, such as biases, may start so.
_NEVER_ZERO = ("norm.weight", "embeddings.word.weight", "pooler.weight")


def read_weights(
    path: Path, format: Format, layers: int, checksum: str | None
) -> dict[str, Tensor]:
    """In float32, under Bernie's names. Later changes to the file do not reach them."""
    weights, sums = {}, {}
    with as_damage(path):
        tensors = _read(path)
        names = list(tensors)
        for theirs, name in zip(names, our_names(names, format, layers), strict=True):
            tensor = tensors.pop(theirs)  # so that only one is held twice
            if checksum:
                sums[theirs] = _checksum(tensor)
            # Paddle's linear layers are [in, out].
            linear = tensor.ndim == 2 and not name.startswith(("embeddings.", "heads.mlm.weight"))
            if linear and format == "paddle":
                tensor = tensor.T
            weights[name] = tensor.float().contiguous()
    checksums.verify(path, checksums.of_values(sums), checksum)
    weights.pop("embeddings.position_ids", None)
    for name, tensor in weights.items():
        if not (total := tensor.sum()).isfinite():
            raise damaged(path, f"{name} holds NaN or infinity")
        # What a copy that was cut short leaves, in a file whose room was set aside first.
        if not (checksum or total) and name.endswith(_NEVER_ZERO) and not tensor.any():
            raise damaged(path, f"{name} is all zeros")
    return weights


def checksum_of(tensors: dict[str, Tensor]) -> str:
    return checksums.of_values({name: _checksum(tensor) for name, tensor in tensors.items()})


def _checksum(tensor: Tensor) -> str:
    return checksums.of_bytes(tensor.detach().cpu().flatten().view(torch.uint8).numpy().data)


def _read(path: Path) -> dict[str, Tensor]:
    if path.suffix == ".bin":
        return torch.load(path, map_location="cpu", weights_only=True, mmap=False)
    if path.suffix == ".pdparams":
        arrays = read_pdparams(path)
        return {name: torch.tensor(arrays.pop(name)) for name in list(arrays)}
    with safetensors.safe_open(path, "pt", backend="pread") as file:
        # A clone is aligned as torch aligns. At other addresses, sums can round differently.
        return {name: file.get_tensor(name).clone() for name in file.offset_keys()}
