"""Read Parquet so that a column costs time and memory only if it is used."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from bernie.data.readers.header import known_columns, named_columns
from bernie.data.readers.names import fold
from bernie.data.readers.table import Row
from bernie.data.readers.typed_files import with_class_names
from bernie.data.text import open_seekable
from bernie.errors import BernieError
from bernie.options import ReadOptions

_BATCH_ROWS = 1024


def read_parquet(path: str, options: ReadOptions) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with open_seekable(path) as stream:
            file = pq.ParquetFile(stream, buffer_size=2**16, pre_buffer=False)
            about = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
            rows = _rows(file, path, options)
            yield from with_class_names(rows, about.get("info", {}).get("features"))
    except (pa.ArrowException, OSError) as error:
        raise BernieError(f"{path} cannot be read as Parquet: {error}") from None


def _rows(file: Any, path: str, options: ReadOptions) -> Iterator[Row]:
    schema, usual = file.schema_arrow, known_columns(options) | named_columns(options)
    numbers = {str(value) for option, value in vars(options).items() if option.endswith("_column")}
    wanted = [
        field.name
        for number, field in enumerate(schema, 1)
        if not _is_bulk(field.type) or fold(field.name) in usual or str(number) in numbers
    ]
    number = 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False):
        columns = dict.fromkeys(schema.names)  # one left unread keeps its name and its number
        columns.update(zip(batch.schema.names, batch.columns, strict=True))
        for index in range(batch.num_rows):
            where = f"{path}, row {(number := number + 1)}"
            yield where, _Cells(columns, index, where)


def _is_bulk(kind: Any) -> bool:
    """Vectors, images and sound: bytes or lists of fractions, at any depth."""
    from pyarrow import types

    inner = [kind.field(i).type for i in range(kind.num_fields)]
    if not inner:
        return "binary" in str(kind)
    is_vector = not types.is_struct(kind) and any(map(types.is_floating, inner))
    return is_vector or any(map(_is_bulk, inner))


class _Cells(Mapping[str, Any]):
    """A row whose cells become Python values only when they are asked for."""

    __slots__ = ("columns", "index", "where")

    def __init__(self, columns: dict[str, Any], index: int, where: str) -> None:
        self.columns, self.index, self.where = columns, index, where

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __contains__(self, key: object) -> bool:
        return key in self.columns

    def __getitem__(self, key: str) -> Any:
        if (column := self.columns[key]) is None:
            return None
        try:
            return column[self.index].as_py()
        except UnicodeError:
            raise BernieError(f"{self.where}: {key} is not UTF-8 text. Correct it.") from None
        except (ValueError, OverflowError):  # a time that Python's own types cannot hold
            return column.slice(self.index, 1).to_string(skip_new_lines=True)[1:-1]
