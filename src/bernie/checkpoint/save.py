"""Writes a model folder that transformers opens too."""

import shutil
from pathlib import Path

import safetensors.torch

from bernie.checkpoint.files import SPEC_FILE
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.names import transformers_names
from bernie.checkpoint.publish import publish, write_description


def save_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    names = transformers_names(list(checkpoint.weights), checkpoint.spec)
    tensors = dict(zip(names, checkpoint.weights.values(), strict=True))

    def write(draft: Path) -> None:
        write_description(checkpoint.spec, checkpoint.tokenizer, draft)
        try:
            safetensors.torch.save_file(tensors, draft / "model.safetensors", {"format": "pt"})
        except safetensors.SafetensorError as error:
            raise OSError(f"Cannot write the model to {folder}: {error}") from error
        shutil.copymode(draft / SPEC_FILE, draft / "model.safetensors")  # it is made private

    publish(folder, write)
