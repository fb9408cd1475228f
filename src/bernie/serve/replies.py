"""How results and failures are put on the wire."""

import json
import traceback
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from bernie.errors import BernieError, note

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def line(content: Any) -> bytes:
    # Half a surrogate pair, quoted from a request, becomes the JSON escape that it came as.
    return f"{_encode(content)}\n".encode(errors="backslashreplace")


def reply(content: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(line(content), status, headers, "application/json")


def explain(error: BaseException) -> tuple[int, str]:
    """A status and a message for the client. A fault of the server's own is also logged."""
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, BernieError):
        return 422, str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return 400, f"The body is not JSON, at character {first['loc'][1]}."
        place = ".".join(map(str, first["loc"][1:])) or "The body"
        return 422, f"{place:.60}: {first['msg']}. /openapi.json describes each request."
    # Without the exception's message, which may quote a user's text.
    frames = "".join(traceback.format_tb(error.__traceback__))
    note(f"A request failed with {type(error).__name__}:\n{frames}")
    return 500, f"The server failed with {type(error).__name__}. Its log says where."


def failure(error: BaseException) -> Response:
    status, detail = explain(error)
    return reply({"detail": detail}, status, getattr(error, "headers", None))
