"""Entities. The model tags the first piece of each word, and results are character spans."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, compress, groupby, pairwise
from typing import Any

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import TASK, Floats, Head, Ints, Target
from bernie.data.chunks import CHUNK_TOKEN_SCORES
from bernie.data.readers.fields import Entities
from bernie.data.records import LabelledSet, Record, Span
from bernie.data.tag_schemes import entities, spell, split_tag
from bernie.data.tokenizer import Tokens
from bernie.errors import BernieError
from bernie.tasks.base import Encoded, Result, Task, TaskSpec
from bernie.tasks.metrics import Outcome, Tally, log_softmax
from bernie.tasks.review import Mistake, Review
from bernie.tasks.tag_paths import best_bio_path, streamed_bio_path
from bernie.tasks.windows import central_windows
from bernie.tasks.words import SNAPPED, UNREAD, covered, note_faults, words_of

_BLOCK_SCORES = 2**17  # about what the processor's cache holds


class Tagging(Task):
    fields = Entities
    metric = "f1"
    base_lr = 5e-5

    class Settings(Task.Settings):
        strict: bool = False  # trained on BIO, so an I- tag can only continue an entity
        scheme: str = "BIO"  # how to spell `tags`

    settings: Settings

    @classmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        types = sorted({span.type for record in data.records for span in record.spans or ()})
        if not types:
            raise BernieError(f"{data.name} marks no entities, so there is nothing to learn.")
        labels = ("O", *(f"{prefix}-{type}" for type in types for prefix in "BI"))
        return TaskSpec(data.task, labels, pair=False, strict=True, scheme=data.scheme)

    @classmethod
    def head(cls, spec: TaskSpec) -> Head:
        return Head("token", len(spec.labels))

    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]:
        encoded = []
        faults: dict[str, list[str]] = {}
        texts = self.tokenizer.encode([record.text for record in records])
        room = self.window - self.tokenizer.template.overhead()
        for record, tokens in zip(records, texts, strict=True):
            # Training tags every word that the tokenizer sees, as raw text will need.
            firsts = self._firsts(tokens, None if labelled else record.words)
            words = words_of(tokens, firsts)
            labels = self._labels(record, words, faults) if labelled else None
            sequences = []
            for start, end, own in central_windows(len(tokens), room, firsts):
                sequence = self.tokenizer.join([tokens.ids[start:end]])
                sequence.targets[TASK] = Target(
                    firsts[own] + (1 - start), None if labels is None else labels[own]
                )
                sequences.append(sequence)
            encoded.append(Encoded(sequences, words))
        note_faults(faults)
        return encoded

    def _firsts(self, tokens: Tokens, given: list[tuple[int, int]] | None) -> Ints:
        """The token that each word starts with. The user's own tokens are never split."""
        firsts = tokens.word_starts.nonzero()[0]
        if given:
            owners = np.searchsorted([start for start, _ in given], tokens.starts[firsts], "right")
            firsts = firsts[np.diff(owners, prepend=-1) > 0]
        return firsts

    def _labels(self, record: Record, words: Tokens, faults: dict[str, list[str]]) -> Ints:
        labels = np.zeros(len(words), dtype=np.int64)
        for span in sorted(set(record.spans or ()), key=lambda s: (s.start - s.end, s)):
            first, end = covered(words, span.start, span.end)
            fault = None
            if first >= end:
                fault = UNREAD
            elif labels[first:end].any():
                fault = "spans overlap a longer one"
            else:
                labels[first:end] = self.numbers[f"I-{span.type}"]
                labels[first] = self.numbers[f"B-{span.type}"]
                if words.starts[first] < span.start or words.ends[end - 1] > span.end:
                    fault = SNAPPED
            if fault:
                faults.setdefault(fault, []).append(record.where)
        return labels

    def predict(
        self, backend: Backend, records: list[Record], encoded: list[Encoded]
    ) -> Iterator[Result]:
        """A record whose scores would not fit in a chunk is tagged a few windows at a time."""
        most_words = CHUNK_TOKEN_SCORES // len(self.spec.labels)
        huge = [len(item.tokens or ()) > most_words for item in encoded]
        usual = [not flag for flag in huge]
        results = super().predict(backend, [*compress(records, usual)], [*compress(encoded, usual)])
        for record, item, is_huge in zip(records, encoded, huge, strict=True):
            if is_huge:
                yield self._result(record, item.tokens, *self._tag_in_blocks(backend, item))
            else:
                yield next(results)

    def _tag_in_blocks(self, backend: Backend, item: Encoded) -> tuple[list[str], list[float]]:
        labels, windows = self.spec.labels, item.sequences
        step = max(1, CHUNK_TOKEN_SCORES // (4 * len(labels) * self.window))  # copies take room too
        blocks = (
            log_softmax(np.concatenate(self.run(backend, windows[first : first + step])))
            for first in range(0, len(windows), step)
        )
        if self.settings.strict:
            path, sureness = streamed_bio_path(blocks)
        else:
            best = [(block.argmax(1), np.exp(block.max(1))) for block in blocks]
            path, sureness = map(np.concatenate, zip(*best, strict=True))
        return [labels[number] for number in path.tolist()], sureness.tolist()

    def decode_all(
        self, records: list[Record], encoded: list[Encoded], outputs: list[list[Floats]]
    ) -> Iterator[Result]:
        tagged = self._tag([own for own in outputs if own])
        for record, item, own in zip(records, encoded, outputs, strict=True):
            yield self._result(record, item.tokens, *(next(tagged) if own else ([], [])))

    def _result(
        self, record: Record, words: Tokens | None, tags: list[str], sureness: list[float]
    ) -> Result:
        assert words is not None
        starts, ends, text = words.starts.tolist(), words.ends.tolist(), record.text
        found = [
            {
                "type": type,
                "text": text[starts[first] : ends[last - 1]],
                "start": starts[first],
                "end": ends[last - 1],
                "score": sum(sureness[first:last]) / (last - first),
            }
            for type, first, last in entities(tags)
        ]
        result: Result = {"entities": found}
        if record.words is not None:
            result["tags"] = spell(_predicted(result), record.words, self.settings.scheme)
        return result

    def _tag(self, texts: list[list[Floats]]) -> Iterator[tuple[list[str], list[float]]]:
        """Each text's tags and their probabilities. Short texts are worked on together."""
        labels = np.array(self.spec.labels, dtype=object)
        bounds = [0, *accumulate(sum(map(len, windows)) for windows in texts)]
        block = max(_BLOCK_SCORES // len(labels), 1024)  # words
        for _, group in groupby(range(len(texts)), lambda number: bounds[number] // block):
            numbers = list(group)
            # Each word was read in one window, so an entity can run on across windows.
            scores = np.concatenate([window for number in numbers for window in texts[number]])
            cuts = np.array(bounds[numbers[0] : numbers[-1] + 2]) - bounds[numbers[0]]
            path = best_bio_path(scores, cuts[:-1]) if self.settings.strict else scores.argmax(1)
            sureness = np.exp(log_softmax(scores)[np.arange(len(path)), path]).tolist()
            tags = labels[path].tolist()
            yield from ((tags[a:b], sureness[a:b]) for a, b in pairwise(cuts.tolist()))

    def gold(self, record: Record) -> Any:
        return frozenset(record.spans or ())

    def gold_labels(self, record: Record) -> list[str]:
        return [span.type for span in record.spans or ()]

    def known_labels(self) -> list[str]:
        return list(dict.fromkeys(type for _, type in map(split_tag, self.spec.labels) if type))

    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]:
        """An entity counts when its type and both ends are right."""
        return self._tally(records, results).micro()

    def review(self, records: list[Record], results: list[Result]) -> Review:
        mistakes = []
        for record, result in zip(records, results, strict=True):
            gold, predicted = self.gold(record), _predicted(result)
            if gold != set(predicted):
                scored = zip(predicted, result["entities"], strict=True)
                confidence = max((e["score"] for span, e in scored if span not in gold), default=0)
                missed, extra = sorted(gold - set(predicted)), sorted(set(predicted) - gold)
                summaries = _summary(missed), _summary(extra)
                mistakes.append(
                    Mistake(confidence, record.where, record.text, None, *summaries, missed, extra)
                )
        tally = self._tally(records, results)
        return Review(mistakes, tally.per_label(), tally.confusion)

    def _tally(self, records: list[Record], results: list[Result]) -> Tally:
        return Tally(
            outcome
            for record, result in zip(records, results, strict=True)
            for outcome in _outcomes(self.gold(record), _predicted(result))
        )


def _predicted(result: Result) -> list[Span]:
    return [Span(entity["type"], entity["start"], entity["end"]) for entity in result["entities"]]


def _outcomes(gold: frozenset[Span], predicted: list[Span]) -> Iterator[Outcome]:
    """Pairs each gold entity with the prediction that has its ends, if there is one."""
    unpaired = {(span.start, span.end): span.type for span in predicted}
    for span in sorted(gold, key=lambda span: unpaired.get(span[1:]) != span.type):
        yield span.type, unpaired.pop((span.start, span.end), None)
    yield from ((None, type) for type in unpaired.values())


def _summary(spans: list[Span]) -> str:
    return ", ".join(f"{n} {type}" for type, n in Counter(span.type for span in spans).items())
