"""How results and failures are put on the wire."""

import traceback
from typing import Any

from fastapi import Response
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from bernie.errors import BernieError, note


def line(content: Any) -> bytes:
    return to_json(content) + b"\n"


def reply(content: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(line(content), status, headers, "application/json")


def explain(error: BaseException) -> tuple[int, str]:
    """A status and a message for the client. A fault of the server's own is also logged."""
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, BernieError):  # it may quote half a surrogate pair
        return 422, str(error).encode(errors="backslashreplace").decode()
    # Without the exception's message, which may quote a user's text.
    frames = "".join(traceback.format_tb(error.__traceback__))
    note(f"A request failed with {type(error).__name__}:\n{frames}")
    return 500, f"The server failed with {type(error).__name__}. Its log says where."


def failure(error: BaseException, path: str) -> Response:
    status, detail = explain(error)
    # OpenAI's clients show only this field.
    theirs = {"error": {"message": detail}} if path.startswith("/v1/") else {}
    return reply({"detail": detail} | theirs, status, getattr(error, "headers", None))
