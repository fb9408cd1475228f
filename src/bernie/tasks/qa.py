"""Extractive question answering: the start and end of the answer, over overlapping windows."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import TASK, Floats, Head, Sequence, Target
from bernie.data.readers.fields import Answers
from bernie.data.records import LabelledSet, Record, Span
from bernie.data.tokenizer import Tokens
from bernie.errors import BernieError
from bernie.tasks.answer_metrics import is_chinese, match
from bernie.tasks.base import Encoded, Result, Task, TaskSpec
from bernie.tasks.metrics import highest
from bernie.tasks.review import Mistake, Review
from bernie.tasks.windows import overlapping

OVERLAP = 128  # tokens, or half the room where that is less
_NOTHING = {"answer": "", "start": 0, "end": 0}


class Answering(Task):
    """The head reads the first token, which stands for no answer here, and then the context."""

    fields = Answers
    metric = "f1"
    base_lr = 5e-5
    lists_answers = True
    top_k = 1

    class Settings(Task.Settings):
        unanswerable: bool = False  # it may answer with nothing
        max_answer: int = 30  # tokens

    settings: Settings

    @classmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        answers = [a.text for r in data.records for a in r.answers or () if a.start is not None]
        if not answers:
            raise BernieError(f"{data.name} has no answer that its context holds.")
        # About a token for each character of Chinese, and two for a word of English.
        lengths = [len(text) if is_chinese(text) else 2 * len(text.split()) for text in answers]
        return TaskSpec(
            data.task,
            pair=True,
            unanswerable=any(not record.answers for record in data.records),
            max_answer=max(30, int(np.quantile(lengths, 0.99))),
        )

    @classmethod
    def head(cls, spec: TaskSpec) -> Head:
        return Head("token", 2, "span")

    def with_answer_options(self, top_k: int, unanswerable: bool | None) -> Task:
        changed = {} if unanswerable is None else {"unanswerable": unanswerable}
        task = type(self)(self.spec.with_settings(**changed), self.tokenizer, self.window)
        task.top_k = top_k
        return task

    def split_key(self, record: Record) -> Any:
        return record.pair

    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]:
        questions = self.tokenizer.encode([record.text for record in records])
        texts = list(dict.fromkeys(record.pair or "" for record in records))
        contexts = dict(zip(texts, self.tokenizer.encode(texts), strict=True))
        return [
            self._encode(record, question, contexts[record.pair or ""], labelled)
            for record, question in zip(records, questions, strict=True)
        ]

    def _encode(self, record: Record, question: Tokens, context: Tokens, labelled: bool) -> Encoded:
        answer = _answer_tokens(record, context) if labelled else None
        if not len(context) or (labelled and record.answers and answer is None):
            return Encoded([], context)
        sequences = []
        for start, end in self._windows(record, len(question), len(context)):
            sequence = self.tokenizer.join([question.ids, context.ids[start:end]])
            positions = np.arange(len(sequence) - (end - start) - 2, len(sequence) - 1)
            positions[0] = 0
            labels = None
            if labelled:
                labels = np.zeros((len(positions), 2), dtype=bool)
                inside = answer is not None and start <= answer[0] and answer[1] < end
                labels[np.add(answer, 1 - start) if answer and inside else [0, 0], [0, 1]] = True
            sequence.targets[TASK] = Target(positions, labels)
            sequences.append(sequence)
        return Encoded(sequences, context)

    def _windows(self, record: Record, question: int, context: int) -> list[tuple[int, int]]:
        room = self.window - question - self.tokenizer.template.overhead(2)
        if room < min(context, max(2, self.window // 4)):
            raise BernieError(
                f"{record.where}: the question has {question} tokens, which leaves too little of a "
                f"window of {self.window} for the context.\nShorten it, or raise --max-length."
            )
        return overlapping(context, room, min(OVERLAP, room // 2))

    def decode_all(
        self, records: list[Record], encoded: list[Encoded], outputs: list[list[Floats]]
    ) -> Iterator[Result]:
        windows = _log_chances([window for own in outputs for window in own])
        for record, item in zip(records, encoded, strict=True):
            yield self._decode(record, item, [next(windows) for _ in item.sequences])

    def _decode(self, record: Record, encoded: Encoded, windows: list[Floats]) -> Result:
        tokens, context = encoded.tokens, record.pair or ""
        assert tokens is not None
        found: dict[tuple[int, int], float] = {}
        word_edges = tokens.word_edges()
        nothing = 1.0  # the window that is surest of an answer decides
        for (offset, _), scores in zip(self._covered(record, encoded), windows, strict=True):
            nothing = min(nothing, math.exp(scores[0, 0] + scores[0, 1]))
            for first, last, score in self._best_spans(scores[1:], word_edges, offset):
                span = int(tokens.starts[first]), int(tokens.ends[last])
                found[span] = max(score, found.get(span, 0.0))
        answers: list[Result] = [
            {"answer": context[start:end], "start": start, "end": end, "score": score}
            for (start, end), score in found.items()
        ]
        if self.settings.unanswerable or not answers:
            answers.append(_NOTHING | {"score": nothing})
        answers.sort(key=lambda answer: -answer["score"])
        return answers[0] | ({"answers": answers[: self.top_k]} if self.top_k > 1 else {})

    def _covered(self, record: Record, encoded: Encoded) -> list[tuple[int, int]]:
        if len(encoded.sequences) < 2:
            return [(0, len(encoded.tokens or ()))] * len(encoded.sequences)
        first: Sequence = encoded.sequences[0]
        question = len(self.tokenizer.template.split(first.ids)[0])
        return self._windows(record, question, len(encoded.tokens or ()))

    def _best_spans(
        self, scores: Floats, word_edges: tuple[NDArray, NDArray], offset: int
    ) -> list[tuple[int, int, float]]:
        """The likeliest spans of whole words in a window: first token, last token, probability."""
        count, longest = len(scores), min(len(scores), self.settings.max_answer)
        may_start, may_end = (edges[offset : offset + count] for edges in word_edges)
        starts = np.where(may_start, scores[:, 0], -np.inf)
        ends = np.full(count + longest, -np.inf)
        ends[:count] = np.where(may_end, scores[:, 1], -np.inf)
        ahead = np.ndarray((count, longest), ends.dtype, ends, strides=ends.strides * 2)  # a view
        joint = (starts[:, None] + ahead).ravel()
        best = joint.argmax(keepdims=True) if self.top_k == 1 else highest(joint, self.top_k)
        return [
            (offset + i // longest, offset + i // longest + i % longest, math.exp(joint[i]))
            for i in best.tolist()
            if joint[i] > -np.inf
        ]

    def gold(self, record: Record) -> Any:
        return tuple(answer.text for answer in record.answers or ())

    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]:
        matches = [self._match(r, result) for r, result in zip(records, results, strict=True)]
        return dict(zip(("exact_match", "f1"), np.mean(matches, axis=0).tolist(), strict=True))

    def review(self, records: list[Record], results: list[Result]) -> Review:
        return Review(
            [
                Mistake(
                    result["score"],
                    record.where,
                    record.text,
                    record.pair,
                    " | ".join(dict.fromkeys(self.gold(record))),
                    result["answer"],
                    [span] if (span := _answer_span(record)) else [],
                    [Span("", result["start"], result["end"])] if result["answer"] else [],
                )
                for record, result in zip(records, results, strict=True)
                if self._match(record, result)[1] < 0.5
            ],
            free_text=True,
        )

    def _match(self, record: Record, result: Result) -> tuple[float, float]:
        return match(result["answer"], list(self.gold(record)), is_chinese(record.text))


def _log_chances(windows: list[Floats]) -> Iterator[Floats]:
    """A log softmax over each window's rows, for all windows at once."""
    logits, sizes = np.concatenate(windows, dtype=np.float64), list(map(len, windows))
    bounds = np.cumsum([0, *sizes])
    logits -= np.maximum.reduceat(logits, bounds[:-1]).repeat(sizes, 0)
    logits -= np.log(np.add.reduceat(np.exp(logits), bounds[:-1])).repeat(sizes, 0)
    yield from (logits[start:end] for start, end in pairwise(bounds.tolist()))


def _answer_span(record: Record) -> Span | None:
    """Training uses the first answer that the context holds."""
    spans = (Span("", at, at + len(text)) for text, at in record.answers or () if at is not None)
    return next(spans, None)


def _answer_tokens(record: Record, context: Tokens) -> tuple[int, int] | None:
    if span := _answer_span(record):
        first = int(np.searchsorted(context.ends, span.start, "right"))
        last = int(np.searchsorted(context.starts, span.end)) - 1
        if first <= last:
            return first, last
    return None
