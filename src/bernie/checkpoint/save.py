"""Writes a model folder that transformers opens too."""

import shutil
from functools import partial
from pathlib import Path

import safetensors.torch
import torch

from bernie.checkpoint.files import SPEC_FILE, WEIGHT_FILES
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.names import their_names
from bernie.checkpoint.publish import publish, write_description
from bernie.checkpoint.sbert import write_modules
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
    spec, files = checkpoint.spec, {WEIGHT_FILES[0]: transformers_tensors(checkpoint)}
    if spec.embedding.declared:
        for folder, dense in write_modules(spec, draft).items():
            weight, bias = map(torch.tensor, dense.weight_and_bias())
            files[f"{folder}/{WEIGHT_FILES[0]}"] = {"linear.weight": weight, "linear.bias": bias}
    sums = {name: checksum_of(tensors) for name, tensors in files.items()}
    write_description(spec, checkpoint.tokenizer, draft, sums)
    for name, tensors in files.items():
        try:
            safetensors.torch.save_file(tensors, draft / name, {"format": "pt"})
        except safetensors.SafetensorError as error:
            raise OSError(f"Cannot write {draft / name}: {error}") from error
        shutil.copymode(draft / SPEC_FILE, draft / name)  # it is made private
