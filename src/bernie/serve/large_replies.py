"""Bound the memory of replies, which grow as records x labels and not as the request does."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

SMALL = 2**18  # bytes. The length of the queue is limit enough for such replies.
_PIECE = 2**16


@dataclass
class Listing:
    """An object whose last field is a long list."""

    items: list[bytes]  # each as JSON
    name: str = "results"
    before: dict[str, Any] = field(default_factory=dict)


class Replies:
    """A large reply takes room from before its work starts until its last byte is sent."""

    def __init__(self, limit: int) -> None:
        self.limit = self.room = limit
        self.turn, self.freed = asyncio.Lock(), asyncio.Event()

    def of(self, work: Callable[[], Awaitable[Listing]], count: int, each: int) -> ASGIApp:
        """The reply with the results of `work`: `count` in JSON, of about `each` bytes."""
        if count * each > self.limit:
            raise HTTPException(
                413,
                f"The reply would be over {self.limit:,} bytes (--max-reply). "
                f"Send at most {self.limit // each:,} records at a time.",
            )

        async def respond(scope: Scope, receive: Receive, send: Send) -> None:
            async with self._reserved(count * each):
                await _send(await work(), send)

        return respond

    @asynccontextmanager
    async def _reserved(self, size: int) -> AsyncIterator[None]:
        if size <= SMALL:
            yield
            return
        async with self.turn:  # in order of arrival, so that the largest get their turn too
            while size > self.room:
                self.freed.clear()
                await self.freed.wait()
            self.room -= size
        try:
            yield
        finally:
            self.room += size
            self.freed.set()


async def _send(listing: Listing, send: Send) -> None:
    """In pieces, so that the reply is never copied whole and `send` waits for a slow reader."""
    results, end = listing.items, b"]}\n"
    piece = bytearray(to_json(listing.before | {listing.name: []}).removesuffix(b"]}"))
    length = len(piece) + sum(map(len, results)) + max(len(results) - 1, 0) + len(end)
    headers = [(b"content-length", b"%d" % length), (b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    for number, result in enumerate(results):
        if len(piece) >= _PIECE:
            await send({"type": "http.response.body", "body": bytes(piece), "more_body": True})
            piece.clear()
        piece += b"," + result if number else result
    await send({"type": "http.response.body", "body": bytes(piece + end)})
