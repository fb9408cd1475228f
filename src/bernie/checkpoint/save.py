"""Writes a model folder that transformers opens too. A crash leaves the old or the new, whole."""

import json
import os
import shutil
from pathlib import Path

import safetensors.torch

from bernie.checkpoint.files import SPEC_FILE, STAGED
from bernie.checkpoint.foreign import transformers_config
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.names import transformers_names
from bernie.checkpoint.vocab import write_tokenizer


def save_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    """Replaces a model in `folder`, and leaves all other files there alone."""
    # The folder itself cannot be swapped: it may be a mount point, or hold the user's files.
    _move_up(folder)
    draft = folder / f"{STAGED}.tmp"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        _write(checkpoint, draft)
        for path in draft.iterdir():
            flush_to_disk(path)
        draft.rename(folder / STAGED)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    _move_up(folder)


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _write(checkpoint: Checkpoint, folder: Path) -> None:
    tokenizer = checkpoint.tokenizer
    spec = checkpoint.spec.model_copy(update={"tokenizer": tokenizer.settings})
    config = transformers_config(spec, tokenizer.pad)
    (folder / SPEC_FILE).write_bytes(spec.model_dump_json(indent=2).encode())
    (folder / "config.json").write_bytes(json.dumps(config, indent=2, ensure_ascii=False).encode())
    write_tokenizer(tokenizer, spec.encoder.positions, folder)
    names = transformers_names(list(checkpoint.weights), spec)
    tensors = dict(zip(names, checkpoint.weights.values(), strict=True))
    try:
        safetensors.torch.save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    except safetensors.SafetensorError as error:
        raise OSError(f"Cannot write the model to {folder.parent}: {error}") from error
    shutil.copymode(folder / SPEC_FILE, folder / "model.safetensors")  # it is made private


def _move_up(folder: Path) -> None:
    staged = folder / STAGED
    if staged.is_dir():
        for path in list(staged.iterdir()):
            path.replace(folder / path.name)
        staged.rmdir()
