"""The prepared corpus: flat arrays on disk, written once and memory-mapped."""

import json
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from bernie.data.batch import Ints
from bernie.errors import BernieError, note

VERSION = 1  # raise it when the layout changes, or the same input would be prepared differently

# The bits of `Corpus.flags`. An IN_ bit is set on every token of a unit, the first too.
WORD_START = 1
PHRASE_START = 2
IN_PHRASE = 4
ENTITY_START = 8
IN_ENTITY = 16
CAPITALIZED = 32

_DTYPES = {
    "ids": "<i4",
    "flags": "u1",
    "sentence_starts": "<i8",
    "paragraph_starts": "<i8",
    "document_starts": "<i8",
    "train": "<i8",
    "held_out": "<i8",
}
_MANIFEST = "corpus.json"
_MAX_HELD_OUT = 2000
_NOTED_BYTES = 10**9


@dataclass(frozen=True, eq=False)
class Corpus:
    """Tokens, sentences, paragraphs and documents, each numbered across the whole corpus.

    None of them is empty. Phrases and entities do not overlap, cross no sentence, cover whole
    `##` words and start with WORD_START. Among dialogues, a document is a dialogue and a sentence
    is a turn. The arrays are read-only.
    """

    ids: Ints  # [tokens]
    flags: NDArray[np.uint8]  # [tokens]
    sentence_starts: Ints  # [sentences + 1], token offsets
    paragraph_starts: Ints  # [paragraphs + 1], sentence numbers
    document_starts: Ints  # [documents + 1], sentence numbers
    train: Ints  # document numbers, ascending
    held_out: Ints
    fingerprint: str  # of the inputs' content, the tokenizer, the lexicons and the options
    name: str  # for messages


class Chunk(NamedTuple):
    """Some documents, numbered from 0 and without the closing offsets."""

    ids: Ints
    flags: NDArray[np.uint8]
    sentence_starts: Ints
    paragraph_starts: Ints
    document_starts: Ints
    hashes: NDArray[np.uint64]  # of each document's text
    listed: int = 0  # occurrences of the user's terms


def cache_folder() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return Path(os.environ.get("BERNIE_CACHE") or user_cache / "bernie").expanduser()


def cached_store(fingerprint: str, name: str, build: Callable[[], Iterable[Chunk]]) -> Corpus:
    """Open the store of this fingerprint. The first process to ask writes it; others wait."""
    root = cache_folder() / "corpora"
    folder, partial = root / fingerprint, root / f"{fingerprint}.partial"
    try:
        if not folder.exists():
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(root / f"{fingerprint}.lock"):
                if not folder.exists():
                    shutil.rmtree(partial, ignore_errors=True)  # left by a killed process
                    partial.mkdir(mode=0o700)
                    try:
                        _write(partial, build(), fingerprint, name)
                        partial.rename(folder)
                    finally:
                        shutil.rmtree(partial, ignore_errors=True)
                    _note_size(root)
    except OSError as error:
        raise BernieError(
            f"Cannot prepare {name} in {root}: {error.strerror or error}.\n"
            "Set BERNIE_CACHE to a writable folder with room for twice the text (UTF-8)."
        ) from error
    return open_store(folder, name)


def _note_size(root: Path) -> None:
    """Nothing is removed unasked, since a run on another host may have a store mapped."""
    size = 0
    for path in root.glob("*/*"):
        with suppress(OSError):  # another process may be writing a store
            size += path.stat().st_size
    if size >= _NOTED_BYTES:
        note(
            f"Prepared corpora now take {size / 1e9:,.1f} GB in {root}. "
            "You may delete that folder while no run is going on."
        )


def open_store(folder: Path, name: str) -> Corpus:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["version"] > VERSION:
            raise BernieError(
                f"{folder} was prepared by a newer Bernie (format {manifest['version']}; this one "
                f"reads {VERSION}).\nUpgrade Bernie, or delete that folder to prepare it again."
            )
        arrays = {
            key: _map(folder / key, dtype, manifest["lengths"][key])
            for key, dtype in _DTYPES.items()
        }
        return Corpus(**arrays, fingerprint=manifest["fingerprint"], name=name)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BernieError(
            f"The prepared corpus in {folder} is damaged ({error}).\n"
            "Delete that folder to prepare it again."
        ) from error


def _map(path: Path, dtype: str, length: int) -> NDArray:
    # A plain view, since slicing the memmap subclass is several times slower.
    return np.asarray(np.memmap(path, dtype, "r", shape=length)) if length else np.zeros(0, dtype)


def _write(folder: Path, chunks: Iterable[Chunk], fingerprint: str, name: str) -> None:
    lengths = dict.fromkeys(_DTYPES, 0)
    hashes = bytearray()
    with ExitStack() as stack:
        files = {key: stack.enter_context((folder / key).open("wb")) for key in _DTYPES}
        manifest = stack.enter_context((folder / _MANIFEST).open("wb"))

        def append(**arrays: Ints | list[int]) -> None:
            for key, array in arrays.items():
                files[key].write(np.ascontiguousarray(array, _DTYPES[key]).data)
                lengths[key] += len(array)

        for chunk in chunks:
            tokens, sentences = lengths["ids"], lengths["sentence_starts"]
            append(
                ids=chunk.ids,
                flags=chunk.flags,
                sentence_starts=chunk.sentence_starts + tokens,
                paragraph_starts=chunk.paragraph_starts + sentences,
                document_starts=chunk.document_starts + sentences,
            )
            hashes += chunk.hashes.tobytes()
        if not hashes:
            raise BernieError(f"{name} holds no text to train on.")
        held = _hold_out(np.frombuffer(hashes, np.uint64))
        append(
            sentence_starts=[lengths["ids"]],
            paragraph_starts=[lengths["sentence_starts"]],
            document_starts=[lengths["sentence_starts"]],
            train=np.flatnonzero(~held),
            held_out=np.flatnonzero(held),
        )
        facts = {"version": VERSION, "fingerprint": fingerprint, "lengths": lengths}
        manifest.write(json.dumps(facts, indent=2).encode())
        for file in [*files.values(), manifest]:
            file.flush()
            os.fsync(file.fileno())


def _hold_out(hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """The documents of the lowest hashes, so that order is irrelevant and copies stay together."""
    ordered = np.sort(hashes)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    n = len(distinct)
    # Pair objectives need two documents on each side, and a score needs a few more.
    count = min(max(n // 50, min(n // 10, 8), min(n // 2, 2)), _MAX_HELD_OUT)
    return hashes < distinct[count]
