"""What every request passes through: access, the limits that bound memory, and counting."""

import asyncio
import time
from contextlib import suppress

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from bernie.serve.access import Access
from bernie.serve.metrics import Metrics
from bernie.serve.model_routes import Handler
from bernie.serve.options import PATIENCE, ServeOptions
from bernie.serve.replies import failure

HELD_BODIES = 16  # all requests together may hold so many times --max-body
GONE = 499  # the customary status for a client that left


class Gate:
    def __init__(
        self,
        app: FastAPI,
        handlers: dict[str, Handler],
        options: ServeOptions,
        access: Access,
        metrics: Metrics,
    ) -> None:
        self.app, self.options, self.access = app, options, access
        self.handlers, self.metrics = handlers, metrics
        self.paths = {getattr(route, "path", "") for route in app.routes}
        self.queued = self.held = 0
        metrics.queued.set_function(lambda: self.queued)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status, unread = time.perf_counter(), GONE, scope["method"] == "POST"

        async def receiving() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def sending(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            self.access.check(scope["method"], scope["path"], Headers(scope=scope))
            handle = self._admit if scope["method"] == "POST" else self.app
            await handle(scope, receiving, sending)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = failure(error, scope["path"])
            # A client that is cut off while it sends sees a reset, and not the reason.
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    while unread:
                        await receiving()
            if status == GONE:
                await response(scope, receive, sending)
        route = scope["path"] if scope["path"] in self.paths else "other"
        self.metrics.count(route, status, time.perf_counter() - began)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A request takes its place in the queue once it is whole, so slow senders take none."""
        body = bytearray()
        try:
            await self._read(receive, body)
            if self.queued >= self.options.max_queue:
                raise _busy()
            if scope["path"] in self.handlers:
                await self._answer(scope, body, receive, send)
            else:
                await self.app(scope, receive, send)
        finally:
            self.held -= len(body)
            body.clear()

    async def _read(self, receive: Receive, body: bytearray) -> None:
        """Bytes are counted as they come: a chunked body declares no length."""
        limit, more = self.options.max_body, True
        try:
            async with asyncio.timeout(PATIENCE):
                while more:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    chunk, more = message.get("body", b""), message.get("more_body", False)
                    body += chunk
                    self.held += len(chunk)
                    if len(body) > limit:
                        raise HTTPException(
                            413, f"The body is over {limit:,} bytes (--max-body). Send it in parts."
                        )
                    if self.held > HELD_BODIES * limit:
                        raise _busy()
        except TimeoutError:
            late = f"The body did not arrive within {PATIENCE} seconds."
            raise HTTPException(408, late, {"Connection": "close"}) from None

    async def _answer(self, scope: Scope, body: bytearray, receive: Receive, send: Send) -> None:
        """The work stops if the client leaves."""

        async def respond() -> None:
            response = await self.handlers[scope["path"]](body)
            await response(scope, receive, send)

        work = asyncio.ensure_future(respond())
        left = asyncio.ensure_future(receive())
        left.add_done_callback(lambda _: work.cancel())
        self.queued += 1
        try:
            await work
        except asyncio.CancelledError:
            if not left.done():
                raise
        finally:
            self.queued -= 1
            left.cancel()


def _busy() -> HTTPException:
    return HTTPException(503, "The server's queue is full. Try again soon.", {"Retry-After": "1"})
