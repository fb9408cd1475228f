"""Whether each pre-training objective was learned: its held-out scores against a trivial guess."""

from dataclasses import dataclass

import numpy as np

from bernie.data.batch import Floats, Ints

LEARNED, NOT_LEARNED, TOO_FEW = "learned", "not learned", "too few examples to tell"
NO_GUESS = "no trivial guess to compare with"
# Of each score's two-sided interval. Either of two scores can decide, so together they are 95%.
CONFIDENCE = 0.975
FEWEST_EXAMPLES, FEWEST_LABELS = 5, 30  # below these, a t interval is not to be trusted
# Shares of the guess's error. The guess is fitted on a sample, so a model that knows no more may
# beat it by a hair. "Not learned" needs evidence that any gain is small.
LEAST_GAIN, SMALL_GAIN = 0.01, 0.1


@dataclass
class Score:
    """A mean over labels."""

    model: float
    guess: float | None = None
    margin: float | None = None  # half of the interval around their difference


@dataclass
class Verdict:
    objective: str
    examples: int
    labels: int
    scores: dict[str, Score]  # `loss` and, for a head over classes, `accuracy`
    guessed_by: str | None

    @property
    def word(self) -> str:
        loss, accuracy = self.scores["loss"], self.scores.get("accuracy")
        if loss.guess is None or accuracy is None or accuracy.guess is None:
            return NO_GUESS
        if loss.margin is None or accuracy.margin is None:
            return TOO_FEW
        # The loss shows learning where one class is nearly always right, and accuracy shows it
        # in a model that has grown too sure of itself.
        saved, gained = loss.guess - loss.model, accuracy.model - accuracy.guess
        if saved - loss.margin > LEAST_GAIN * loss.guess:
            return LEARNED
        if gained - accuracy.margin > LEAST_GAIN * (1 - accuracy.guess):
            return LEARNED
        return NOT_LEARNED if saved + loss.margin < SMALL_GAIN * loss.guess else TOO_FEW

    @property
    def evidence(self) -> str:
        parts = []
        for name, score in self.scores.items():
            style = ".1%" if name == "accuracy" else ".3f"
            guess = "" if score.guess is None else f" (guess {score.guess:{style}})"
            parts.append(f"{name} {score.model:{style}}{guess}")
        tokens = f"{self.labels:,} tokens of " * (self.labels != self.examples)
        examples = f"{self.examples:,} held-out example{'s' * (self.examples != 1)}"
        return f"{', '.join(parts).capitalize()}, on {tokens}{examples}."


@dataclass
class Verdicts:
    judged: list[Verdict]
    others: dict[str, str]  # why each further objective of the recipe has no verdict

    def guesses(self) -> dict[str, float]:
        """By the names that the scores have in metrics.jsonl."""
        return {
            f"{verdict.objective}/{name}": score.guess
            for verdict in self.judged
            for name, score in verdict.scores.items()
            if score.guess is not None
        }

    def lines(self) -> list[str]:
        judged = [f"{v.objective}: {v.word}. {v.evidence}" for v in self.judged]
        return judged + [f"{name}: {why}." for name, why in self.others.items()]


def compare(model: Floats, guess: Floats, labels: Ints, copies: Ints) -> Score:
    """From each example's summed scores and its number of labels.

    The tokens of an example are right or wrong together, and so are copies of an example, which
    share a number in `copies`. So the paired t interval takes each such cluster as one draw.
    """
    from scipy.special import stdtrit  # prediction starts sooner without it

    total = labels.sum()
    score = Score(float(model.sum() / total), float(guess.sum() / total))
    differences, sizes = np.bincount(copies, model - guess), np.bincount(copies, labels)
    count = len(sizes)
    if count >= FEWEST_EXAMPLES and (sizes / np.bincount(copies)).sum() >= FEWEST_LABELS:
        residuals = differences - sizes * differences.sum() / total
        error = np.sqrt(count * residuals.var(ddof=1)) / total
        score.margin = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2) * error)
    return score
