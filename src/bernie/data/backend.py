"""What tasks, objectives and the predictor ask of whatever runs the model."""

from typing import Protocol

from bernie.data.batch import Floats, Sequence


class Backend(Protocol):
    def run(self, sequences: list[Sequence], head: str) -> list[Floats]:
        """The head's output rows for each sequence, in order: [rows, size] each."""

    def measure(self, sequences: list[Sequence]) -> dict[str, dict[str, float]]:
        """By head, the mean `loss` on labelled sequences and, for softmax heads, `accuracy`."""
