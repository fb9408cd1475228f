"""The model's one thread, and the batching of many clients' records for it.

There is no timer: a batch is whatever came in while the last one ran. All state belongs to the
event loop, so nothing needs a lock.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from bernie.data.records import MAX_RECORD_CHARS, Record
from bernie.data.sentences import split_sentences
from bernie.errors import BernieError
from bernie.serve.metrics import Metrics
from bernie.tasks.base import Result

T = TypeVar("T")
Run = Callable[[list[Record]], Iterable[Result]]
STREAMS = 4  # written at a time, since each holds a decoder's cache


@dataclass(slots=True)
class _Job:
    run: Run
    waiting: deque[tuple[Record, int]]  # each with its cost
    answer: asyncio.Future[list[Result]]
    results: list[Result] = field(default_factory=list)


_Batch = list[tuple[_Job, list[Record]]]


class Worker:
    def __init__(self, budget: int, metrics: Metrics) -> None:
        self.budget, self.metrics = budget, metrics
        self.thread = ThreadPoolExecutor(1, "model")
        self.jobs: deque[_Job] = deque()
        self.draining: asyncio.Task[None] | None = None
        self.streams = asyncio.Semaphore(STREAMS)

    async def call(self, work: Callable[[], T]) -> T:
        """Run on the model's thread, between batches."""

        def timed() -> T:
            began = time.perf_counter()
            try:
                return work()
            finally:
                self.metrics.busy.inc(time.perf_counter() - began)

        return await asyncio.get_running_loop().run_in_executor(self.thread, timed)

    async def batched(self, run: Run, records: list[Record]) -> list[Result]:
        """`run(records)`, in batches shared with other callers of the same `run`."""
        if not records:
            return []
        waiting = deque((record, _cost(record)) for record in records)
        job = _Job(run, waiting, asyncio.get_running_loop().create_future())
        self.jobs.append(job)
        if self.draining is None or self.draining.done():
            self.draining = asyncio.create_task(self._drain())
        try:
            return await job.answer
        finally:
            waiting.clear()  # the caller may have left, and its texts no longer count as held

    async def stream(self, start: Callable[[], Iterator[str]]) -> AsyncIterator[str]:
        """Pieces are written ahead of the reader, so a slow one does not keep its place."""
        written: asyncio.Queue[str | None] = asyncio.Queue()

        async def write() -> None:
            async with self.streams:
                pieces = await self.call(start)
                try:
                    while (piece := await self.call(partial(next, pieces, None))) is not None:
                        written.put_nowait(piece)
                finally:
                    if isinstance(pieces, Generator):  # frees its cache without waiting for the GC
                        self.thread.submit(pieces.close)

        writing = asyncio.create_task(write())
        writing.add_done_callback(lambda _: written.put_nowait(None))
        try:
            while (piece := await written.get()) is not None:
                yield piece
            writing.result()
        finally:
            if not writing.cancel() and not writing.cancelled():
                writing.exception()  # or asyncio would log it, message and all

    async def _drain(self) -> None:
        while self.jobs:
            if batch := self._take():
                await self._run(batch)
            # A long request goes to the back after each share, so short ones get past it.
            self.jobs.extend(job for job, _ in batch if not job.answer.done())

    def _take(self) -> _Batch:
        """The oldest job's records, and those of its kind, up to the budget. None is split."""
        batch: _Batch = []
        others: deque[_Job] = deque()
        room, run = self.budget, self.jobs[0].run
        for job in self.jobs:
            share: list[Record] = []
            while job.run is run and job.waiting:
                if job.waiting[0][1] > room and (batch or share):
                    break
                record, cost = job.waiting.popleft()
                share.append(record)
                room -= cost
            if share:
                batch.append((job, share))
            elif job.waiting:
                others.append(job)
        self.jobs = others
        return batch

    async def _run(self, batch: _Batch) -> None:
        run, records = batch[0][0].run, [record for _, share in batch for record in share]
        self.metrics.batch_records.observe(len(records))
        try:
            results = iter(await self.call(lambda: list(run(records))))
        except asyncio.CancelledError:
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            if len(batch) > 1:  # halve until the request at fault stands alone
                await self._run(batch[: len(batch) // 2])
                await self._run(batch[len(batch) // 2 :])
            elif not batch[0][0].answer.done():
                batch[0][0].answer.set_exception(error)
            return
        for job, share in batch:
            job.results += [next(results) for _ in share]
            if not job.waiting and not job.answer.done():
                job.answer.set_result(job.results)


def _cost(record: Record) -> int:
    """Characters that the model reads, and three for its special tokens."""
    pair = record.pair or ""
    repeats = len(split_sentences(pair)) if record.passage else 1
    if len(record.text) * repeats > MAX_RECORD_CHARS:
        raise BernieError(
            f"{record.where}: the question is read with each of {repeats:,} sentences, which makes "
            f"over {MAX_RECORD_CHARS:,} characters. Shorten it, or split the context."
        )
    return (len(record.text) + 3) * repeats + len(pair)
