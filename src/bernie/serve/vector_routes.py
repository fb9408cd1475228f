"""The routes for search: Bernie's /embed, OpenAI's /v1/embeddings, and /rerank as
text-embeddings-inference has it."""

import math
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic_core import to_json
from starlette.types import ASGIApp

from bernie import searching
from bernie.data.readers.fields import Texts
from bernie.data.records import Record
from bernie.errors import BernieError
from bernie.predictor import Predictor
from bernie.serve import schemas
from bernie.serve.batching import Run
from bernie.serve.large_replies import Listing
from bernie.serve.model_routes import NUMBER_BYTES, ModelRoutes
from bernie.serve.replies import reply
from bernie.tasks.vectors import Role


def add_vector_routes(routes: ModelRoutes) -> None:
    model, worker = routes.model, routes.worker
    width = model.spec.embedding.width(model.spec.width)

    def texts(inputs: list[Any], role: Role | None = None) -> list[Record]:
        routes.admit(inputs)
        return list(searching.read_texts(model, inputs, role, model.reading()))

    @cache  # requests share a batch when they share this object
    def embedding(role: Role | None) -> Run:
        def run(records: list[Record]) -> Iterator[bytes]:
            for _, results, vectors in searching.embedded(model, iter(records), role):
                for result, vector in zip(results, vectors.tolist(), strict=True):
                    yield to_json(result | {"embedding": vector})

        return run

    @cache
    def counted(role: Role | None) -> Run:
        """Each text's vector, and its number of tokens."""

        def run(records: list[Record]) -> Iterator[tuple[Any, int]]:
            windows = model.embedder.windows([record.text for record in records], role)
            tokens = (sum(map(len, own)) for own in windows)
            return zip(model.embedder.run(windows, model.backend), tokens, strict=True)

        return run

    @routes.add("/embed", schemas.Results)
    async def embed(body: schemas.Embed) -> ASGIApp:
        """An `embedding` for each text."""
        return routes.results(
            embedding(body.role), texts(body.inputs, body.role), NUMBER_BYTES * width
        )

    @routes.add("/v1/embeddings", schemas.OpenAiVectors)
    async def embeddings(body: schemas.OpenAiEmbed) -> ASGIApp:
        """As OpenAI's API, for its clients."""
        if body.dimensions not in (None, width):
            raise BernieError(f"This model's vectors have {width} dimensions, and cannot be cut.")
        records = texts(body.texts())
        run = counted("document" if body.input_type == "passage" else body.input_type)

        def item(index: int, vector: Any) -> bytes:
            packed = body.encoding_format == "base64"
            numbers = b64encode(vector.astype("<f4").tobytes()) if packed else vector.tolist()
            return to_json({"object": "embedding", "index": index, "embedding": numbers})

        async def work() -> Listing:
            found = await worker.batched(run, records)
            usage = dict.fromkeys(("prompt_tokens", "total_tokens"), sum(n for _, n in found))
            items = [item(index, vector) for index, (vector, _) in enumerate(found)]
            return Listing(items, "data", {"object": "list", "model": model.name, "usage": usage})

        return routes.replies.of(work, len(records), NUMBER_BYTES * width)

    relevance = model.relevance  # one object, so that requests share its batches

    @routes.add("/rerank", list[schemas.Ranked])
    async def rerank(body: schemas.Rerank) -> ASGIApp:
        """The texts in the order of their relevance to the query. An embedder gives cosines."""
        if model.spec.task:
            pairs = routes.read([(body.query, text) for text in body.texts], Texts(pair=True))
            scores = await worker.batched(relevance, pairs)
            scores = [_rescaled(model, score, body.raw_scores) for score in scores]
        else:
            asked, offered = texts([body.query]), texts(body.texts)
            ((query, _),) = await worker.batched(counted("query"), asked)
            found = await worker.batched(counted("document"), offered)
            query = model.embedder.comparable(query[None])[0]
            scores = [float(model.embedder.comparable(own[None])[0] @ query) for own, _ in found]
        ranked = [
            {"index": i, "score": scores[i]} | ({"text": body.texts[i]} if body.return_text else {})
            for i in sorted(range(len(scores)), key=lambda i: -scores[i])
        ]
        return reply(ranked)


def _rescaled(model: Predictor, score: float, raw: bool) -> float:
    """A score from 0 to 1, or with `raw` its logit."""
    if model.task.spec.settings.get("activation", "sigmoid") != "sigmoid":
        return score if raw else (1 + math.tanh(score / 2)) / 2
    share = min(max(score, 1e-12), 1 - 1e-12)
    return math.log(share / (1 - share)) if raw else score
