"""One vector for a text, as the model's makers define it. A long text pools over its windows."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from bernie.data.backend import Backend
from bernie.data.batch import HIDDEN, MEAN, Floats, Sequence, Target
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError
from bernie.tasks.whole_text import mean_of_windows
from bernie.tasks.windows import even_parts

_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda x: x,
    "tanh": np.tanh,
    "relu": lambda x: x.clip(0),
    "sigmoid": lambda x: np.exp(-np.logaddexp(0, -x)),
}


class Dense(BaseModel):
    """A linear layer on the pooled vector. Training leaves it as it is."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    outputs: PositiveInt
    activation: Literal["linear", "tanh", "relu", "sigmoid"]
    # In float32, a row for each output with its bias last. They are saved in a file of their own.
    weights: bytes = Field(b"", exclude=True, repr=False)

    def weight_and_bias(self) -> tuple[Floats, Floats]:
        rows = np.frombuffer(self.weights, np.float32).reshape(self.outputs, -1)
        return rows[:, :-1], rows[:, -1]


class EmbeddingSpec(BaseModel):
    """How token vectors become one vector. The defaults are for a model that does not say."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    declared: bool = False  # by sentence-transformers' files, which are then saved again
    pooling: Literal["mean", "cls", "max"] = "mean"
    steps: tuple[Dense | Literal["normalize"], ...] = ()  # after pooling
    truncate_dim: PositiveInt | None = None  # so many leading numbers are kept, last of all
    prompts: dict[str, str] = {}
    default_prompt: str | None = None  # the name of the one that goes before every text
    pools_prompt: bool = True
    similarity: str | None = None  # how its makers compare two vectors
    unsupported: str | None = None  # what the model asks for and Bernie cannot follow

    @property
    def prompt(self) -> str:
        return self.prompts[self.default_prompt] if self.default_prompt else ""

    def width(self, encoder_width: int) -> int:
        widths = [encoder_width, *(s.outputs for s in self.steps if isinstance(s, Dense))]
        return min(widths[-1], self.truncate_dim or widths[-1])

    def first_pooled(self, tokenizer: Tokenizer) -> int:
        """The position of the first token that counts."""
        if self.pools_prompt or not self.prompt:
            return 0
        return 1 + len(tokenizer.encode([self.prompt])[0])

    def require_supported(self, model: str) -> None:
        if self.unsupported:
            raise BernieError(f"{model} embeds with {self.unsupported}, which Bernie lacks.")


def windows_of(
    texts: list[str], tokenizer: Tokenizer, window: int, prompt: str
) -> list[list[Sequence]]:
    """Each window starts with the prompt."""
    # Its last space goes with the text's first word, in a byte-level tokenizer.
    length = len(tokenizer.encode([prompt.rstrip(" ")])[0]) if prompt else 0
    if length + tokenizer.template.overhead() >= window:
        raise BernieError(
            f"This model's prompt has {length} tokens, which leaves no room in a window of "
            f"{window}. Raise --max-length."
        )
    windows = []
    for tokens in tokenizer.encode([prompt + text for text in texts]):
        opening, rest = tokens.ids[:length], tokens.ids[length:]
        parts = even_parts(rest, None, window - length, tokenizer.template)
        windows.append([tokenizer.join([np.concatenate([opening, part])]) for (part,) in parts])
    return windows


def embed(
    texts: list[list[Sequence]], backend: Backend, how: EmbeddingSpec, tokenizer: Tokenizer
) -> Floats:
    """[texts, width] from each text's windows."""
    head, first = MEAN if how.pooling == "mean" else HIDDEN, how.first_pooled(tokenizer)
    sequences = [sequence for windows in texts for sequence in windows]
    for sequence in sequences:
        pooled = np.arange(min(first, len(sequence) - 1), len(sequence))
        sequence.targets[head] = Target(pooled[:1] if how.pooling == "cls" else pooled)
    outputs = iter(backend.run(sequences, head))
    vectors = []
    for windows in texts:
        own = [next(outputs) for _ in windows]
        vectors.append(
            np.concatenate(own).max(0) if how.pooling == "max" else mean_of_windows(windows, own)
        )
    return _after_pooling(np.array(vectors, dtype=np.float32), how)


def _after_pooling(vectors: Floats, how: EmbeddingSpec) -> Floats:
    for step in how.steps:
        if isinstance(step, Dense):
            weight, bias = step.weight_and_bias()
            vectors = _ACTIVATIONS[step.activation](vectors @ weight.T + bias)
        else:
            vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return vectors[:, : how.truncate_dim]
