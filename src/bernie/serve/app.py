"""Put the application together: the model's routes, the server's own, and the gate before all."""

from concurrent.futures import Executor
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bernie.predictor import Predictor
from bernie.serve.access import PUBLIC, Access
from bernie.serve.batching import Worker
from bernie.serve.gate import Gate
from bernie.serve.metrics import Metrics
from bernie.serve.model_routes import ModelRoutes, abilities
from bernie.serve.options import ServeOptions
from bernie.serve.routes import add_task_routes
from bernie.serve.schemas import Failure
from bernie.serve.vector_routes import add_vector_routes

_PAGE = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(model: Predictor, thread: Executor, options: ServeOptions, local: bool) -> Gate:
    """The model runs on `thread`. `local` says that the server listens on loopback."""
    app = FastAPI(
        title="Bernie",
        version=version("bernie"),
        docs_url=None,  # both viewers load their scripts from a CDN
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={status: {"model": Failure} for status in ("4XX", "5XX")},
    )
    model.name = Path(model.name).absolute().name  # errors quote it, and clients need no path
    metrics = Metrics()
    routes = ModelRoutes(app, model, Worker(thread, options.batch_chars, metrics), options)
    add_task_routes(routes)
    add_vector_routes(routes)
    task = model.spec.task
    about = {
        "model": model.name,
        "task": task and task.name,
        "labels": task and task.labels,
        "pair": task and task.fields().pair,
        "question": task and task.fields().question,
        "top_k": task and task.kind.lists_answers,
        "routes": abilities(model),
        "limits": {name: value for name, value in vars(options).items() if name.startswith("max_")},
    }

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers while the model is busy, too."""
        return {"status": "ok"}

    @app.get("/info")
    async def info() -> dict[str, Any]:
        """The model, the routes that it can answer, and the server's limits."""
        return about

    @app.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    for path, (name, kind) in _PAGE.items():
        _add_file(app, path, name, kind)
    if options.api_key:
        _declare_key(app.openapi())
    return Gate(app, routes.handlers, options, Access(options, local), metrics)


def _add_file(app: FastAPI, path: str, name: str, kind: str) -> None:
    content = files("bernie.serve").joinpath("page", name).read_bytes()

    @app.get(path, include_in_schema=False)
    async def file() -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=kind)


def _declare_key(schema: dict[str, Any]) -> None:
    """The gate checks the key before a body is read, so FastAPI does not know of it."""
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path in schema["paths"].keys() - set(PUBLIC):
        for operation in schema["paths"][path].values():
            operation["security"] = [{"key": []}]
