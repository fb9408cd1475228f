"""Groups a stream of records into the chunks that prediction works on."""

from collections.abc import Iterable, Iterator

from bernie.data.records import Record

# Records are sorted by length within a chunk, and a chunk is all that is held in memory.
CHUNK_CHARS = 200_000
CHUNK_RECORDS = 4096


def chunks(records: Iterable[Record], labels: int = 0) -> Iterator[list[Record]]:
    chunk, chars = [], 0
    for record in records:
        chunk.append(record)
        chars += len(record.text) + len(record.pair or "")
        if chars >= CHUNK_CHARS or len(chunk) == CHUNK_RECORDS:
            yield chunk
            chunk, chars = [], 0
    if chunk:
        yield chunk
