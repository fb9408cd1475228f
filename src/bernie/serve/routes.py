"""The routes that predict, fill masks and generate. Each is a thin layer over `Predictor`."""

from collections.abc import AsyncIterator
from functools import lru_cache, partial

from fastapi import Response
from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.types import ASGIApp

from bernie.errors import BernieError
from bernie.predictor import predict_records
from bernie.serve import schemas
from bernie.serve.batching import Run
from bernie.serve.model_routes import NUMBER_BYTES, ModelRoutes
from bernie.serve.replies import explain, line, reply
from bernie.tasks.base import Result
from bernie.tasks.fill_mask import find_masks


def add_task_routes(routes: ModelRoutes) -> None:
    model, worker, options = routes.model, routes.worker, routes.options
    labels = model.spec.task.labels if model.spec.task else ()
    scores_bytes = len(to_json(labels)) + NUMBER_BYTES * len(labels)

    @lru_cache(256)  # requests share a batch when they share this object
    def predicting(top_k: int, unanswerable: bool | None) -> Run:
        task = model.task_with(top_k, unanswerable)
        return lambda records: map(to_json, predict_records(task, model.backend, records))

    @routes.add("/predict", schemas.Results)
    async def predict(body: schemas.Predict) -> ASGIApp:
        """The same results as `bernie predict`."""
        run, task = predicting(body.top_k, body.unanswerable), model.task
        records = routes.read(body.inputs, task.spec.fields())
        return routes.results(run, records, 0 if task.per_token else scores_bytes)

    @routes.add("/fill-mask", schemas.Filled)
    async def fill_mask(body: schemas.FillMask) -> Response:
        """The likeliest tokens for each `[MASK]`."""
        # Each takes a vocabulary's worth of scores.
        if len(find_masks(body.text, model.tokenizer)) > schemas.MAX_MASKS:
            raise BernieError(f"The text has over {schemas.MAX_MASKS} masks. Send it in parts.")
        return reply(await worker.call(partial(model.fill_mask, body.text, body.top_k)))

    @routes.add("/generate", schemas.Generated)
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
