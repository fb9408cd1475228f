"""Puts a model's files in a folder so that a crash leaves the old model or the new, whole."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from bernie.checkpoint.config import ModelSpec, Runtime
from bernie.checkpoint.files import SPEC_FILE, STAGED, ModelFiles
from bernie.checkpoint.foreign import transformers_config
from bernie.checkpoint.vocab import write_tokenizer
from bernie.data.text import StrPath
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError


def publish(folder: Path, write: Callable[[Path], None]) -> None:
    """`write` fills a draft folder. Other files in `folder` are left alone."""
    # The folder itself cannot be swapped: it may be a mount point, or hold the user's files.
    _move_up(folder)
    draft = folder / f"{STAGED}.tmp"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        write(draft)
        for path in draft.iterdir():
            flush_to_disk(path)
        draft.rename(folder / STAGED)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    _move_up(folder)


def _move_up(folder: Path) -> None:
    staged = folder / STAGED
    if staged.is_dir():
        for path in list(staged.iterdir()):
            path.replace(folder / path.name)
        staged.rmdir()


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def write_description(spec: ModelSpec, tokenizer: Tokenizer, folder: Path) -> None:
    spec = spec.model_copy(update={"tokenizer": tokenizer.settings})
    config = transformers_config(spec, tokenizer.pad)
    (folder / SPEC_FILE).write_bytes(spec.model_dump_json(indent=2).encode())
    (folder / "config.json").write_bytes(json.dumps(config, indent=2, ensure_ascii=False).encode())
    write_tokenizer(tokenizer, spec.encoder.positions, folder)


def require_writable(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise BernieError(f"--out {folder}: {existing} is a file, and a folder is needed.")
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise BernieError(f"Cannot write to {folder}: {error.strerror}.") from None


def require_free(out: StrPath, overwrite: bool, runtime: Runtime) -> Path:
    """For a derived model, which may replace only one of its own kind: never its original."""
    folder = Path(out).expanduser()
    require_writable(folder)
    if folder.exists() and any(folder.iterdir()):
        if ModelFiles(folder).json(SPEC_FILE).get("runtime") != runtime:
            raise BernieError(f"{folder} holds other files. Give another --out.")
        if not overwrite:
            raise BernieError(f"{folder} is not empty. Give another --out, or --overwrite.")
    return folder
