"""Learns from the training data how a task's windows are to be pooled.

Either all windows count, or the highest or the lowest decides. Both can fit the training texts, but
only the right one holds on longer texts, so the choice goes by the margin that each leaves. A
sharpness found by gradient descent stops halfway, and fails on texts five times as long.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from bernie.data.backend import Runner
from bernie.data.batch import TASK, Floats, Sequence, Target
from bernie.data.records import Record
from bernie.losses import loss_of
from bernie.tasks.base import Encoded, by_record, sequences_of
from bernie.tasks.whole_text import SHARP, WholeText, pool_windows, shares_of

CHOSEN_AFTER = (0.2, 0.4, 0.6)  # shares of the run, so that the head has time to adapt
FEWEST_TEXTS, MOST_TEXTS, FEWEST_OF_A_CLASS = 32, 256, 4
FEWEST_TOKENS, TOKEN_SHARE = 4000, 0.02  # of those that the run trains on, for each choice
PIECES, SHORTEST_PIECE = 4, 3
CLEARLY_BETTER = 1.25
LONGER = 5  # a pooling must also hold on texts so many times as long


class WindowPooling:
    """With enough long texts it chooses on those, as training goes on. Otherwise it chooses once,
    at the end, on short texts that it cuts into pieces."""

    def __init__(
        self,
        task: WholeText,
        records: list[Record],
        encoded: list[Encoded],
        steps: int,
        epochs: float,
        inherited: bool,
    ) -> None:
        self.task, self.sharpness = task, task.settings.sharpness
        long = sum(len(item.sequences) > 1 for item in encoded) >= FEWEST_TEXTS
        self.choose_at = {round(share * steps) for share in CHOSEN_AFTER if long}
        if long and not inherited:  # under the mean, every window is taught
            self.sharpness = (0.0,) * len(self.sharpness)
        tokens = TOKEN_SHARE * epochs * sum(map(len, sequences_of(encoded)))
        self.sample = _sample(task, records, encoded, long, max(tokens, FEWEST_TOKENS))

    def best(self, runner: Runner, final: bool) -> tuple[float, ...]:
        """The present sharpness, unless another is clearly better."""
        if len(self.sample) < FEWEST_TEXTS:
            return self.sharpness
        task, texts = self.task, [item for _, item in self.sample]
        outputs = by_record(texts, runner.run(sequences_of(texts), TASK))
        windows = [task.window_logits(own) for own in outputs]
        shares = [shares_of(item.sequences) for item in texts]
        gold = np.concatenate([task.target(record) for record, _ in self.sample])
        labels, best = loss_of(task.head(task.spec)).labels, np.array(self.sharpness)

        def judged(sharpness: Floats) -> tuple[Floats, Floats]:
            pooled = np.array(
                [pool_windows(*t, sharpness) for t in zip(windows, shares, strict=True)]
            )
            both = pooled, _as_if_longer(pooled, gold, sharpness)
            separations = [_separation(logits, gold, labels) for logits in both]
            return np.minimum(*separations), _errors(pooled, gold, labels)

        bar, errors = judged(best)
        best = np.where(np.isnan(bar), task.settings.sharpness, best)  # too rare a label to judge
        for other in _candidates(np.concatenate(windows), labels):
            separation, own_errors = judged(other)
            better = separation > np.maximum(CLEARLY_BETTER * bar, 1)
            if final:  # no training follows that could move the head's bias and scale
                better &= own_errors <= errors
            best, bar = np.where(better, other, best), np.where(better, separation, bar)
        return tuple(best.tolist())


def _candidates(windows: Floats, labels: str | None) -> list[Floats]:
    mean, highest = np.zeros(windows.shape[1]), np.full(windows.shape[1], SHARP)
    if labels != "class":
        return [mean, highest, -highest]
    # The class that most windows show is the one that a text has when nothing is found in it.
    background = np.arange(len(mean)) == np.bincount(windows.argmax(1)).argmax()
    return [mean, np.where(background, -SHARP, SHARP), highest]


def _as_if_longer(pooled: Floats, gold: Floats, sharpness: Floats) -> Floats:
    """Each text joined with others of the same gold, which any right pooling leaves as it is."""
    if gold.ndim > 1:  # each label or value has a gold of its own
        columns = zip(pooled.T[:, :, None], gold.T, sharpness, strict=True)
        return np.hstack([_as_if_longer(*column) for column in columns])
    order = np.argsort(gold, kind="stable")
    first, end = gold[order].searchsorted(gold), gold[order].searchsorted(gold, "right")
    places = first + (np.argsort(order) - first + np.arange(LONGER)[:, None]) % (end - first)
    joined = pooled[order[places]]  # [LONGER, texts, outputs]
    return pool_windows(joined, np.ones((LONGER, 1)), sharpness)


def _separation(pooled: Floats, gold: Floats, labels: str | None) -> Floats:
    """Signal over noise, at any bias and scale: one figure for all classes, or one for each label
    or value. Errors would be no guide, since a model soon makes none on its training texts."""
    if labels == "values":
        x, y = pooled - pooled.mean(0), gold - gold.mean(0)
        line = x * np.maximum((x * y).sum(0), 0) / ((x * x).sum(0) + 1e-12)
        return line.std(0) / ((y - line).std(0) + 1e-6)
    if labels == "flags":
        return np.array([_gap(*label) for label in zip(pooled.T, gold.T, strict=True)])
    margins = (pooled[:, k] - np.delete(pooled, k, 1).max(1) for k in np.unique(gold))
    gaps = np.array([_gap(own, gold == k) for own, k in zip(margins, np.unique(gold), strict=True)])
    judged = gaps[~np.isnan(gaps)]
    return np.array([judged.mean() if len(judged) else np.nan])


def _gap(scores: Floats, applies: NDArray) -> float:
    """Between the texts that have a label and the others. NaN if either are too few."""
    yes, no = scores[applies], scores[~applies]
    if min(len(yes), len(no)) < FEWEST_OF_A_CLASS:
        return np.nan
    return float((yes.mean() - no.mean()) / (yes.std() + no.std() + 1e-6))


def _errors(pooled: Floats, gold: Floats, labels: str | None) -> Floats:
    if labels == "class":
        return (pooled.argmax(1) != gold).sum(keepdims=True)
    return ((pooled > 0) != gold if labels == "flags" else (pooled - gold) ** 2).sum(0)


def _sample(
    task: WholeText, records: list[Record], encoded: list[Encoded], long: bool, tokens: float
) -> list[tuple[Record, Encoded]]:
    sample = []
    for number in np.random.default_rng(0).permutation(len(records)):
        windows = encoded[number].sequences
        if len(windows) == 1:
            windows = [] if long else _pieces(task, windows[0])
        if windows:
            unlabelled = [replace(w, targets={TASK: Target(task.positions(w))}) for w in windows]
            sample.append((records[number], Encoded(unlabelled)))
            tokens -= sum(map(len, windows))
        if len(sample) >= (MOST_TEXTS if tokens > 0 else FEWEST_TEXTS):
            break
    return sample


def _pieces(task: WholeText, window: Sequence) -> list[Sequence]:
    """Of a pair, the longer text is cut and the other repeated. A very short text gives none."""
    if len(window) < PIECES * SHORTEST_PIECE:
        return []
    texts = task.tokenizer.template.split(window.ids)
    longer = int(np.argmax(list(map(len, texts))))
    if len(texts[longer]) < PIECES * SHORTEST_PIECE:
        return []
    return [
        task.tokenizer.join([*texts[:longer], piece, *texts[longer + 1 :]])
        for piece in np.array_split(texts[longer], PIECES)
    ]
