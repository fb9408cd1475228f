"""What an objective is: a head, and a way to turn numbered items into labelled examples."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import validate_call

from bernie.data.batch import Head, Ints
from bernie.objectives.examples import NO_LABEL, Examples
from bernie.objectives.order import shuffled
from bernie.objectives.sources import Side


class Unserved(Exception):
    """The data cannot serve an objective. The message completes "it needs ..."."""


class Objective(ABC):
    """One instance serves the training side of the data, and another the held-out side."""

    needs: ClassVar[str | None] = None  # the option that gives its data, if not the corpus
    takes_token_losses: ClassVar[bool] = True  # its examples are corpus text, open to masking
    roles: ClassVar[int] = 0  # rows of the role embedding that it uses
    hint: ClassVar[str | None] = None  # what `given_away` tells, in words
    types = 1  # rows of the type embedding that it uses
    windows_each = 1.0  # how many windows an example is as long as
    classes: Sequence[str] = ()  # the names of its labels, in order

    def __init__(self, name: str, side: Side, /, **options: Any) -> None:
        self.name, self.side, self.tokenizer = name, side, side.tokenizer
        validate_call(self.prepare)(**options)

    def prepare(self) -> None:  # noqa: B027
        """Index the data once, or raise Unserved. Its keywords are the options in a recipe."""

    @property
    def head(self) -> str:
        """The name of the head that it is scored by."""
        return self.name

    @property
    @abstractmethod
    def heads(self) -> dict[str, Head]:
        """Every head that it trains."""

    @abstractmethod
    def __len__(self) -> int:
        """Items in an epoch."""

    @abstractmethod
    def examples(self, items: Ints, rng: np.random.Generator) -> Examples:
        """One labelled example for each item. All chance must come from `rng`."""

    def given_away(self, examples: Examples) -> Ints:
        """For each example, what its form alone tells of its labels, as a number from 0.

        The report compares the model with a guess that knows this number.
        """
        return np.zeros_like(examples.lengths)

    def draw(self, start: int, count: int, seed: int, rng: np.random.Generator) -> Examples:
        """`count` examples from place `start` of the endless, shuffled stream of its items."""
        return self.examples(shuffled(np.arange(start, start + count), len(self), seed), rng)


class SentenceObjective(Objective):
    """Builds examples of its own, each with one label, read at its first token."""

    types = 2
    items: Ints  # `prepare` lists what examples can be built from, such as sentence numbers

    @property
    def heads(self) -> dict[str, Head]:
        return {self.head: Head("pooled", len(self.classes))}

    def __len__(self) -> int:
        return len(self.items)

    def examples(self, items: Ints, rng: np.random.Generator) -> Examples:
        examples, examples.labels[self.head] = self.build(self.items[items], rng)
        return examples

    @abstractmethod
    def build(self, items: Ints, rng: np.random.Generator) -> tuple[Examples, Ints]:
        """Examples for these entries of `self.items`, and their labels."""


class TokenObjective(Objective):
    """Labels the tokens of corpus text: of plain windows, or of another objective's examples."""

    @property
    def heads(self) -> dict[str, Head]:
        return {self.head: Head("token", len(self.classes))}

    def __len__(self) -> int:
        return len(self.side.text.windows)

    def examples(self, items: Ints, rng: np.random.Generator) -> Examples:
        examples = self.side.text.window_examples(items)
        self.annotate(examples, rng)
        return examples

    def has_labelled(self, examples: Examples) -> bool:
        """Or has another objective, with the same head?"""
        return self.head in examples.token_labels

    def annotate(self, examples: Examples, rng: np.random.Generator) -> None:
        labels = self.label(examples, rng)
        examples.token_labels[self.head] = np.where(examples.is_text, labels, NO_LABEL)

    @abstractmethod
    def label(self, examples: Examples, rng: np.random.Generator) -> Ints:
        """A class or NO_LABEL for each token. What it says of special tokens is ignored."""
