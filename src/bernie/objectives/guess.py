"""The trivial guess that an objective's score has to beat: it reads none of the text."""

import math

import numpy as np

from bernie.data.batch import MLM, Floats
from bernie.objectives.base import Objective
from bernie.objectives.examples import Examples

SAMPLE = 4096  # windows of training examples, in which the labels are counted
EPOCHS = 10  # at most; an item's class may be drawn afresh in each
UNSEEN = 0.5  # added to every count, so that a label outside the sample has a finite loss


class Guess:
    """Answers with the commonest label, and gives each label its frequency in training.

    Where examples give something away, those that give away the same are counted together.
    """

    def __init__(self, trained: Objective) -> None:
        self.objective, head = trained, trained.heads[trained.head]
        self.of_tokens = not head.size
        self.size = head.size or len(trained.tokenizer)
        epochs = 1 if self.of_tokens else EPOCHS
        count = min(math.ceil(SAMPLE / trained.windows_each), len(trained) * epochs)
        sample = trained.draw(0, count, 0, np.random.default_rng(0))
        labels, owners = sample.labelled(trained.head)
        if trained.head == MLM:  # any token might have been masked, and rare ones need them all
            labels, owners = sample.tokens[sample.is_text], sample.owners[sample.is_text]
        self.labels, self.hints = labels, trained.given_away(sample)[owners]

    def __str__(self) -> str:
        knowing = f", given {self.objective.hint}" if self.objective.hint else ""
        return f"{'token' if self.of_tokens else 'class'} frequencies{knowing}"

    def sums(self, examples: Examples) -> dict[str, Floats]:
        """Its summed `loss` and `accuracy` in each example that has a label."""
        labels, owners = examples.labelled(self.objective.head)
        hints = self.objective.given_away(examples)[owners]
        losses, right = np.zeros((2, len(labels)))
        for hint in np.unique(hints):
            counts = np.bincount(self.labels[self.hints == hint], minlength=self.size) + UNSEEN
            own = hints == hint
            losses[own] = -np.log(counts[labels[own]] / counts.sum())
            right[own] = labels[own] == counts.argmax()
        owners = np.unique(owners, return_inverse=True)[1]
        scores = {"loss": losses, "accuracy": right}
        return {name: np.bincount(owners, each).astype(float) for name, each in scores.items()}
