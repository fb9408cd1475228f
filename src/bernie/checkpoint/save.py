"""Writes a model folder that transformers opens too."""

import shutil
from functools import partial
from pathlib import Path

import safetensors.torch

from bernie.checkpoint.files import SPEC_FILE
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.names import transformers_names
from bernie.checkpoint.publish import publish, write_description
from bernie.checkpoint.weights import checksum_of


def save_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    publish(folder, partial(write_checkpoint, checkpoint))


def write_checkpoint(checkpoint: Checkpoint, draft: Path) -> None:
    names = transformers_names(list(checkpoint.weights), checkpoint.spec)
    tensors = dict(zip(names, checkpoint.weights.values(), strict=True))
    path = draft / "model.safetensors"
    sums = {path.name: checksum_of(tensors)}
    write_description(checkpoint.spec, checkpoint.tokenizer, draft, sums)
    try:
        safetensors.torch.save_file(tensors, path, {"format": "pt"})
    except safetensors.SafetensorError as error:
        raise OSError(f"Cannot write {path}: {error}") from error
    shutil.copymode(draft / SPEC_FILE, path)  # it is made private
