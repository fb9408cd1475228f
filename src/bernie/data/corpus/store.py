"""The prepared corpus: flat arrays on disk, written once and memory-mapped."""

import json
import mmap
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Ints
from bernie.errors import BernieError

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
FILES = ("corpus.json", *_DTYPES)  # of one store: its manifest, then its arrays
_MAX_HELD_OUT = 2000


@dataclass(frozen=True, eq=False)
class Corpus:
    """Tokens, sentences, paragraphs and documents, each numbered across the whole corpus.

    None of them is empty. Phrases and entities do not overlap, cross no sentence, cover whole
    words of the tokenizer's and start with WORD_START. Among dialogues, a document is a dialogue
    and a sentence is a turn. The arrays are read-only.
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


def open_store(folder: Path, name: str) -> Corpus:
    try:
        if (version := json.loads((folder / FILES[0]).read_bytes())["version"]) > VERSION:
            raise BernieError(
                f"{folder} was prepared by a newer Bernie (format {version}; this one "
                f"reads {VERSION}).\nUpgrade Bernie, or delete that folder to prepare it again."
            )
        with ExitStack() as stack:
            return map_store([stack.enter_context((folder / n).open("rb")) for n in FILES], name)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BernieError(
            f"The prepared corpus in {folder} is damaged ({error}).\n"
            "Delete that folder to prepare it again."
        ) from error


def map_store(files: list[BinaryIO], name: str) -> Corpus:
    """The files are in the order of FILES, and may be closed afterwards."""
    manifest = json.loads(_map(files[0])[:])  # not read(): processes may share a file's position
    arrays = {}
    for (key, dtype), file in zip(_DTYPES.items(), files[1:], strict=True):
        length = manifest["lengths"][key]
        arrays[key] = np.frombuffer(_map(file) if length else b"", dtype, length)
    return Corpus(**arrays, fingerprint=manifest["fingerprint"], name=name)


def _map(file: BinaryIO) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def write_store(
    files: list[BinaryIO], chunks: Iterable[Chunk], fingerprint: str, name: str
) -> None:
    by_key, lengths = dict(zip(FILES, files, strict=True)), dict.fromkeys(_DTYPES, 0)
    hashes = bytearray()

    def append(**arrays: Ints | list[int]) -> None:
        for key, array in arrays.items():
            by_key[key].write(np.ascontiguousarray(array, _DTYPES[key]).data)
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
    files[0].write(json.dumps(facts, indent=2).encode())
    for file in files:
        file.flush()


def _hold_out(hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """The documents of the lowest hashes, so that order is irrelevant and copies stay together."""
    ordered = np.sort(hashes)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    n = len(distinct)
    # Pair objectives need two documents on each side, and a score needs a few more.
    count = min(max(n // 50, min(n // 10, 8), min(n // 2, 2)), _MAX_HELD_OUT)
    return hashes < distinct[count]
