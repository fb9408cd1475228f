"""The model's one thread, and the batching of many clients' records for it.

An idle server starts at once, and a batch is whatever came in while the last one ran. All state
belongs to the event loop, so nothing needs a lock.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from bernie.data.records import MAX_RECORD_CHARS, Record
from bernie.data.sentences import split_sentences
from bernie.errors import BernieError
from bernie.serve.metrics import Metrics

T = TypeVar("T")
Run = Callable[[list[Record]], Iterable[Any]]  # each record's result
STREAMS = 4  # written at a time, since each holds a decoder's cache
TURN = 0.01  # seconds that a stream is written for before others have the model
BRIEF = 0.002  # seconds that nobody misses
PAUSE = 0.2  # the longest between two batches, as a share of the first one's time


@dataclass(slots=True)
class _Job:
    run: Run
    waiting: deque[tuple[Record, int]]  # each with its cost
    answer: asyncio.Future[list[Any]]
    results: list[Any] = field(default_factory=list)


_Batch = list[tuple[_Job, list[Record]]]


class Worker:
    def __init__(self, thread: Executor, budget: int, metrics: Metrics) -> None:
        self.thread, self.budget, self.metrics = thread, budget, metrics
        self.jobs: deque[_Job] = deque()
        self.draining: asyncio.Task[None] | None = None
        self.calls: set[Future[Any]] = set()  # that the thread has yet to finish
        self.brief_cost = 0  # up to which a lone request has lately been brief
        self.streams = asyncio.Semaphore(STREAMS)

    async def call(self, work: Callable[[], T]) -> T:
        """Run on the model's thread, between batches."""
        self.calls.add(call := self.thread.submit(self._timed, work))
        call.add_done_callback(self.calls.discard)
        return await asyncio.wrap_future(call)

    def _timed(self, work: Callable[[], T]) -> T:
        began = time.perf_counter()
        try:
            return work()
        finally:
            self.metrics.busy.inc(time.perf_counter() - began)

    async def _call_alone(self, work: Callable[[], T], cost: int) -> T:
        """Brief work is done right here, since going to the thread and back would add a third."""
        began = time.perf_counter()
        here = cost <= self.brief_cost and not self.calls
        result = self._timed(work) if here else await self.call(work)
        brief = time.perf_counter() - began < BRIEF
        self.brief_cost = max(self.brief_cost, cost) if brief else min(self.brief_cost, cost - 1)
        return result

    async def batched(self, run: Run, records: list[Record], extra: int = 0) -> list[Any]:
        """`run(records)`, in batches shared with other callers of the same `run`.

        Each result takes as long to write as `extra` characters take to read.
        """
        if not records:
            return []
        waiting = deque((record, _cost(record) + extra) for record in records)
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

        async def take_turn(pieces: Iterator[str]) -> bool:
            some: list[str] = []
            try:
                return await self.call(partial(_write_for_a_turn, pieces, some))
            finally:
                for piece in some:
                    written.put_nowait(piece)

        async def write() -> None:
            async with self.streams:
                pieces = await self.call(start)
                try:
                    while await take_turn(pieces):
                        pass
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
            batch, cost = self._take()
            if not batch:
                continue
            took_all = not self.jobs and not any(job.waiting for job, _ in batch)
            began = time.perf_counter()
            alone = took_all and len(batch) == 1
            await self._run(batch, partial(self._call_alone, cost=cost) if alone else self.call)
            # A long request goes to the back after each share, so short ones get past it.
            self.jobs.extend(job for job, _ in batch if not job.answer.done())
            if took_all and len(batch) > 1:
                await self._gather(PAUSE * (time.perf_counter() - began))

    async def _gather(self, seconds: float) -> None:
        """Clients that were just answered ask again, and one batch is cheaper than two halves."""
        end, seen = time.perf_counter() + seconds - BRIEF, -1
        while len(self.jobs) > seen and time.perf_counter() < end:
            seen = len(self.jobs)
            await asyncio.sleep(BRIEF)

    def _take(self) -> tuple[_Batch, int]:
        """Whole records of the oldest job and those of its kind, up to the budget; their cost."""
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
        return batch, self.budget - room

    async def _run(self, batch: _Batch, call: Callable[..., Awaitable[list[Any]]]) -> None:
        run, records = batch[0][0].run, [record for _, share in batch for record in share]
        self.metrics.batch_records.observe(len(records))
        try:
            results = iter(await call(lambda: list(run(records))))
        except asyncio.CancelledError:
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            if len(batch) > 1:  # halve until the request at fault stands alone
                await self._run(batch[: len(batch) // 2], self.call)
                await self._run(batch[len(batch) // 2 :], self.call)
            elif not batch[0][0].answer.done():
                batch[0][0].answer.set_exception(error)
            return
        for job, share in batch:
            job.results += [next(results) for _ in share]
            if not job.waiting and not job.answer.done():
                job.answer.set_result(job.results)


def _write_for_a_turn(pieces: Iterator[str], written: list[str]) -> bool:
    """Returns whether there may be more."""
    end = time.perf_counter() + TURN
    for piece in pieces:
        written.append(piece)
        if time.perf_counter() > end:
            return True
    return False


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
