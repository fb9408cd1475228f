"""The description of a model: its encoder, its heads and the task that it serves."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from bernie.data.batch import Head
from bernie.data.tokenizer import TokenizerSettings
from bernie.errors import BernieError
from bernie.tasks.base import TaskSpec

FORMAT_VERSION = 1
MIN_WINDOW, DEFAULT_WINDOW = 8, 512


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class EncoderConfig(Strict):
    """BERT, DistilBERT and the released ERNIE models differ only in these fields."""

    vocab_size: PositiveInt  # embedding rows; the vocabulary may be shorter
    layers: PositiveInt = 12
    width: PositiveInt = 768
    attention_heads: PositiveInt = 12
    ffn_width: PositiveInt = 3072
    activation: Literal["gelu", "gelu_tanh", "relu"] = "gelu"
    positions: PositiveInt = 512
    types: PositiveInt = 2
    tasks: NonNegativeInt = 0  # rows of ERNIE's task embedding
    roles: NonNegativeInt = 0  # rows of ERNIE's dialogue role embedding
    pooler: Literal["tanh", "relu"] | None = "tanh"
    norm_eps: float = 1e-12
    dropout: float = Field(0.1, ge=0, lt=1)
    attention_dropout: float = Field(0.1, ge=0, lt=1)

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.attention_heads:
            raise ValueError(f"{self.attention_heads} heads do not divide width {self.width}")
        return self


class EmbeddingSpec(Strict):
    """How `embed` turns token vectors into one vector."""

    pooling: Literal["mean", "cls", "max"] = "mean"
    normalize: bool = False
    unsupported: str | None = None  # a sentence-transformers module that Bernie cannot follow


class ModelSpec(Strict):
    """The contents of bernie.json."""

    format_version: int = FORMAT_VERSION
    encoder: EncoderConfig
    tokenizer: TokenizerSettings = TokenizerSettings()
    heads: dict[str, Head] = {}
    task: TaskSpec | None = None
    max_length: PositiveInt | None = None  # the window that the model was made for
    embedding: EmbeddingSpec = EmbeddingSpec()
    task_ids: dict[str, int] = {}  # of the objectives that it was pre-trained on

    def window(self, requested: int | None) -> int:
        """Tokens in a window: as requested, or as the model was made for."""
        limit = self.encoder.positions
        if requested is not None and not MIN_WINDOW <= requested <= limit:
            raise BernieError(
                f"--max-length must be from {MIN_WINDOW} to {limit} for this model, "
                f"not {requested}. Longer texts are read in several windows."
            )
        return requested or min(self.max_length or DEFAULT_WINDOW, limit)
