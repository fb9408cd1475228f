"""Writes a model folder that transformers opens too."""

import shutil
from functools import partial
from pathlib import Path

import safetensors.torch
import torch

from bernie.checkpoint.files import SPEC_FILE
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.names import their_names
from bernie.checkpoint.publish import publish, write_description
from bernie.checkpoint.weights import checksum_of


def save_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    publish(folder, partial(write_checkpoint, checkpoint))


def transformers_tensors(checkpoint: Checkpoint) -> dict[str, torch.Tensor]:
    weights = checkpoint.weights
    return {
        theirs: torch.cat([weights[name] for name in ours]) if ours[1:] else weights[ours[0]]
        for theirs, ours in their_names(weights, checkpoint.spec).items()
    }


def write_checkpoint(checkpoint: Checkpoint, draft: Path) -> None:
    tensors = transformers_tensors(checkpoint)
    path = draft / "model.safetensors"
    sums = {path.name: checksum_of(tensors)}
    write_description(checkpoint.spec, checkpoint.tokenizer, draft, sums)
    try:
        safetensors.torch.save_file(tensors, path, {"format": "pt"})
    except safetensors.SafetensorError as error:
        raise OSError(f"Cannot write {path}: {error}") from error
    shutil.copymode(draft / SPEC_FILE, path)  # it is made private
