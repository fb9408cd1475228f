"""Turn a path into lines of text: a plain or compressed file, a .zip of one file, or "-" (stdin).

An `encoding` of None marks a file that --encoding does not cover, and that must be UTF-8.
"""

import bz2
import codecs
import gzip
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from bernie.errors import BernieError

StrPath = str | os.PathLike[str]

_COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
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
    """The ending that tells the format, under any compression."""
    file = Path(os.fspath(path).lower())
    return Path(file.stem).suffix if file.suffix in (*_COMPRESSED, ".zip") else file.suffix


def read_lines(
    path: StrPath, encoding: str | None = None, *, limit: int | None = None, ends: bool = False
) -> Iterator[tuple[int, str]]:
    """Yield (number from 1, line), with its own ending if `ends`.

    A line above `limit` is refused unread.
    """
    number, size = 0, -1 if limit is None else limit + 3
    with _open(path, encoding, newline="") as stream:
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
            raise _undecodable(f"{display_name(path)}, line {number}", encoding) from None


@contextmanager
def open_text(path: StrPath, encoding: str | None = None) -> Iterator[TextIO]:
    """Open a text stream in which every line ends in a line feed."""
    try:
        with _open(path, encoding) as stream:
            yield stream
    except UnicodeError:
        if expand(path).is_file():
            for _ in read_lines(path, encoding):  # fails again, and knows the line
                pass
        raise _undecodable(display_name(path), encoding) from None


def require_file(path: StrPath) -> Path:
    name, file = os.fspath(path), expand(path)
    if not os.path.exists(file):  # noqa: PTH110 - Path's raises when given a text, as too long
        like_text = len(name) > 255 or not (suffix_of(name)[1:].isalnum() or os.sep in name)
        hint = ' In Python, put a text in a list: ["..."].' * like_text
        raise BernieError(f"{name[:200]}: no such file. Check the path.{hint}")
    if file.is_dir():
        raise BernieError(f"{name} is a folder. Name a file in it.")
    return file


@contextmanager
def _open(path: StrPath, encoding: str | None, newline: str | None = None) -> Iterator[TextIO]:
    encoding = encoding or "utf-8"
    try:
        is_utf8 = "\ufeff".encode(encoding, "ignore") == "\ufeff".encode()
    except LookupError:
        raise BernieError(
            f"Unknown --encoding {encoding!r}. Common ones are utf-8, gb18030, big5 and utf-16."
        ) from None
    with ExitStack() as stack:
        codec = "utf-8-sig" if is_utf8 else encoding
        stream = io.TextIOWrapper(_open_bytes(path, stack), codec, newline=newline)
        stack.callback(stream.detach)  # standard input must stay open
        try:
            yield stream
        except (OSError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise BernieError(f"{display_name(path)} is damaged or unreadable ({error}).") from None


def _open_bytes(path: StrPath, stack: ExitStack) -> Any:
    if path == "-":
        return sys.stdin.buffer
    file = require_file(path)
    try:
        if decompress := _COMPRESSED.get(file.suffix.lower()):
            return stack.enter_context(decompress(file))
        if file.suffix.lower() != ".zip":
            return stack.enter_context(file.open("rb"))
        archive = stack.enter_context(zipfile.ZipFile(file))
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if len(names) != 1:
            raise BernieError(f"{file} holds {len(names)} files. Unpack it and name one of them.")
        return stack.enter_context(archive.open(names[0]))
    except (OSError, zipfile.BadZipFile, RuntimeError) as error:  # RuntimeError: a password
        raise BernieError(f"{file} cannot be opened: {error}") from None


def _undecodable(where: str, encoding: str | None) -> BernieError:
    if encoding is None:
        return BernieError(f"{where}: the bytes are not UTF-8 text. Save this file as UTF-8.")
    used = codecs.lookup(encoding).name
    others = ", ".join(f"{name} for {use}" for name, use in _ENCODINGS.items() if name != used)
    return BernieError(
        f"{where}: the bytes are not {encoding} text.\n"
        f"Name the encoding, which all data files must share: --encoding {others}."
    )
