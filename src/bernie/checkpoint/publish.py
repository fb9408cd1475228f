"""Puts a model's files in a folder so that a crash leaves the old model or the new, whole."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from bernie.checkpoint import checksums, sbert
from bernie.checkpoint.config import ModelSpec, Runtime
from bernie.checkpoint.files import SPEC_FILE, STAGED, ModelFiles
from bernie.checkpoint.foreign import transformers_config
from bernie.checkpoint.vocab import tokenizer_checksums, write_tokenizer
from bernie.data.folders import output_path
from bernie.data.text import StrPath
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError

# Parts of a model that only some have. Left beside a new model, they would be read as its own.
_OPTIONAL_FILES = (
    "added_tokens.json",
    "special_tokens_map.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "model.onnx.data",
    *sbert.FILES,
)
_STALE_LIST = ".stale"  # in the staged folder: the old files that are to go


def publish(folder: Path, write: Callable[[Path], None], stale: Iterable[str] = ()) -> None:
    """`write` fills a draft folder, whose files then replace the old ones together.

    Old files that match a pattern in `stale` go too. Other files in `folder` are left alone.
    """
    # The folder itself cannot be swapped: it may be a mount point, or hold the user's files.
    move_up(folder)
    scratch = folder / f"{STAGED}.tmp"
    draft = scratch / folder.resolve().name  # a report takes its title from its folder
    shutil.rmtree(scratch, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        write(draft)
        patterns = [*stale, *(_OPTIONAL_FILES if (draft / SPEC_FILE).exists() else ())]
        (draft / _STALE_LIST).write_text("\n".join(patterns))
        for path in _files_in(draft):
            flush_to_disk(path)
        draft.rename(folder / STAGED)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    move_up(folder)


def move_up(folder: Path) -> None:
    """The last part of `publish`, which can be repeated if a crash cut it short."""
    staged = folder / STAGED
    if not staged.is_dir():
        return
    if (stale := staged / _STALE_LIST).exists():
        patterns = stale.read_text().splitlines()
        for path in [path for pattern in patterns for path in folder.glob(pattern)]:
            path.unlink()
            with suppress(OSError):  # unless it still holds something
                path.parent.rmdir()
        stale.unlink()
    for path in _files_in(staged):
        target = folder / path.relative_to(staged)
        target.parent.mkdir(exist_ok=True)
        path.replace(target)
    shutil.rmtree(staged)


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def write_description(
    spec: ModelSpec, tokenizer: Tokenizer, folder: Path, sums: dict[str, str] | None = None
) -> None:
    """`sums` are the checksums of the files that hold the weights."""
    config = transformers_config(spec, tokenizer.pad)
    saved = json.loads(spec.model_dump_json())
    saved[checksums.KEY] = {
        SPEC_FILE: checksums.of_values(saved),
        **tokenizer_checksums(tokenizer),
        **(sums or {}),
    }
    (folder / SPEC_FILE).write_bytes(json.dumps(saved, indent=2, ensure_ascii=False).encode())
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
    folder = output_path(out)
    require_writable(folder)
    if folder.exists() and any(folder.iterdir()):
        if ModelFiles(folder).json(SPEC_FILE).get("runtime") != runtime:
            raise BernieError(f"{folder} holds other files. Give another --out.")
        if not overwrite:
            raise BernieError(f"{folder} is not empty. Give another --out, or --overwrite.")
    return folder
