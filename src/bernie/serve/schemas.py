"""The bodies of requests and answers, as they are checked and as OpenAPI shows them."""

import json
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException

from bernie.errors import BernieError

MAX_TOP_K, MAX_BEAMS, MAX_MASKS = 100, 8, 100
TopK = Annotated[int, Field(ge=1, le=MAX_TOP_K)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @classmethod
    def parse(cls, body: bytes | bytearray) -> Self:
        try:
            return cls.model_validate(json.loads(body or b"{}"))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "The body"
            raise BernieError(
                f"{place:.60}: {first['msg']}. /openapi.json describes each request."
            ) from None
        except json.JSONDecodeError as error:
            raise HTTPException(400, f"The body is not JSON, at character {error.pos}.") from None
        except (ValueError, RecursionError):
            raise HTTPException(400, "The body is not UTF-8, or is nested too deeply.") from None


class Inputs(Request):
    # Never a bare string, which the readers would take for a path.
    inputs: list[Any] = Field(
        description="Records: a text, [text, pair], or an object with the task's fields and an id.",
        examples=[[{"id": 1, "text": "房间很干净"}, "再也不来了"]],
    )


class Predict(Inputs):
    top_k: TopK = Field(1, description="Question answering: how many answers to list.")
    unanswerable: bool | None = Field(None, description="Question answering: allow no answer.")


class FillMask(Request):
    text: str = Field(examples=["今天天[MASK]很好"])
    top_k: TopK = 5


class Generate(Request):
    text: str
    pair: str | None = None
    stream: bool = Field(False, description="Send a JSON line for each piece, then the whole.")
    max_new_tokens: int | None = None
    beams: int = Field(1, le=MAX_BEAMS)
    temperature: float | None = None
    top_k: int | None = None
    top_p: float | None = None
    seed: int = 0


class Results(BaseModel):
    results: list[dict[str, Any]] = Field(description="One for each input, in order.")


class Filled(BaseModel):
    text: str
    masks: list[dict[str, Any]]


class Generated(BaseModel):
    output: str
    tokens: int


class Failure(BaseModel):
    detail: str
