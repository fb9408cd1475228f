"""Write results to a file in the format that its ending names: whole, or not at all."""

import io
import os
import pickle
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from bernie.data.folders import output_path
from bernie.data.result_parquet import write_parquet
from bernie.data.result_xlsx import fitting_excel, write_xlsx
from bernie.data.text import StrPath
from bernie.data.writers import UNREADABLE, Result, flatten, write_csv, write_jsonl
from bernie.errors import BernieError
from bernie.options import full_path

_ENDINGS = (".jsonl", ".parquet", ".xlsx", ".csv")


def write_results(
    results: Iterable[Result],
    path: StrPath,
    *,
    overwrite: bool = False,
    about: dict[str, str] | None = None,
) -> int:
    """Write what `predict`, `stream` or `stream_embeddings` gave, and return how many there were.

    The ending of `path` is .jsonl, .parquet, .xlsx, or .csv for a CSV that Excel opens rightly.
    A Parquet file keeps `about` as its metadata.
    """
    file, count = check_output(path, overwrite), 0
    partial = file.with_name(f".bernie-{uuid.uuid4().hex[:12]}.partial")

    def counted() -> Iterator[Result]:
        nonlocal count
        for result in results:
            count += 1
            yield result

    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        stream = partial.open("xb")
    except OSError as error:
        raise BernieError(f"{path} cannot be written: {error.strerror}.") from None
    try:
        with stream:
            if file.exists():
                shutil.copymode(file, partial)
            _write(counted(), stream, Path(path).suffix.lower(), file.parent, about)
        partial.replace(check_output(path, overwrite))  # one may have been made meanwhile
    finally:
        partial.unlink(missing_ok=True)
    return count


def check_output(
    path: StrPath,
    overwrite: bool,
    source: StrPath | None = None,
    flag: str = "--out",
    endings: tuple[str, ...] = _ENDINGS,
) -> Path:
    """The file to write. It is never the `source` of the inputs, whose texts results lack."""
    file = Path(full_path(output_path(path)))
    if Path(path).suffix.lower() not in endings:
        raise BernieError(f"{flag} {path}: end the name with {', '.join(endings)} for its format.")
    if not os.path.exists(file):  # noqa: PTH110 - Path's raises for a name that is too long
        return file
    if not file.is_file():
        raise BernieError(f"{flag} {path} is a folder or a device. Name a file.")
    if source is not None and os.path.samestat(file.stat(), _stat(source) or file.parent.stat()):
        raise BernieError(f"{flag} {path} is the input, which would be lost. Name a new file.")
    if not overwrite:
        raise BernieError(f"{path} exists. Name a new file, or give --overwrite to replace it.")
    return file


def _stat(source: StrPath) -> os.stat_result | None:
    try:
        return os.fstat(0) if source == "-" else Path(full_path(source)).stat()
    except OSError:
        return None


def _write(
    results: Iterator[Result],
    stream: IO[bytes],
    ending: str,
    folder: Path,
    about: dict[str, str] | None,
) -> None:
    if ending == ".jsonl":
        with io.TextIOWrapper(stream, "utf-8", newline="") as text:
            return write_jsonl(results, text)
    # A table's columns come first, but any result may add one. So results wait on disk.
    with tempfile.TemporaryFile(dir=folder) as spool:
        header: dict[str, Any] = {}
        for result in fitting_excel(results) if ending == ".xlsx" else results:
            pickle.dump(result, spool)
            header.update(dict.fromkeys(flatten(result)))
        replay = _replayer(spool)
        columns = sorted(header, key=lambda key: (key != "id", key == UNREADABLE))
        if ending == ".parquet":
            write_parquet(replay, stream, about)
        elif ending == ".xlsx":
            write_xlsx(replay(), stream, columns)
        else:  # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark
            with io.TextIOWrapper(stream, "utf-8-sig", newline="") as text:
                write_csv(replay(), text, columns)


def _replayer(spool: IO[bytes]) -> Callable[[], Iterator[Result]]:
    end = spool.tell()

    def replay() -> Iterator[Result]:
        spool.seek(0)
        while spool.tell() < end:
            yield pickle.load(spool)

    return replay
