"""Where a prepared corpus lies: in files without a name, unless the user names a folder for it."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from bernie.data.corpus.nameless import nameless_files
from bernie.data.corpus.store import FILES, Chunk, Corpus, map_store, open_store, write_store
from bernie.data.folders import output_path
from bernie.data.text import expand
from bernie.errors import BernieError, note

Build = Callable[[], Iterable[Chunk]]
_STORES = "corpora"


def temporary_store(fingerprint: str, name: str, build: Build) -> Corpus:
    """The system frees files without a name when the process ends, even if it is killed."""
    if kept := _kept_earlier(fingerprint):
        return open_store(kept, name)
    scratch = output_path(os.environ.get("BERNIE_CACHE") or tempfile.gettempdir())

    def write(files: list[BinaryIO]) -> None:
        write_store(files, build(), fingerprint, name)

    try:
        scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
        with nameless_files(scratch, len(FILES), fingerprint, write) as files:
            return map_store(files, name)
    except OSError as error:
        raise _no_room(name, scratch, error, "Set BERNIE_CACHE to") from error


def kept_store(cache: Path, fingerprint: str, name: str, build: Build) -> Corpus:
    """Open the store of this fingerprint. The first process to ask writes it; others wait."""
    root = cache / _STORES
    folder = root / fingerprint
    try:
        if not folder.exists():
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(root / f"{fingerprint}.lock"):
                if not folder.exists():
                    _write_folder(folder, name, build)
    except OSError as error:
        raise _no_room(name, root, error, "Give as --corpus-cache") from error
    note(f"The prepared copy of {name} stays in {folder} until you delete it.")
    return open_store(folder, name)


def _write_folder(folder: Path, name: str, build: Build) -> None:
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)  # left by a killed process
    partial.mkdir(mode=0o700)
    try:
        with ExitStack() as stack:
            files: list[BinaryIO] = [stack.enter_context((partial / n).open("wb")) for n in FILES]
            write_store(files, build(), folder.name, name)
            for file in files:
                os.fsync(file.fileno())
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _kept_earlier(fingerprint: str) -> Path | None:
    """Earlier releases kept every store, unasked. Those are still used, and pointed out."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    root = expand(os.environ.get("BERNIE_CACHE") or user_cache / "bernie") / _STORES
    if not any(root.glob("*/ids")):
        return None
    note(
        f"{root} holds the text of corpora that earlier runs prepared. "
        "You may delete that folder while no run is going on."
    )
    return root / fingerprint if (root / fingerprint).exists() else None


def _no_room(name: str, folder: Path, error: OSError, how: str) -> BernieError:
    return BernieError(
        f"Cannot prepare {name} in {folder}: {error.strerror or error}.\n"
        f"{how} a writable folder with room for twice the text (UTF-8)."
    )
