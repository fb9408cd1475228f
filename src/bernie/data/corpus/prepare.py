"""Prepare a corpus, on all cores when it is large, or find it already prepared."""

import hashlib
import json
import os
import pickle
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Any

from bernie.data.corpus.annotate import Annotator
from bernie.data.corpus.cache import kept_store, temporary_store
from bernie.data.corpus.dialogues import read_dialogues
from bernie.data.corpus.documents import read_documents
from bernie.data.corpus.sources import Sources, as_paths, digest, name_of
from bernie.data.corpus.store import VERSION, Chunk, Corpus
from bernie.data.corpus.terms import read_terms
from bernie.data.folders import output_path
from bernie.data.text import StrPath, expand
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note
from bernie.options import ReadOptions

_CHUNK_BYTES = 1_000_000
_CHUNKS_WITHOUT_POOL = 5  # these take about as long as starting one
_MAX_WORKERS = 12  # about what one reader feeds; each holds its own dictionary and lexicon
_REPORT_BYTES = 100_000_000


def prepare_corpus(
    sources: Sources,
    tokenizer: Tokenizer,
    *,
    lexicons: Iterable[StrPath] = (),
    phrases: Iterable[StrPath] = (),
    options: ReadOptions,
    cache: StrPath | None = None,
) -> Corpus:
    """Documents from files, folders or rows in memory. `lexicons` list entities.

    The store is kept in the folder `cache`. Without one, it lasts only as long as the result.
    """
    return _prepare(sources, tokenizer, lexicons, phrases, options, cache, turns=False)


def prepare_dialogues(
    path: Sources,
    tokenizer: Tokenizer,
    *,
    lexicons: Iterable[StrPath] = (),
    phrases: Iterable[StrPath] = (),
    options: ReadOptions,
    cache: StrPath | None = None,
) -> Corpus:
    """The same store, in which a document is a dialogue and a sentence is a turn."""
    return _prepare(path, tokenizer, lexicons, phrases, options, cache, turns=True)


def _prepare(
    sources: Sources,
    tokenizer: Tokenizer,
    lexicons: Iterable[StrPath],
    phrases: Iterable[StrPath],
    options: ReadOptions,
    cache: StrPath | None,
    turns: bool,
) -> Corpus:
    if isinstance(sources, Iterator):
        sources = list(sources)  # it is read twice: for the fingerprint, then for the text
    name = name_of(sources)
    terms = [read_terms(paths, options.encoding) for paths in (lexicons, phrases)]
    inputs = [VERSION, turns, digest(sources), options.for_fingerprint(), terms]
    settings = tokenizer.bert_settings  # by which earlier releases knew the stores that they kept
    inputs += [tokenizer.vocabulary, asdict(settings) if settings else tokenizer.definition]
    fingerprint = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:32]

    def build() -> Iterator[Chunk]:
        note(f"Preparing {name}")
        documents = (read_dialogues if turns else read_documents)(sources, options, tokenizer)
        done = _annotate(_batches(documents), Annotator(tokenizer, terms[0], terms[1], turns))
        return _report(done, name, has_terms=any(terms))

    if cache is None:
        corpus = temporary_store(fingerprint, name, build)
    else:
        corpus = kept_store(_outside(sources, cache), fingerprint, name, build)
    note(
        f"{name}: {len(corpus.document_starts) - 1:,} {'dialogues' if turns else 'documents'} "
        f"({len(corpus.held_out):,} held out), {len(corpus.sentence_starts) - 1:,} "
        f"{'turns' if turns else 'sentences'}, {len(corpus.ids):,} tokens."
    )
    return corpus


def _outside(sources: Sources, cache: StrPath) -> Path:
    folder = output_path(cache)
    for path in as_paths(sources) or ():
        if folder.resolve().is_relative_to(expand(path).resolve()):
            raise BernieError(
                f"--corpus-cache {cache} is inside {path}, so it would be read as text.\n"
                "Give a folder outside the corpus."
            )
    return folder


def _batches(documents: Iterable[str]) -> Iterator[list[str]]:
    batch, size, total = [], 0, 0
    for document in documents:
        batch.append(document)
        size += len(document.encode())
        if size >= _CHUNK_BYTES:
            yield batch
            if (total + size) // _REPORT_BYTES > total // _REPORT_BYTES:
                note(f"  {(total + size) / 1e6:,.0f} MB read")
            batch, size, total = [], 0, total + size
    if batch:
        yield batch


def _annotate(batches: Iterator[list[str]], annotator: Annotator) -> Iterator[tuple[int, Chunk]]:
    head = list(islice(batches, _CHUNKS_WITHOUT_POOL + 1))
    if len(head) <= _CHUNKS_WITHOUT_POOL:
        yield from zip(map(len, head), map(annotator, head), strict=True)
    else:
        yield from _in_pool(chain(head, batches), annotator)


def _report(done: Iterable[tuple[int, Chunk]], name: str, *, has_terms: bool) -> Iterator[Chunk]:
    blank = listed = 0
    for given, chunk in done:
        blank += given - len(chunk.hashes)
        listed += chunk.listed
        yield chunk
    if blank:
        note(f"{name}: skipped {blank:,} documents that hold only invisible characters.")
    if has_terms and not listed:
        note(
            f"{name}: none of the listed terms occurs. Check that they are spelled as in the text."
        )


def _in_pool(batches: Iterable[list[str]], annotator: Annotator) -> Iterator[tuple[int, Chunk]]:
    # Unlike multiprocessing, loky neither forks torch's threads nor runs the user's script again.
    from joblib.externals import loky
    from joblib.externals.loky.backend import resource_tracker

    workers = min(loky.cpu_count(), _MAX_WORKERS)
    # Sent with each worker's start, it would hold up the next until that one had read it.
    scratch = tempfile.TemporaryDirectory()
    # It holds the user's terms, so loky removes it if this process is killed.
    resource_tracker.register(scratch.name, "folder")
    (path := Path(scratch.name) / "annotator").write_bytes(pickle.dumps(annotator))
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=[path, os.getpid()]
    )
    waiting: deque[Any] = deque()  # bounded, so that memory stays flat
    try:
        for batch in batches:
            waiting.append(pool.submit(_work, batch))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except loky.BrokenProcessPool as error:
        raise BernieError(
            "A process that was preparing the corpus died, most likely for lack of memory.\n"
            "Use fewer with LOKY_MAX_CPU_COUNT=1."
        ) from error
    finally:
        pool.shutdown()
        scratch.cleanup()
        resource_tracker.unregister(scratch.name, "folder")


_annotator: Annotator  # in a worker


def _start_worker(path: Path, parent: int) -> None:
    global _annotator
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    _annotator = pickle.loads(path.read_bytes())


def _exit_with(parent: int) -> None:
    """A worker would otherwise outlive a parent that was killed, and keep its text in memory."""
    import psutil

    try:
        psutil.Process(parent).wait()
    finally:
        os._exit(1)


def _work(batch: list[str]) -> tuple[int, Chunk]:
    return len(batch), _annotator(batch)
