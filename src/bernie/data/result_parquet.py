"""Results as Parquet, with the fields and the nesting that they have in JSON."""

from collections.abc import Callable, Iterator
from typing import IO, Any

from bernie.data.writers import UNREADABLE, Result, to_json

_BATCH_VALUES = 2**18  # held as Python objects at a time
_GROUP_BYTES = 2**26  # the writer keeps every row group's statistics, so they should be few


def write_parquet(
    replay: Callable[[], Iterator[Result]], stream: IO[bytes], about: dict[str, str] | None = None
) -> None:
    """Results are read twice, since the first may not show a type: an empty list has none."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types: dict[str, Any] = {}  # None where values of several types must be spelled as text
    for batch in _batches(replay()):
        for key in dict.fromkeys(key for result in batch for key in result):
            types[key] = _widened(types.get(key, pa.null()), [result.get(key) for result in batch])
    types = {key: None if _has_no_fields(kind) else kind for key, kind in types.items()}
    types.pop(UNREADABLE, None)
    types[UNREADABLE] = pa.bool_()
    schema = pa.schema((key, pa.string() if kind is None else kind) for key, kind in types.items())
    mixed = [key for key, kind in types.items() if kind is None]

    with pq.ParquetWriter(stream, schema.with_metadata(about or {})) as writer:
        group, size = [], 0
        for batch in _batches(replay()):
            for result in batch:
                result.setdefault(UNREADABLE, False)
                result.update({key: _as_text(result.get(key)) for key in mixed})
            group.append(pa.RecordBatch.from_pylist(batch, schema))
            if (size := size + group[-1].nbytes) >= _GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))


def _widened(known: Any, values: list[Any]) -> Any:
    """A type that holds these values too. None if there is none, as for the ids 7 and "a"."""
    import pyarrow as pa

    if known is None or len({type(value) for value in values} - {type(None)}) > 1:
        return None
    try:
        schemas = [pa.schema({"": kind}) for kind in (known, pa.array(values).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except (pa.ArrowException, OverflowError):
        return None


def _has_no_fields(kind: Any) -> bool:
    """Parquet cannot hold an object, at any depth, that is empty in every row."""
    import pyarrow as pa

    if kind is None:
        return False
    inner = (kind.field(number).type for number in range(kind.num_fields))
    return kind == pa.struct([]) or any(map(_has_no_fields, inner))


def _as_text(value: Any) -> str | None:
    if isinstance(value, list | tuple | dict):
        return to_json(value)
    return None if value is None else str(value)


def _batches(results: Iterator[Result]) -> Iterator[list[Result]]:
    batch, size = [], 0
    for result in results:
        batch.append(result)
        size += sum(len(v) + 1 if hasattr(v, "__len__") else 1 for v in result.values())
        if size >= _BATCH_VALUES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
