"""The training or the held-out side of a corpus, indexed for drawing examples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Floats, Ints, ranges
from bernie.data.corpus import (
    ENTITY_START,
    IN_ENTITY,
    IN_PHRASE,
    PHRASE_START,
    WORD_START,
    Corpus,
)
from bernie.data.tokenizer import Tokenizer
from bernie.objectives.examples import Examples

CANDIDATES = 64  # per stand-in; enough that one of them nearly always has the right length
_LANE = 1000  # sentences; a longer document is windowed in several stretches at once
_SAMPLE = 512  # windows
_COUNTED_TOKENS = 2**23


def starts_unit(flags: Ints) -> NDArray[np.bool_]:
    """Which tokens begin a unit: an entity, else a phrase, else a word."""
    in_phrase = np.where(flags & IN_PHRASE, flags & PHRASE_START, flags & WORD_START)
    return np.where(flags & IN_ENTITY, flags & ENTITY_START, in_phrase) != 0


@dataclass
class TextSample:
    tokens: Ints  # windows from all over the text, end to end
    frequencies: Floats  # each entry's share of them; none is zero


class Text:
    """Sentences go by their numbers in the corpus. A run is sentences `first` to before `stop`."""

    def __init__(self, corpus: Corpus, documents: Ints, tokenizer: Tokenizer, window: int) -> None:
        self.corpus, self.tokenizer, self.window = corpus, tokenizer, window
        self.ids, self.flags = corpus.ids, corpus.flags
        self.starts, self.document_starts = corpus.sentence_starts, corpus.document_starts
        self.documents = documents

    def room(self, parts: int) -> int:
        """Tokens of text that fit beside the special tokens of so many parts."""
        return self.window - self.tokenizer.template.overhead(parts)

    def length(self, first: Ints, stop: Ints | None = None) -> Ints:
        """Tokens in each sentence, or in each run."""
        return self.starts[first + 1 if stop is None else stop] - self.starts[first]

    def document(self, sentences: Ints) -> tuple[Ints, Ints]:
        """The run that is each sentence's document."""
        after = np.searchsorted(self.document_starts, sentences, "right")
        return self.document_starts[after - 1], self.document_starts[after]

    def sentence_at(self, offsets: Ints) -> Ints:
        return np.searchsorted(self.starts, offsets, "right") - 1

    def fill(self, first: Ints, tokens: Ints | int) -> Ints:
        """The stop of the longest run within so many tokens and within the document."""
        return np.minimum(self.sentence_at(self.starts[first] + tokens), self.document(first)[1])

    def openers(self, count: int, room: int) -> Ints:
        """The sentences that open a run of `count` sentences within `room` tokens."""
        first = self._sentences(skip_last=count - 1)
        return first[self.length(first, first + count) <= room]

    def join(self, first: Ints, stop: Ints, numbered: bool = False) -> Examples:
        """An example for each row, with a part for each column's run."""
        starts, ends = self.starts[first], self.starts[stop]
        return Examples.join(self.tokenizer, self.ids, starts, ends, numbered)

    def _sentences(self, skip_last: int) -> Ints:
        first, stop = self.document_starts[self.documents], self.document_starts[self.documents + 1]
        counts = np.maximum(stop - first - skip_last, 0)
        return np.repeat(first, counts) + ranges(counts)

    @cached_property
    def windows(self) -> Ints:
        """[windows, 2] token offsets. They hold all of the text once, and cross no document."""
        first, stop = self.document_starts[self.documents], self.document_starts[self.documents + 1]
        lanes = -((first - stop) // _LANE)
        first = np.repeat(first, lanes) + _LANE * ranges(lanes)
        start = self.starts[first]
        last = self.starts[np.minimum(first + _LANE, np.repeat(stop, lanes))]
        found = [np.empty((0, 2), dtype=np.int64)]
        while (unfinished := start < last).any():
            start, last = start[unfinished], last[unfinished]
            limit = np.minimum(start + self.room(1), last)
            end = self.starts[self.sentence_at(limit)]
            overlong = end <= start
            end[overlong] = self._cut_sentence(start[overlong], limit[overlong])
            found.append(np.stack([start, end], axis=1))
            start = end
        return np.concatenate(found)

    def _cut_sentence(self, start: Ints, limit: Ints) -> Ints:
        """The last place up to `limit` that is between units, or `limit` if there is none."""
        end, todo = limit.copy(), np.arange(len(limit))
        while len(todo := todo[(end[todo] > start[todo]) & ~starts_unit(self.flags[end[todo]])]):
            end[todo] -= 1
        return np.where(end > start, end, limit)

    def window_examples(self, items: Ints) -> Examples:
        windows = self.windows[items]
        return Examples.join(self.tokenizer, self.ids, windows[:, :1], windows[:, 1:])

    def sample(self, count: int = _SAMPLE) -> Examples:
        """Windows from all over, to judge quickly whether the text suits an objective."""
        return self.window_examples(np.arange(0, len(self.windows), 1 + len(self.windows) // count))

    def for_counting(self) -> TextSample:
        windows = self.windows[:: 1 + len(self.windows) * self.window // _COUNTED_TOKENS]
        tokens = np.concatenate([self.ids[start:end] for start, end in windows.tolist()])
        counts = np.bincount(tokens, minlength=len(self.tokenizer)) + 0.1
        return TextSample(tokens, counts / counts.sum())

    @cached_property
    def _stand_ins(self) -> Ints:
        # A document's first sentence, often a title, is never a true continuation. As a false
        # one it would give the label away.
        return self.openers(2, self.room(2)) + 1

    @property
    def has_stand_ins(self) -> bool:
        """Whether every document can borrow a sentence from another."""
        pool = self._stand_ins
        return len(pool) > 0 and self.document(pool[:1])[1][0] <= pool[-1]

    def elsewhere(self, sentences: Ints, rng: np.random.Generator) -> Ints:
        """[sentences, CANDIDATES] random sentences of other documents."""
        pool = self._stand_ins
        low, high = (np.searchsorted(pool, edge)[:, None] for edge in self.document(sentences))
        drawn = rng.integers(len(pool) - (high - low), size=(len(sentences), CANDIDATES))
        return pool[np.where(drawn < low, drawn, drawn + high - low)]

    def stand_in(
        self, real: tuple[Ints, Ints], candidates: tuple[Ints, Ints], room: Ints
    ) -> tuple[Ints, Ints]:
        """For each real run, the candidate run nearest in length, so that length tells nothing.

        A candidate that is longer than `room` or repeats the real text comes last. If none will
        do, the real run itself comes back, and the caller labels it so.
        """
        lengths = self.length(*candidates)
        distance = np.abs(lengths - self.length(*real)[:, None]).astype(float)
        distance[lengths > room[:, None]] = np.inf
        first, stop = real[0].copy(), real[1].copy()
        for row, order in enumerate(np.argsort(distance, axis=1, kind="stable")):
            tokens = self._tokens(first[row], stop[row])
            for column in order[np.isfinite(distance[row, order])]:
                run = candidates[0][row, column], candidates[1][row, column]
                if self._tokens(*run) != tokens:
                    first[row], stop[row] = run
                    break
        return first, stop

    def _tokens(self, first: int, stop: int) -> bytes:
        return self.ids[self.starts[first] : self.starts[stop]].tobytes()
