"""Groups a stream of records into the chunks that prediction works on."""

from collections.abc import Iterable, Iterator

from bernie.data.pauses import LastBeforePause
from bernie.data.records import Record

# Records are sorted by length within a chunk, and a chunk is all that is held in memory.
CHUNK_CHARS = 200_000
CHUNK_RECORDS = 4096
CHUNK_SCORES = 2**20  # records x labels
CHUNK_TOKEN_SCORES = 2**24  # characters x labels, where each token may be scored


def chunks(
    records: Iterable[Record], labels: int = 0, *, per_token: bool = True
) -> Iterator[list[Record]]:
    """`per_token` says that the model may score its labels at every token, as a tagger does."""
    labels = max(labels, 1)
    most_records = min(CHUNK_RECORDS, CHUNK_SCORES // labels)
    most_chars = min(CHUNK_CHARS, CHUNK_TOKEN_SCORES // labels) if per_token else CHUNK_CHARS
    chunk, chars = [], 0
    for record in records:
        chunk.append(record)
        chars += len(record.text) + len(record.pair or "")
        if chars >= most_chars or len(chunk) >= most_records or type(record) is LastBeforePause:
            yield chunk
            chunk, chars = [], 0
    if chunk:
        yield chunk
