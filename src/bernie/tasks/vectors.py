"""One vector for a text, as the model's makers define it. A long text pools over its windows."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from bernie.data.backend import Runner
from bernie.data.batch import HIDDEN, MEAN, Floats, Sequence, Target
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError
from bernie.tasks.whole_text import mean_of_windows
from bernie.tasks.windows import even_parts

Role = Literal["query", "document"]
_PROMPT_NAMES = {"query": ("query",), "document": ("document", "passage", "corpus")}


class Dense(BaseModel):
    """A linear layer on the pooled vector. Training leaves it as it is."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    outputs: PositiveInt
    activation: Literal["linear", "tanh", "relu", "sigmoid"]
    # In float32, a row for each output with its bias last. They are saved in a file of their own.
    weights: bytes = Field(b"", exclude=True, repr=False)

    def weight_and_bias(self) -> tuple[Floats, Floats]:
        rows = np.frombuffer(bytearray(self.weights), np.float32).reshape(self.outputs, -1)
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

    def prompt_for(self, role: Role | None = None) -> str:
        names = *_PROMPT_NAMES.get(role or "", ()), self.default_prompt or ""
        return next(filter(None, map(self.prompts.get, names)), "")

    def width(self, encoder_width: int) -> int:
        widths = [encoder_width, *(s.outputs for s in self.steps if isinstance(s, Dense))]
        return min(widths[-1], self.truncate_dim or widths[-1])

    def first_pooled(self, tokenizer: Tokenizer, role: Role | None = None) -> int:
        """The position of the first token that counts."""
        if self.pools_prompt or not (prompt := self.prompt_for(role)):
            return 0
        return 1 + len(tokenizer.encode([prompt])[0])

    def after_pooling(
        self, vectors: Any, place: Callable[[Floats], Any] = np.asarray, tanh: Any = np.tanh
    ) -> Any:
        """On arrays, or on tensors if `place` makes those and `tanh` is torch's."""
        activations = {
            "linear": lambda x: x,
            "tanh": tanh,
            "relu": lambda x: x.clip(0),
            "sigmoid": lambda x: (1 + tanh(x / 2)) / 2,
        }
        for step in self.steps:
            if isinstance(step, Dense):
                weight, bias = map(place, step.weight_and_bias())
                vectors = activations[step.activation](vectors @ weight.T + bias)
            else:
                vectors = _normalized(vectors)
        return vectors[:, : self.truncate_dim]

    def fingerprint(self) -> str:
        """Of all that shapes a vector after the encoder, but for the prompts."""
        shaping = self.model_dump_json(include={"pooling", "steps", "truncate_dim", "pools_prompt"})
        weights = b"".join(step.weights for step in self.steps if isinstance(step, Dense))
        return f"{zlib.crc32(shaping.encode() + weights):08x}"

    def trained(self) -> "EmbeddingSpec":
        """As training leaves it, which compares vectors by their angle alone."""
        steps = self.steps if self.steps[-1:] == ("normalize",) else (*self.steps, "normalize")
        return self.model_copy(update={"declared": True, "steps": steps, "similarity": "cosine"})

    def require_supported(self, model: str) -> None:
        if self.unsupported:
            raise BernieError(f"{model} embeds with {self.unsupported}, which Bernie lacks.")


@dataclass
class Embedder:
    """From texts to windows, and from the head's rows for those to vectors."""

    how: EmbeddingSpec
    tokenizer: Tokenizer
    window: int
    own_head: str | None = None  # one that gives the mean, in place of the encoder's

    @property
    def head(self) -> str:
        return self.own_head or (HIDDEN if self.how.pooling == "max" else MEAN)

    def embed(self, texts: list[str], runner: Runner, role: Role | None = None) -> Floats:
        return self.run(self.windows(texts, role), runner)

    def run(self, texts: list[list[Sequence]], runner: Runner) -> Floats:
        return self.vectors(texts, runner.run([s for own in texts for s in own], self.head))

    def windows(self, texts: list[str], role: Role | None = None) -> list[list[Sequence]]:
        """Each window starts with the prompt."""
        tokenizer, prompt = self.tokenizer, self.how.prompt_for(role)
        # Its last space goes with the text's first word, in a byte-level tokenizer.
        length = len(tokenizer.encode([prompt.rstrip(" ")])[0]) if prompt else 0
        if length + tokenizer.template.overhead() >= self.window:
            raise BernieError(
                f"This model's prompt has {length} tokens, which leaves no room in a window of "
                f"{self.window}. Raise --max-length."
            )
        first, windows = self.how.first_pooled(tokenizer, role), []
        for tokens in tokenizer.encode([prompt + text for text in texts]):
            opening, rest = tokens.ids[:length], tokens.ids[length:]
            parts = even_parts(rest, None, self.window - length, tokenizer.template)
            windows.append([tokenizer.join([np.concatenate([opening, part])]) for (part,) in parts])
            for sequence in windows[-1]:
                pooled = np.arange(min(first, len(sequence) - 1), len(sequence))
                read = pooled[:1] if self.how.pooling == "cls" else pooled
                sequence.targets[self.head] = Target(read)
        return windows

    def vectors(self, texts: list[list[Sequence]], outputs: list[Floats]) -> Floats:
        """[texts, width]."""
        rows, vectors = iter(outputs), []
        for windows in texts:
            own = [next(rows) for _ in windows]
            highest = self.how.pooling == "max"
            vectors.append(np.concatenate(own).max(0) if highest else mean_of_windows(windows, own))
        return self.how.after_pooling(np.array(vectors, dtype=np.float32))

    def comparable(self, vectors: Floats) -> Floats:
        """Such that a dot product is the model's own measure of similarity."""
        if (similarity := self.how.similarity or "cosine") not in ("cosine", "dot"):
            raise BernieError(
                f"This model compares vectors by {similarity} distance, and Bernie only by cosine "
                "or dot product."
            )
        return _normalized(vectors) if similarity == "cosine" else vectors


def _normalized(vectors: Any) -> Any:
    return vectors / (vectors * vectors).sum(1)[:, None].clip(1e-24) ** 0.5
