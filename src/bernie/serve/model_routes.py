"""What the routes that run the model share: their registration, limits and replies."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, HTTPException
from starlette.types import ASGIApp

from bernie.data.batch import LM, MLM
from bernie.data.readers import read_inputs
from bernie.data.readers.fields import Fields
from bernie.data.records import Record
from bernie.errors import BernieError
from bernie.predictor import Predictor
from bernie.serve.batching import Run, Worker
from bernie.serve.large_replies import Listing, Replies
from bernie.serve.options import ServeOptions

Handler = Callable[[bytearray], Awaitable[ASGIApp]]
NUMBER_BYTES = 24  # a score in JSON, with its punctuation
_BYTES_PER_CHAR = 2000  # of a result, that take about as long to write as a character to read


def abilities(model: Predictor) -> list[str]:
    """The routes that this model can answer. The others say why they cannot."""
    try:
        embeds = bool(model.embedder)
    except BernieError:
        embeds = False
    spec = model.spec
    able = {
        "/predict": spec.task is not None,
        "/generate": LM in spec.heads,
        "/fill-mask": MLM in spec.heads,
        "/embed": embeds,
        "/v1/embeddings": embeds,
        "/rerank": model.task.scores_pairs if spec.task else embeds,
    }
    return [path for path in able if able[path]]


class ModelRoutes:
    """FastAPI only describes them. The gate calls them, which spares each request its layers."""

    def __init__(self, app: FastAPI, model: Predictor, worker: Worker, options: ServeOptions):
        self.app, self.model, self.worker, self.options = app, model, worker, options
        self.handlers: dict[str, Handler] = {}
        self.replies = Replies(options.max_reply)

    def add(self, path: str, answer: Any) -> Callable[[Any], None]:
        def add(handle: Any) -> None:
            parse = handle.__annotations__["body"].parse
            self.handlers[path] = lambda body: handle(parse(body))
            listed = path in abilities(self.model)
            self.app.post(path, response_model=answer, include_in_schema=listed)(handle)

        return add

    def admit(self, inputs: list[Any]) -> None:
        if len(inputs) > (most := self.options.max_records):
            raise HTTPException(413, f"Over {most:,} records (--max-records). Send them in parts.")

    def read(self, inputs: list[Any], fields: Fields) -> list[Record]:
        self.admit(inputs)
        return list(read_inputs(inputs, self.model.reading(), fields))

    def results(self, run: Run, records: list[Record], each: int) -> ASGIApp:
        """`run` gives each result as JSON, of about `each` bytes."""

        async def work() -> Listing:
            return Listing(await self.worker.batched(run, records, each // _BYTES_PER_CHAR))

        return self.replies.of(work, len(records), each)
