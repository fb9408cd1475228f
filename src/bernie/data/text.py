"""Turn a path into lines of text: a plain or compressed file, a .zip of one file, or "-" (stdin).

An `encoding` of None marks a file that --encoding does not cover, and that must be UTF-8.
"""

import bz2
import codecs
import gzip
import io
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TextIO

from bernie.errors import BernieError
from bernie.options import Encoding, full_path

StrPath = str | os.PathLike[str]

_COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_PACKED = (*_COMPRESSED, ".zip")
_ENCODINGS = {
    "utf-8": "most files",
    "gb18030": "Chinese Windows (GBK)",
    "utf-16": "Excel's Unicode text",
    "cp1252": "Western Windows",
}


def display_name(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def expand(path: StrPath) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's raises for an unknown user


def suffix_of(path: StrPath) -> str:
    """The ending that tells the format, under any compression. A .zip has that of its file."""
    file = expand(path)
    if file.suffix.lower() != ".zip":
        return suffix_by_name(path)
    with _opening(file), zipfile.ZipFile(require_file(path)) as archive:
        return suffix_by_name(_only_member(archive, file)) or suffix_by_name(path)


def suffix_by_name(path: StrPath) -> str:
    file = Path(os.fspath(path).lower())
    return Path(file.stem).suffix if file.suffix in _PACKED else file.suffix


def encoding_entries(encoding: Encoding | None) -> tuple[str, ...]:
    return (encoding,) if isinstance(encoding, str) else encoding or ()


def encoding_of(path: StrPath, encoding: Encoding | None) -> str:
    """The encoding given for this file, else for the nearest folder around it, else for all."""
    entries = (entry.rpartition("=") for entry in encoding_entries(encoding))
    names = {file and full_path(file): name for file, _, name in entries}
    usual = names.pop("", "utf-8")
    if not names:
        return usual
    places = [path] if path == "-" else [path, *expand(path).absolute().parents]
    return next((names[place] for place in map(full_path, places) if place in names), usual)


def read_lines(
    path: StrPath, encoding: Encoding | None = None, *, limit: int | None = None, ends: bool = False
) -> Iterator[tuple[int, str]]:
    """Yield (number from 1, line), with its own ending if `ends`.

    A line above `limit` is refused unread.
    """
    number, size = 0, -1 if limit is None else limit + 3
    with _open(path, encoding_of(path, encoding), newline="") as stream:
        try:
            for number, line in enumerate(iter(partial(stream.readline, size), ""), 1):
                if len(line) == size:
                    raise BernieError(
                        f"{display_name(path)}, line {number}: the line has over {limit:,} "
                        "characters. Split it into smaller records."
                    )
                yield number, (line if ends else line.rstrip("\r\n")).removeprefix("\ufeff")
        except UnicodeError as error:
            # Bytes are decoded a block ahead of the line that was last returned.
            ahead = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            number += len((ahead + b".").splitlines())
            raise _undecodable(path, f"{display_name(path)}, line {number}", encoding) from None


@contextmanager
def open_text(path: StrPath, encoding: Encoding | None = None) -> Iterator[TextIO]:
    """Open a text stream in which every line ends in a line feed."""
    try:
        with _open(path, encoding_of(path, encoding)) as stream:
            yield stream
    except UnicodeError:
        if expand(path).is_file():
            for _ in read_lines(path, encoding):  # fails again, and knows the line
                pass
        raise _undecodable(path, display_name(path), encoding) from None


def require_file(path: StrPath) -> Path:
    name, file = os.fspath(path), expand(path)
    if not os.path.exists(file):  # noqa: PTH110 - Path's raises when given a text, as too long
        like_text = len(name) > 255 or not (suffix_by_name(name)[1:].isalnum() or os.sep in name)
        hint = ' In Python, put a text in a list: ["..."].' * like_text
        raise BernieError(f"{name[:200]}: no such file. Check the path.{hint}")
    if file.is_dir():
        raise BernieError(f"{name} is a folder. Name a file in it.")
    return file


@contextmanager
def open_seekable(path: StrPath) -> Iterator[IO[bytes]]:
    """For formats that are not read from start to end. A packed file is unpacked to a copy."""
    with _open_bytes(path) as stream, ExitStack() as stack:
        if Path(path).suffix.lower() in _PACKED:
            shutil.copyfileobj(stream, copy := stack.enter_context(tempfile.TemporaryFile()))
            copy.seek(0)
            stream = copy
        yield stream


@contextmanager
def _open(path: StrPath, encoding: str, newline: str | None = None) -> Iterator[TextIO]:
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    with _open_bytes(path) as raw:
        stream = io.TextIOWrapper(raw, codec, newline=newline)
        try:
            yield stream
        finally:
            stream.detach()  # standard input must stay open


@contextmanager
def _open_bytes(path: StrPath) -> Iterator[Any]:
    with ExitStack() as stack:
        stream = _standard_input() if path == "-" else _unpack(require_file(path), stack)
        try:
            yield stream
        except (OSError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise BernieError(f"{display_name(path)} is damaged or unreadable ({error}).") from None


def _standard_input() -> Any:
    """A pipe is read unbuffered: Python aborts at exit if a thread still waits in the buffer."""
    buffer = sys.stdin.buffer
    return buffer if buffer.seekable() else getattr(buffer, "raw", buffer)


def _unpack(file: Path, stack: ExitStack) -> IO[bytes]:
    name = file.name
    with _opening(file):
        stream: IO[bytes] = stack.enter_context(file.open("rb"))
        if file.suffix.lower() == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(stream))
            stream = stack.enter_context(archive.open(name := _only_member(archive, file)))
        decompress = _COMPRESSED.get(Path(name).suffix.lower())
        return stack.enter_context(decompress(stream)) if decompress else stream


@contextmanager
def _opening(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, zipfile.BadZipFile, RuntimeError) as error:  # RuntimeError: a password
        raise BernieError(f"{file} cannot be opened: {error}") from None


def _only_member(archive: zipfile.ZipFile, file: Path) -> str:
    files = (name for name in archive.namelist() if not name.endswith(("/", ".DS_Store")))
    names = [name for name in files if "__MACOSX/" not in name]
    if len(names) != 1:
        raise BernieError(f"{file} holds {len(names)} files. Unpack it and name one of them.")
    return names[0]


def _undecodable(path: StrPath, where: str, encoding: Encoding | None) -> BernieError:
    if encoding is None:
        return BernieError(f"{where}: the bytes are not UTF-8 text. Save this file as UTF-8.")
    used = encoding_of(path, encoding)
    others = [name for name in _ENCODINGS if name != codecs.lookup(used).name]
    return BernieError(
        f"{where}: the bytes are not {used} text.\n"
        f"Name the encoding: --encoding {others[0]} for all data files but lists of terms, "
        f"or --encoding{'=' if path == '-' else ' '}{path}={others[0]} for this one.\n"
        f"Usual ones: {', '.join(f'{name} for {_ENCODINGS[name]}' for name in others)}."
    )
