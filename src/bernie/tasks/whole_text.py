"""Tasks that give one output for a whole text or pair.

A long text is cut into windows. Their logits are pooled into the record's, on which it is both
trained and judged.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import (
    CLS_POSITION,
    TASK,
    Floats,
    Head,
    Ints,
    LongText,
    Sequence,
    Target,
)
from bernie.data.records import LabelledSet, Record
from bernie.data.sentences import split_sentences
from bernie.data.tokenizer import Tokenizer
from bernie.losses import Loss, loss_of
from bernie.parts import chosen
from bernie.tasks.base import Encoded, Result, Task, TaskSpec
from bernie.tasks.windows import even_parts

SHARP = 8.0  # a sharpness at which one window decides, among any number


class WholeText(Task):
    usual_sharpness: ClassVar[float] = 0.0  # where the training data does not show a better one

    class Settings(Task.Settings):
        pooling: Literal["cls", "pair"] = "cls"
        # For each output, how windows are pooled. Empty unless Bernie learned it.
        sharpness: tuple[float, ...] = ()

    settings: Settings

    @cached_property
    def label_form(self) -> str | None:
        """How the loss reads a label. Without one, the pooling over windows cannot be learned."""
        return loss_of(self.head(self.spec)).labels

    @abstractmethod
    def target(self, record: Record) -> NDArray:
        """The record's gold, as one row for the head's loss."""

    @abstractmethod
    def results(self, logits: Floats) -> Iterator[Result]:
        """One for each row."""

    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]:
        encoded = []
        texts = cut(records, self.tokenizer, self.window, by_sentence=bool(self.settings.sharpness))
        for record, windows in zip(records, texts, strict=True):
            labels = self.target(record) if labelled else None
            text = LongText(shares_of(windows)) if labelled and len(windows) > 1 else None
            for number, window in enumerate(windows):
                target = window.targets[TASK] = Target(self.positions(window), labels)
                if text:
                    target.weight, target.window_of = float(text.shares[number]), (text, number)
            encoded.append(Encoded(windows))
        return encoded

    def positions(self, sequence: Sequence) -> Ints:
        if self.settings.pooling != "pair":
            return CLS_POSITION
        template = self.tokenizer.template
        return np.arange(template.second_start(len(template.split(sequence.ids)[0])), len(sequence))

    def decode_all(
        self, records: list[Record], encoded: list[Encoded], outputs: list[list[Floats]]
    ) -> Iterator[Result]:
        rows = [
            own[0][0] if len(own) == 1 else self.merge(item.sequences, own)
            for item, own in zip(encoded, outputs, strict=True)
        ]
        return self.results(np.array(rows, dtype=np.float64))

    def merge(self, windows: list[Sequence], outputs: list[Floats]) -> Floats:
        if not self.settings.sharpness:
            return self.merge_unlearned(windows, outputs)
        sharpness = np.array(self.settings.sharpness)
        return pool_windows(self.window_logits(outputs), shares_of(windows), sharpness)

    def window_logits(self, outputs: list[Floats]) -> Floats:
        """[windows, outputs]. Under a softmax only differences count, so each row is centred."""
        logits = np.concatenate(outputs, dtype=np.float64)
        centred = self.label_form == "class"
        return logits - logits.mean(1, keepdims=True) if centred else logits

    def merge_unlearned(self, windows: list[Sequence], outputs: list[Floats]) -> Floats:
        """For a model that came without a sharpness."""
        return mean_of_windows(windows, outputs)

    def with_sharpness(self, sharpness: Iterable[float]) -> Self:
        spec = self.spec.with_settings(sharpness=tuple(map(float, sharpness)))
        return type(self)(spec, self.tokenizer, self.window)


def pool_windows(logits: Floats, shares: Floats, sharpness: Floats) -> Floats:
    """Auto-pooling (McFee et al. 2018): a mean of [windows, outputs], weighted by their softmax.

    An output of sharpness 0 takes the plain mean. Well above 0 the highest window decides, and well
    below it the lowest. Repeating a text changes nothing, so it holds at lengths never trained on.
    """
    scores = sharpness * logits
    weights = shares[:, None] * np.exp(scores - scores.max(0))
    return (weights * logits).sum(0) / weights.sum(0)


def shares_of(windows: list[Sequence]) -> Floats:
    lengths = np.array([len(window) for window in windows])
    return lengths / lengths.sum()


def pooled_head(spec: TaskSpec, size: int, loss: str | type[Loss]) -> Head:
    kind = "mean" if spec.settings["pooling"] == "pair" else "pooled"
    return Head(kind, size, chosen(loss))


def with_scores_of(labels: Iterable[str], result: Result) -> Result:
    """Without the scores of other labels, which for a whole dev set would fill the memory."""
    result["scores"] = {label: result["scores"][label] for label in labels}
    return result


def has_pairs(data: LabelledSet) -> bool:
    return any(record.pair is not None for record in data.records)


def cut(
    records: list[Record], tokenizer: Tokenizer, window: int, by_sentence: bool = False
) -> list[list[Sequence]]:
    """The windows of each record."""
    firsts = tokenizer.encode([record.text for record in records])
    seconds = iter(tokenizer.encode([r.pair for r in records if r.pair is not None]))
    windows = []
    for record, first in zip(records, firsts, strict=True):
        second = None if record.pair is None else next(seconds)
        breaks = partial(_sentence_starts, record, (first, second)) if by_sentence else None
        pair = None if second is None else second.ids
        parts = even_parts(first.ids, pair, window, tokenizer.template, breaks)
        windows.append([tokenizer.join(part) for part in parts])
    return windows


def _sentence_starts(record: Record, tokens: tuple[Any, Any], side: int) -> Ints:
    sentences = split_sentences((record.text, record.pair or "")[side])
    return tokens[side].starts.searchsorted([start for start, _ in sentences])


def mean_of_windows(windows: list[Sequence], outputs: list[Floats]) -> Floats:
    if len(outputs) == 1:
        return outputs[0][0]
    return np.average(np.concatenate(outputs), axis=0, weights=[len(w) for w in windows])
