"""Turn a path into lines of text: a plain file, a .gz, a .zip of one file, or "-" for stdin."""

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


def display_name(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_lines(
    path: StrPath, encoding: str = "utf-8", *, limit: int | None = None
) -> Iterator[tuple[int, str]]:
    """Yield (number from 1, line without its ending). A line above `limit` is refused unread."""
    number, size = 0, -1 if limit is None else limit + 2
    with _open(path, encoding) as stream:
        try:
            for number, line in enumerate(iter(partial(stream.readline, size), ""), 1):
                if len(line) == size:
                    raise BernieError(
                        f"{display_name(path)}, line {number}: the line has over {limit:,} "
                        "characters. Split it into smaller records."
                    )
                yield number, line.removesuffix("\n").removeprefix("\ufeff")
        except UnicodeError as error:
            # Bytes are decoded a block ahead of the line that was last returned.
            ahead = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            number += len((ahead + b".").splitlines())
            raise _undecodable(f"{display_name(path)}, line {number}", encoding) from None


@contextmanager
def open_text(path: StrPath, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Open a text stream in which every line ends in a line feed."""
    try:
        with _open(path, encoding) as stream:
            yield stream
    except UnicodeError:
        if Path(path).is_file():
            for _ in read_lines(path, encoding):  # fails again, and knows the line
                pass
        raise _undecodable(display_name(path), encoding) from None


def require_file(path: StrPath) -> None:
    if Path(path).is_dir():
        raise BernieError(f"{os.fspath(path)} is a folder. Name a file in it.")
    if not Path(path).exists():
        raise BernieError(f"{os.fspath(path)}: no such file. Check the path.")


@contextmanager
def _open(path: StrPath, encoding: str) -> Iterator[TextIO]:
    try:
        is_utf8 = "\ufeff".encode(encoding, "ignore") == "\ufeff".encode()
    except LookupError:
        raise BernieError(
            f"Unknown --encoding {encoding!r}. Common ones are utf-8, gb18030, big5 and utf-16."
        ) from None
    with ExitStack() as stack:
        stream = io.TextIOWrapper(_open_bytes(path, stack), "utf-8-sig" if is_utf8 else encoding)
        stack.callback(stream.detach)  # standard input must stay open
        try:
            yield stream
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise BernieError(f"{os.fspath(path)}: the archive is damaged ({error}).") from None


def _open_bytes(path: StrPath, stack: ExitStack) -> Any:
    if path == "-":
        return sys.stdin.buffer
    require_file(path)
    file = Path(path)
    try:
        if file.suffix.lower() == ".gz":
            return stack.enter_context(gzip.open(file))
        if file.suffix.lower() != ".zip":
            return stack.enter_context(file.open("rb"))
        archive = stack.enter_context(zipfile.ZipFile(file))
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if len(names) != 1:
            raise BernieError(f"{file} holds {len(names)} files. Unpack it and name one of them.")
        return stack.enter_context(archive.open(names[0]))
    except (OSError, zipfile.BadZipFile, RuntimeError) as error:  # RuntimeError: a password
        raise BernieError(f"{file} cannot be opened: {error}") from None


def _undecodable(where: str, encoding: str) -> BernieError:
    return BernieError(
        f"{where}: the bytes are not {encoding} text.\n"
        "Name the file's encoding: --encoding gb18030 for Chinese Windows (GBK), utf-16 for "
        "Excel's Unicode text, cp1252 for Western Windows."
    )
