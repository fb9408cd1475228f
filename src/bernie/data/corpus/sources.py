"""What a user may name as a corpus: files, folders, or rows in memory."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from pathlib import Path
from typing import Any

from bernie.data.readers.json_files import looks_like_json, read_json
from bernie.data.readers.table import Line, Row, peek
from bernie.data.readers.typed_files import read_memory
from bernie.data.text import StrPath, read_lines
from bernie.errors import BernieError

Sources = Any  # a path, several paths, a list of dicts, a DataFrame or a datasets.Dataset

_NOT_DATA = re.compile(r"(readme|licen[cs]e)(\.\w+)?", re.IGNORECASE)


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


def list_files(paths: Iterable[StrPath]) -> list[Path]:
    """Each file, and each folder's files in name order, but not hidden ones, READMEs, licences."""
    files = []
    for path in map(Path, paths):
        if os.path.isfile(path):  # noqa: PTH113 - Path's raises when given a text, as too long
            files.append(path)
        elif os.path.isdir(path):  # noqa: PTH112
            found = sorted(file for file in path.rglob("*") if _is_data(file, path))
            if not found:
                raise BernieError(f"The folder {path} holds no data files.")
            files += found
        else:
            raise BernieError(f"{str(path)[:300]}: no such file or folder. Check the path.")
    return files


def _is_data(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
    return file.is_file() and not hidden and not _NOT_DATA.fullmatch(file.name)


def suffix_of(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz").removesuffix(".zip")).suffix


def digest(sources: Sources) -> str:
    """A hash of all that decides what is read: contents and suffixes, but not names or dates."""
    total = hashlib.sha256()
    paths = as_paths(sources)
    if paths is None:
        for _, row in memory_rows(sources):
            total.update(json.dumps(dict(row), default=_plain).encode())
    for file in list_files(paths or ()):
        try:
            with file.open("rb") as stream:
                total.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise BernieError(f"{file} cannot be read: {error.strerror}.") from None
        total.update(suffix_of(file).encode())
    return total.hexdigest()


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def memory_rows(data: Sources) -> Iterator[Row]:
    return read_memory(data, name_of(data))


def open_file(file: Path, encoding: str) -> tuple[str, Iterator[Line], Iterator[Row] | None]:
    """The first line with text, the lines from there on, and their rows if they are JSON."""
    head, lines = peek(dropwhile(lambda line: not line[1].strip(), read_lines(file, encoding)), 4)
    texts, suffix = [line for _, line in head], suffix_of(file)
    by_line = suffix in (".jsonl", ".ndjson")
    is_json = by_line or suffix == ".json" or looks_like_json(texts)
    rows = read_json(lines, str(file), by_line=by_line) if is_json else None
    return texts[0] if texts else "", lines, rows
