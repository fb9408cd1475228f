"""The Parquet file of texts and their vectors, which `embed --out` writes and `search` reads."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from bernie.data.batch import Floats, Ints
from bernie.data.result_files import write_results
from bernie.data.text import StrPath, expand
from bernie.data.writers import Result
from bernie.errors import BernieError

FORMAT_VERSION, _KEY = 1, "bernie"
_ROWS_AT_ONCE = 8192


class Origin(BaseModel):
    """What made the vectors."""

    format_version: int = FORMAT_VERSION
    model: str  # its name, for messages
    fingerprint: str
    prompt: str


def write_vectors(rows: Iterable[Result], origin: Origin, path: StrPath, overwrite: bool) -> int:
    return write_results(rows, path, overwrite=overwrite, about={_KEY: origin.model_dump_json()})


def origin_of(path: StrPath) -> Origin | None:
    """None for any other file than one of vectors."""
    if not (str(path).lower().endswith(".parquet") and expand(path).is_file()):
        return None
    with _opened(path) as file:
        if (about := (file.schema_arrow.metadata or {}).get(_KEY.encode())) is None:
            return None
        origin = Origin.model_validate_json(about)
    if origin.format_version > FORMAT_VERSION:
        raise BernieError(f"A newer Bernie wrote {path}. Upgrade Bernie to search it.")
    return origin


def row_count(path: StrPath) -> int:
    with _opened(path) as file:
        return file.metadata.num_rows


def vector_blocks(path: StrPath) -> Iterator[tuple[Floats, NDArray[np.bool_]]]:
    """Some vectors at a time, and which of their texts are blank."""
    import pyarrow.compute as pc

    with _opened(path) as file:
        for batch in _batches(file, ["text", "embedding"]):
            blank = np.asarray(pc.equal(pc.utf8_trim_whitespace(batch.column("text")), ""))
            values = batch.column("embedding").flatten().to_numpy()
            yield values.astype(np.float32, copy=False).reshape(batch.num_rows, -1), blank


def documents_at(path: StrPath, indices: Ints) -> dict[int, Result]:
    """The `text` and any `id` of these rows."""
    found: dict[int, Result] = {}
    wanted, first = np.unique(indices), 0
    with _opened(path) as file:
        for batch in _batches(file, ["id"] * ("id" in file.schema.names) + ["text"]):
            own = wanted[slice(*wanted.searchsorted([first, first + batch.num_rows]))]
            found.update(zip(own.tolist(), batch.take(own - first).to_pylist(), strict=True))
            first += batch.num_rows
    return found


def _batches(file: Any, columns: list[str]) -> Iterator[Any]:
    """A row group at a time: over a whole file, the reader would keep all that it has read."""
    for group in range(file.num_row_groups):
        yield from file.iter_batches(_ROWS_AT_ONCE, [group], columns)


@contextmanager
def _opened(path: StrPath) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(expand(path), pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, KeyError, ValidationError) as error:
        cause = str(error).partition("\n")[0]
        raise BernieError(f"{path} cannot be read as Parquet: {cause}") from None
