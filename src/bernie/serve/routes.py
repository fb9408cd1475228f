"""The routes that run the model. Each is a thin layer over a method of `Predictor`."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import lru_cache, partial
from typing import Any

from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.types import ASGIApp

from bernie.data.batch import LM, MLM
from bernie.data.readers import read_inputs
from bernie.data.readers.fields import Fields, Texts
from bernie.data.records import Record
from bernie.errors import BernieError
from bernie.predictor import Predictor, predict_records
from bernie.serve import schemas
from bernie.serve.batching import Run, Worker
from bernie.serve.large_replies import Replies
from bernie.serve.options import ServeOptions
from bernie.serve.replies import explain, line, reply
from bernie.tasks.base import Result
from bernie.tasks.fill_mask import find_masks

Handler = Callable[[bytearray], Awaitable[ASGIApp]]
_NUMBER_BYTES = 24  # a score in JSON, with its punctuation
_BYTES_PER_CHAR = 2000  # of a result, that take about as long to write as a character to read


def abilities(model: Predictor) -> list[str]:
    """The routes that this model can answer. The others say why they cannot."""
    try:
        embeds = not list(model.stream_embeddings([]))
    except BernieError:
        embeds = False
    heads = model.spec.heads
    able = {
        "/predict": model.spec.task is not None,
        "/generate": LM in heads,
        "/fill-mask": MLM in heads,
        "/embed": embeds,
    }
    return [path for path in able if able[path]]


def add_model_routes(
    app: FastAPI, model: Predictor, worker: Worker, options: ServeOptions
) -> dict[str, Handler]:
    """FastAPI only describes them. The gate calls them, which spares each request its layers."""
    handlers: dict[str, Handler] = {}
    replies = Replies(options.max_reply)
    labels = model.spec.task.labels if model.spec.task else ()
    scores_bytes = len(to_json(labels)) + _NUMBER_BYTES * len(labels)

    def route(path: str, answer: type) -> Callable[[Any], None]:
        def add(handle: Any) -> None:
            parse = handle.__annotations__["body"].parse
            handlers[path] = lambda body: handle(parse(body))
            listed = path in abilities(model)
            app.post(path, response_model=answer, include_in_schema=listed)(handle)

        return add

    def read(inputs: list[Any], fields: Fields) -> list[Record]:
        if len(inputs) > options.max_records:
            raise HTTPException(
                413, f"Over {options.max_records:,} records (--max-records). Send them in parts."
            )
        return list(read_inputs(inputs, model.reading(embedding=fields.undecided), fields))

    def results(run: Run, records: list[Record], each: int) -> ASGIApp:
        """`each` is about how many bytes a result has."""
        work = partial(worker.batched, run, records, each // _BYTES_PER_CHAR)
        return replies.of(work, len(records), each)

    @lru_cache(256)  # requests share a batch when they share this object
    def predicting(top_k: int, unanswerable: bool | None) -> Run:
        task = model.task_with(top_k, unanswerable)
        return lambda records: map(to_json, predict_records(task, model.backend, records))

    def embedding(records: list[Record]) -> Iterator[bytes]:
        inputs = [r.text if r.id is None else {"id": r.id, "text": r.text} for r in records]
        for result in model.stream_embeddings(inputs):
            yield to_json(result | {"embedding": result["embedding"].tolist()})

    @route("/predict", schemas.Results)
    async def predict(body: schemas.Predict) -> ASGIApp:
        """The same results as `bernie predict`."""
        run, task = predicting(body.top_k, body.unanswerable), model.task
        records = read(body.inputs, task.spec.fields())
        return results(run, records, 0 if task.per_token else scores_bytes)

    @route("/embed", schemas.Results)
    async def embed(body: schemas.Inputs) -> ASGIApp:
        """An `embedding` for each text."""
        records = read(body.inputs, Texts(pair=False))
        return results(embedding, records, _NUMBER_BYTES * model.spec.width)

    @route("/fill-mask", schemas.Filled)
    async def fill_mask(body: schemas.FillMask) -> Response:
        """The likeliest tokens for each `[MASK]`."""
        # Each takes a vocabulary's worth of scores.
        if len(find_masks(body.text, model.tokenizer)) > schemas.MAX_MASKS:
            raise BernieError(f"The text has over {schemas.MAX_MASKS} masks. Send it in parts.")
        return reply(await worker.call(partial(model.fill_mask, body.text, body.top_k)))

    @route("/generate", schemas.Generated)
    async def generate(body: schemas.Generate) -> Response:
        """A text's continuation, or what the model was fine-tuned to write."""
        if (body.max_new_tokens or 0) > options.max_new_tokens:
            raise BernieError(f"max_new_tokens is at most {options.max_new_tokens} on this server.")
        prompt = body.text if body.pair is None else (body.text, body.pair)
        decoding = body.model_dump(exclude={"text", "pair", "stream"})
        events = _events(worker.stream(partial(model.stream_text, prompt, **decoding)))
        if not body.stream:
            return reply([event async for event in events][-1])
        first = await anext(events)  # so that a bad request still gets its status
        return StreamingResponse(_lines(first, events), media_type="application/x-ndjson")

    return handlers


async def _events(pieces: AsyncIterator[str]) -> AsyncIterator[Result]:
    written = []
    async for piece in pieces:
        written.append(piece)
        yield {"piece": piece}
    yield {"output": "".join(written), "tokens": len(written)}


async def _lines(first: Result, rest: AsyncIterator[Result]) -> AsyncIterator[bytes]:
    yield line(first)
    try:
        async for event in rest:
            yield line(event)
    except Exception as error:  # too late for a status
        yield line({"detail": explain(error)[1]})
