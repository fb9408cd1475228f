"""What a user may name as a corpus: files, folders, or rows in memory."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bernie.data.readers.table import Row, Tally
from bernie.data.readers.typed_files import read_memory
from bernie.data.text import StrPath, expand, suffix_by_name
from bernie.errors import BernieError

Sources = Any  # a path, several paths, a list of dicts, a DataFrame or a datasets.Dataset

_NOT_DATA = re.compile(r"(readme|licen[cs]e)(\.\w+)?", re.IGNORECASE)
_RUN_FILES = ("bernie.json", "resume/settings.json")


def as_paths(sources: Sources) -> list[StrPath] | None:
    """The paths, or None for data in memory."""
    if isinstance(sources, str | os.PathLike):
        return [sources]
    if isinstance(sources, list | tuple) and all(isinstance(s, str | os.PathLike) for s in sources):
        return list(sources)
    return None


def name_of(sources: Sources) -> str:
    paths = as_paths(sources)
    if not paths:
        return "the given data"
    more = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
    return ", ".join(map(str, paths[:3])) + more


def list_files(paths: Iterable[StrPath], tally: Tally) -> list[Path]:
    """Each file, and each folder's files in name order, but not hidden ones, READMEs, licences."""
    files = []
    for path in map(expand, paths):
        if os.path.isfile(path):  # noqa: PTH113 - Path's raises when given a text, as too long
            files.append(path)
        elif os.path.isdir(path):  # noqa: PTH112
            found = list(_walk(path, {path.resolve()}, tally))
            if not found:
                raise BernieError(f"The folder {path} holds no data files.")
            files += found
        else:
            raise BernieError(f"{str(path)[:300]}: no such file or folder. Check the path.")
    return files


def _walk(folder: Path, seen: set[Path], tally: Tally) -> Iterator[Path]:
    try:
        entries = sorted(p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise BernieError(f"{folder} cannot be read: {error.strerror}.") from None
    for path in entries:
        if path.is_file():
            if not _NOT_DATA.fullmatch(path.name):
                yield path
        elif not path.is_dir():
            tally.add("Skipped broken links and special files", str(path))
        elif any(os.path.isfile(path / name) for name in _RUN_FILES):  # noqa: PTH113
            tally.add("Skipped folders that hold a Bernie run or model", str(path))
        elif path.resolve() in seen:
            tally.add("Skipped folders that were already read under another name", str(path))
        else:
            seen.add(path.resolve())
            yield from _walk(path, seen, tally)


def digest(sources: Sources) -> str:
    """A hash of all that decides what is read: contents and suffixes, but not names or dates."""
    total = hashlib.sha256()
    paths = as_paths(sources)
    if paths is None:
        for _, row in memory_rows(sources):
            total.update(json.dumps(dict(row), default=_plain).encode())
    for file in list_files(paths or (), Tally()):
        try:
            with file.open("rb") as stream:
                total.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise BernieError(f"{file} cannot be read: {error.strerror}.") from None
        total.update(suffix_by_name(file).encode())
    return total.hexdigest()


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def memory_rows(data: Sources) -> Iterator[Row]:
    return read_memory(data, name_of(data))
