"""The bodies of requests and answers, as they are checked and as OpenAPI shows them."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException

from bernie.errors import BernieError
from bernie.tasks.vectors import Role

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


class Embed(Inputs):
    role: Role | None = Field(None, description="Which of the model's prompts each text gets.")


class OpenAiEmbed(Request):
    input: str | list[Any] = Field(examples=[["房间很干净"]])
    model: str | None = Field(None, description="Any name: a server has one model.")
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = None
    user: str | None = None
    input_type: Literal["query", "document", "passage"] | None = Field(
        None, description="Which of the model's prompts each text gets."
    )

    def texts(self) -> list[str]:
        texts = [self.input] if isinstance(self.input, str) else self.input
        if not all(isinstance(text, str) for text in texts):
            raise BernieError(
                "input must be a text or a list of texts. Token ids are those of another "
                "tokenizer; in LangChain, set check_embedding_ctx_length=False."
            )
        return texts


class Rerank(Request):
    query: str
    texts: list[str]
    raw_scores: bool = Field(False, description="Logits, in place of scores from 0 to 1.")
    return_text: bool = False
    truncate: bool | None = Field(None, description="Has no effect: all of a text is read.")
    truncation_direction: str | None = None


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


class OpenAiVectors(BaseModel):
    object: str
    model: str
    usage: dict[str, int]
    data: list[dict[str, Any]] = Field(description="Each with its `index` and `embedding`.")


class Ranked(BaseModel):
    index: int
    score: float
    text: str | None = None


class Filled(BaseModel):
    text: str
    masks: list[dict[str, Any]]


class Generated(BaseModel):
    output: str
    tokens: int


class Failure(BaseModel):
    detail: str
