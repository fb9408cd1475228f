"""What tasks, objectives and the predictor ask of whatever runs the model."""

from typing import Protocol

from bernie.data.batch import Floats, Ints, Sequence

Sums = dict[str, dict[str, Floats]]  # by head and score, with one value for each sequence


class Decoder(Protocol):
    """Some texts that grow a token at a time, one in each row."""

    capacity: int  # rows that a decoder of this model may have, for a moderate cache

    def read_all(self, sequences: list[Sequence]) -> Floats:
        """Start each row afresh with its prompt. Returns the logits of each next token."""

    def negative_log_likelihood(self, row: int, sequence: Sequence, targets: Ints) -> float:
        """Start the row afresh with this text. Returns the summed loss of its targets."""

    def step(self, tokens: Ints) -> Floats:
        """Add a token to each row. Returns [rows, vocabulary] logits."""

    def select(self, rows: Ints) -> None:
        """Go on with these rows, in this order. A row may be named twice."""


class Runner(Protocol):
    """All that an understanding task needs, and all that a compressed model can do."""

    def run(self, sequences: list[Sequence], head: str) -> list[Floats]:
        """The head's output rows for each sequence, in order: [rows, size] each."""


class Backend(Runner, Protocol):
    def decoder(self, rows: int) -> Decoder: ...

    def measure(self, sequences: list[Sequence]) -> dict[str, dict[str, float]]:
        """By head, the mean `loss` on labelled sequences and, for softmax heads, `accuracy`."""

    def sums(self, sequences: list[Sequence]) -> Sums:
        """The same scores, summed within each sequence. One that lacks the head has 0."""
