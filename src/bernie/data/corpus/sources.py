"""What a user may name as a corpus: files, folders, or rows in memory."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from bernie.data.text import StrPath, open_text
from bernie.errors import BernieError, note

Sources = Any  # a path, several paths, a list of dicts, a DataFrame or a datasets.Dataset
Lines = Iterator[tuple[int, str]]
Rows = Iterator[tuple[str, Any]]  # each with its place, for messages

_NOT_DATA = re.compile(r"(readme|licen[cs]e)(\.\w+)?", re.IGNORECASE)
_OPENS_JSON = re.compile(r'\s*(\{\s*"[^"]*"\s*:|\[\s*(\{\s*("|$)|\[\s*"|"[^"]*",)|\[\s*$)')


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
    return ", ".join(map(os.fspath, paths[:3])) + more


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
            total.update(json.dumps(row, default=_plain).encode())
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


def memory_rows(data: Sources) -> Rows:
    if hasattr(data, "itertuples"):
        columns = list(map(str, data.columns))
        data = (dict(zip(columns, row, strict=True)) for row in data.itertuples(False, None))
    if isinstance(data, Mapping) or not (isinstance(data, Iterable) or hasattr(data, "__len__")):
        raise BernieError(
            f"A {type(data).__name__} is not a corpus. Give paths, a list of dicts, a DataFrame "
            "or one split of a Dataset."
        )
    for number, row in enumerate(data, 1):
        yield f"the given data, row {number}", row


def first_text(lines: Lines) -> tuple[str, Lines]:
    """The first line that is not blank, and the lines from that one on."""
    for number, line in lines:
        if line.strip():
            return line, chain([(number, line)], lines)
    return "", lines


def is_json(file: Path, first_line: str) -> bool:
    suffix = suffix_of(file)
    return suffix in (".json", ".jsonl", ".ndjson") or bool(_OPENS_JSON.match(first_line))


def json_rows(file: Path, lines: Lines, encoding: str) -> Rows:
    """The values of a JSON Lines file, or the items of a file that is one JSON array."""
    first, lines = first_text(lines)
    if re.match(r"\s*(\[\s*[\[{]|[\[{]\s*$)", first) and suffix_of(file) != ".jsonl":
        with open_text(file, encoding) as stream:
            whole = _parse(stream.read(), file, 0)
        for number, row in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield f"{file}, item {number}", row
        return
    for number, line in lines:
        if line.strip():
            yield f"{file}, line {number}", _parse(line, file, number - 1)


def _parse(text: str, file: Path, lines_before: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise BernieError(
            f"{file}, line {lines_before + error.lineno}: not valid JSON ({error.msg}, column "
            f"{error.colno}).\nMend or remove the line."
        ) from None


class Tally:
    """Counts what a reader skipped or chose, to report each kind once."""

    def __init__(self) -> None:
        self.kinds: dict[str, tuple[int, str]] = {}

    def add(self, kind: str, where: StrPath) -> None:
        count, first = self.kinds.get(kind, (0, os.fspath(where)))
        self.kinds[kind] = count + 1, first

    def report(self) -> None:
        for kind, (count, first) in self.kinds.items():
            note(f"{first}{f' and {count - 1:,} more' if count > 1 else ''}: {kind}.")
