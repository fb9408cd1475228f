"""The description of a model: its encoder, its heads and the task that it serves."""

from typing import Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from bernie.data.batch import Head
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError
from bernie.options import Recurrence
from bernie.tasks.base import Task, TaskSpec
from bernie.tasks.embed import Embed
from bernie.tasks.vectors import EmbeddingSpec

FORMAT_VERSION = 2
MIN_WINDOW, DEFAULT_WINDOW = 8, 512
Side = Literal["understanding", "generation"]
Runtime = Literal["torch", "openvino", "onnx"]
Activation = Literal[
    "gelu", "gelu_tanh", "quick_gelu", "relu", "relu2", "relu6", "leaky_relu",
    "silu", "mish", "hardswish", "sigmoid", "tanh", "linear",
]  # fmt: skip
SIDES: tuple[Side, ...] = ("understanding", "generation")


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class EncoderConfig(Strict):
    """Model families differ only in these fields. The defaults are BERT-base."""

    vocab_size: PositiveInt  # embedding rows; the vocabulary may be shorter
    layers: PositiveInt = 12
    width: PositiveInt = 768
    attention_heads: PositiveInt = 12
    ffn_width: PositiveInt = 3072
    activation: Activation = "gelu"
    positions: PositiveInt = 512
    types: NonNegativeInt = 2  # rows of the token type embedding
    tasks: NonNegativeInt = 0  # rows of ERNIE's task embedding
    roles: NonNegativeInt = 0  # rows of ERNIE's dialogue role embedding
    pooler: Activation | None = "tanh"
    pre_norm: bool = False
    absolute: bool = True  # has a position embedding
    relative: bool = False  # has Transformer-XL's relative attention
    norm_eps: float = 1e-12
    dropout: float = Field(0.1, ge=0, lt=1)
    attention_dropout: float = Field(0.1, ge=0, lt=1)
    classifier_dropout: float | None = Field(None, ge=0, lt=1)  # if it is not `dropout`
    embedding_dropout: float | None = Field(None, ge=0, lt=1)  # likewise

    position_offset: NonNegativeInt = 0  # unused rows at the start of the position embedding
    embedding_width: PositiveInt | None = None  # if it is not `width`, to which it is projected
    distance_buckets: NonNegativeInt = 0  # rows of an attention bias by distance, for all layers
    rotary_base: PositiveFloat | None = None  # of rotary positions, if it has them
    local_layers: tuple[int, ...] = ()  # those in which a token sees only its neighbours
    local_radius: NonNegativeInt = 0  # how many on each side
    local_rotary_base: PositiveFloat | None = None  # in those layers
    gated: bool = False  # a second projection multiplies the feed-forward units
    no_bias: tuple[Literal["attention", "ffn", "norm", "head", "vocabulary"], ...] = ()
    first_norm: bool = True  # with `pre_norm`: before the first layer's attention too
    final_norm: bool = False  # after the last layer

    mlm_activation: Activation | None = None  # if it is not `activation`
    pooler_input: Literal["cls", "mean"] = "cls"  # the first token, or the mean of all
    pooler_norm: bool = False  # after the pooler's activation
    pooler_on_tokens: bool = False  # heads that read single tokens go through the pooler too

    # Each layer's heads and feed-forward width, in a student. Only its compiled graph is stored.
    pruned: tuple[tuple[int, int], ...] = Field((), exclude=True)

    @property
    def head_width(self) -> int:
        return self.width // self.attention_heads

    @property
    def head_dropout(self) -> float:
        return self.dropout if self.classifier_dropout is None else self.classifier_dropout

    @property
    def table_width(self) -> int:
        return self.embedding_width or self.width

    @property
    def shapes(self) -> tuple[tuple[int, int], ...]:
        return self.pruned or ((self.attention_heads, self.ffn_width),) * self.layers

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.attention_heads:
            raise ValueError(f"{self.attention_heads} heads do not divide width {self.width}")
        return self


class TowersConfig(Strict):
    """The two towers of the ERNIE 3.0 paper's model. The encoder is then their shared trunk."""

    layers: PositiveInt
    width: PositiveInt
    attention_heads: PositiveInt
    ffn_width: PositiveInt
    bridge: bool = False  # a norm and a linear layer from the trunk's width
    sides: tuple[Side, ...] = SIDES  # fine-tuning keeps only the tower that it trains
    chunk: PositiveInt = 128  # tokens that the generation side reads at a time
    memory: NonNegativeInt = 128  # states of earlier chunks that it also sees
    recurrence: Recurrence = "same-layer"

    def stack(self, trunk: EncoderConfig) -> EncoderConfig:
        shape = self.model_dump(include={"layers", "width", "attention_heads", "ffn_width"})
        return trunk.model_copy(update=shape | {"pruned": ()})


class ModelSpec(Strict):
    """The contents of bernie.json."""

    format_version: int = FORMAT_VERSION
    family: str = "bert"  # the part that names its tensors and writes its config.json
    encoder: EncoderConfig
    towers: TowersConfig | None = None
    heads: dict[str, Head] = {}
    task: TaskSpec | None = None
    columns: dict[str, str] = {}  # of its training file; see `options.ModelReadOptions`
    max_length: PositiveInt | None = None  # the window that the model was made for
    embedding: EmbeddingSpec = EmbeddingSpec()
    task_ids: dict[str, int] = {}  # of the objectives it was pre-trained on, and the relation head
    runtime: Runtime = "torch"  # what the weights in the folder are for
    cascade: float | None = None  # openvino: below this sureness, the second graph answers
    relations: tuple[str, ...] = ()  # what the relation head chooses among

    @property
    def width(self) -> int:
        """Of the vectors that heads read."""
        return (self.towers or self.encoder).width

    @property
    def depth(self) -> int:
        return self.encoder.layers + (self.towers.layers if self.towers else 0)

    def task_for(self, spec: TaskSpec, tokenizer: Tokenizer, max_length: int | None) -> Task:
        """A task that is to be learned, with this model's window and way to embed."""
        task = spec.kind(spec, tokenizer, self.window(max_length))
        return task.using(self.embedding) if isinstance(task, Embed) else task

    def window(self, requested: int | None) -> int:
        """Tokens in a window: as requested, or as the model was made for."""
        limit = self.encoder.positions
        if requested is not None and not MIN_WINDOW <= requested <= limit:
            raise BernieError(
                f"--max-length must be from {MIN_WINDOW} to {limit} for this model, "
                f"not {requested}. Longer texts are read in several windows."
            )
        return requested or min(self.max_length or DEFAULT_WINDOW, limit)
