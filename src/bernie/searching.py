"""What an embedder does with files: saves their vectors, searches them, is scored on them."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bernie.data.batch import Floats
from bernie.data.chunks import chunks
from bernie.data.readers import read_inputs, read_labelled
from bernie.data.readers.fields import Documents, Pairs, Texts
from bernie.data.readers.sources import is_path
from bernie.data.records import LabelledSet, Record
from bernie.data.text import StrPath
from bernie.data.unreadable import flagged
from bernie.data.vector_files import (
    Origin,
    documents_at,
    origin_of,
    row_count,
    vector_blocks,
    write_vectors,
)
from bernie.errors import BernieError
from bernie.options import ReadOptions, require_choice, with_saved_columns
from bernie.tasks.base import Result
from bernie.tasks.embed import Embed
from bernie.tasks.retrieval.top_k import TopK
from bernie.tasks.vectors import Role

if TYPE_CHECKING:
    from bernie.predictor import Predictor

Rerank = Callable[[list[Record]], list[float]]
HITS_AT_ONCE = 2**18
Embedded = tuple[list[Record], list[Result], Floats]  # each result has only its id and flags


def read_texts(
    model: "Predictor", data: Any, role: Role | None, options: ReadOptions
) -> Iterator[Record]:
    """A model that was trained on pairs knows the column of its queries, and of its documents."""
    if role is not None:
        require_choice("role", role, ("query", "document"))
    saved = dict(model.spec.columns)
    second = saved.pop("pair", None)
    # In a file without a header, that number may well be the column of the ids.
    if second and (role is None or second.isdecimal()):
        saved = {}
    elif second and role == "document":
        saved["text"] = second
    fields = Documents(pair=False) if role == "document" else Texts(pair=False)
    data = [data] if isinstance(data, dict) else data
    return read_inputs(data, with_saved_columns(options, saved), fields, parts=model.parts)


def embedded(
    model: "Predictor", records: Iterator[Record], role: Role | None
) -> Iterator[Embedded]:
    embedder = model.embedder
    for chunk in chunks(records):
        windows = embedder.windows([record.text for record in chunk], role)
        results = flagged(chunk, [{}] * len(chunk), windows, model.tokenizer)
        yield chunk, list(results), embedder.run(windows, model.backend)


def save_vectors(
    model: "Predictor", records: Iterator[Record], role: Role, path: StrPath, overwrite: bool
) -> int:
    rows = (
        result | {"text": record.text, "embedding": vector}
        for chunk in embedded(model, records, role)
        for record, result, vector in zip(*chunk, strict=True)
    )
    return write_vectors(rows, _origin(model, role), path, overwrite)


def _origin(model: "Predictor", role: Role) -> Origin:
    name = Path(model.name).resolve().name  # a file that is passed on should show no folders
    prompt = model.embedder.how.prompt_for(role)
    return Origin(model=name, fingerprint=model.fingerprint, prompt=prompt)


def search(
    model: "Predictor",
    documents: Any,
    queries: Iterator[Record],
    top_k: int,
    rerank: Rerank | None,
    options: ReadOptions,
) -> Iterator[Result]:
    comparable = model.embedder.comparable
    with _vector_file(model, documents, options) as path:
        if not row_count(path):
            raise BernieError(f"{_name(documents)} has no documents to search.")
        for records, results, vectors in embedded(model, queries, "query"):
            count = max(1, HITS_AT_ONCE // top_k)
            for first in range(0, len(records), count):
                own = slice(first, first + count)
                best, asked = TopK(len(records[own]), top_k), comparable(vectors[own])
                for block, blank in vector_blocks(path):
                    best.add_vectors(asked, comparable(block), blank)
                hits = _hits(best, documents_at(path, best.indices))
                if rerank:
                    _rerank(records[own], hits, rerank)
                for result, found in zip(results[own], hits, strict=True):
                    yield result | {"hits": found}


@contextmanager
def _vector_file(model: "Predictor", documents: Any, options: ReadOptions) -> Iterator[StrPath]:
    """Texts are embedded into a file of their own, so that memory does not grow with them."""
    if _holds_vectors(model, documents):
        yield documents
        return
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "documents.parquet")
        records = read_texts(model, documents, "document", options)
        save_vectors(model, records, "document", path, overwrite=False)
        yield path


def _holds_vectors(model: "Predictor", documents: Any) -> bool:
    """Whether they are a file from `embed --out`. One that this model cannot search is refused."""
    if not (found := is_path(documents) and origin_of(documents)):
        return False
    wanted, path = _origin(model, "document"), os.fspath(documents)
    if found.fingerprint != wanted.fingerprint:
        other = "another version of it" if found.model == wanted.model else found.model
        raise BernieError(
            f"The vectors in {path} cannot be compared with those of the model {wanted.model}: "
            f"they were made by {other}.\nSearch with that model, or embed the documents again."
        )
    if found.prompt != wanted.prompt:
        raise BernieError(
            f"The texts in {path} were embedded with the prompt {found.prompt!r}, and documents "
            f"need {wanted.prompt!r}.\nEmbed them again, without --role."
        )
    return True


def _hits(best: TopK, documents: dict[int, Result]) -> list[list[Result]]:
    return [
        [{"index": i, **documents[i], "score": score} for i, score in row] for row in best.found()
    ]


def _rerank(queries: list[Record], hits: list[list[Result]], rerank: Rerank) -> None:
    each = zip(queries, hits, strict=True)
    scores = iter(rerank([replace(q, pair=hit["text"]) for q, own in each for hit in own]))
    for own in hits:
        for hit in own:
            hit["score"] = next(scores)
        own.sort(key=lambda hit: -hit["score"])


def scoring_task(
    model: "Predictor", data: Any, documents: Any, column: str | None, options: ReadOptions
) -> tuple[Embed, LabelledSet]:
    """The task that this file of pairs sets. `column` is that of the `documents`."""
    how = model.embedder.how
    reading = with_saved_columns(options, model.spec.columns)
    labelled = read_labelled(data, reading, Pairs("embed"), parts=model.parts)
    task = Embed(Embed.describe(labelled), model.tokenizer, model.window).using(how)
    if documents is None:
        task.require_rivals(labelled.name, labelled.records)
    else:
        own, saved = ReadOptions(encoding=options.encoding, text_column=column), None
        if _holds_vectors(model, documents):
            own, saved = ReadOptions(text_column="text"), (v for v, _ in vector_blocks(documents))
        texts = [record.text for record in read_texts(model, documents, "document", own)]
        task.search_in(_name(documents), texts, saved, labelled.records)
    return task, labelled


def _name(data: Any) -> str:
    return os.fspath(data) if is_path(data) else "the given data"
