"""An embedder's examples. Each is a query and one document, and a step's others are its rivals."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
import scipy.sparse
import torch

from bernie.checkpoint.config import ModelSpec
from bernie.data.batch import TASK, Ints, Sequence, Target
from bernie.data.records import Record
from bernie.errors import BernieError
from bernie.losses.text_pairs import TextPairs
from bernie.tasks.embed import Embed, Text
from bernie.tasks.whole_text import shares_of
from bernie.training import defaults
from bernie.training.feed import Feed

BATCH, GRADED_BATCH, GRADED_LR = 64, 32, 3e-5
# Steps that a default run should have: a model that is no embedder yet needs more.
LEAST_STEPS, LEAST_STEPS_OF_ENCODER, MOST_EPOCHS = 60, 300, 6


class PairFeed(Feed):
    task: Embed

    def __init__(self, task: Embed, records: list[Record], name: str) -> None:
        if task.embedder.how.pooling == "max":
            raise BernieError("This model pools by the maximum. Bernie trains mean and [CLS] only.")
        task.require_rivals(name, records)
        self.task, self.graded = task, task.settings.graded
        self.pairs = [(r, str(pair)) for r in records for pair in (r.pair, *r.more_pairs)]
        self.windows = task.windows([text for own in task.texts_of(records) for text in own])
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.numbers = {text: numbers[_plain(text)] for _, text in self.windows}
        ends = np.array([[self.numbers[r.text], self.numbers[pair]] for r, pair in self.pairs])
        shape = len(numbers), len(numbers)
        given = scipy.sparse.csr_array((np.ones(len(ends), np.bool_), tuple(ends.T)), shape)
        # Texts that are no negatives of each other.
        self.known = given + given.T + scipy.sparse.eye_array(len(numbers), dtype=np.bool_)

    def __len__(self) -> int:
        return len(self.pairs)

    def usual_batch(self) -> int:
        return GRADED_BATCH if self.graded or len(self) < 2000 else BATCH

    def usual_epochs(self, batch: int, model: ModelSpec) -> int:
        least = LEAST_STEPS if model.embedding.declared else LEAST_STEPS_OF_ENCODER
        return min(MOST_EPOCHS, max(1, round(least * batch / len(self))))

    def usual_lr(self, model: ModelSpec) -> float:
        return defaults.learning_rate(GRADED_LR if self.graded else self.task.base_lr, model)

    def steps(self, batch: int, seed: int) -> Callable[[int], list[Sequence]]:
        if batch < 2 and not any(record.negatives for record, _ in self.pairs):
            raise BernieError("A pair is learned beside others. Give a --batch-size of 2 or more.")
        return super().steps(batch, seed)

    def sequences(self, examples: Ints) -> list[Sequence]:
        pairs = [self.pairs[i] for i in examples]
        queries = self._numbered([record.text for record, _ in pairs])
        documents = self._numbered([text for r, pair in pairs for text in (pair, *r.negatives)])
        texts: list[Text] = [("query", text) for text, _ in queries.values()]
        texts += [("document", text) for text, _ in documents.values()]
        windows = [self.windows[text] for text in texts]
        places = [
            [queries[self.numbers[record.text]][1], documents[self.numbers[pair]][1]]
            for record, pair in pairs
        ]
        label = TextPairs(
            owners=np.arange(len(texts)).repeat(list(map(len, windows))),
            shares=np.concatenate(list(map(shares_of, windows)), dtype=np.float32),
            after_pooling=partial(self.task.embedder.how.after_pooling, tanh=torch.tanh),
            queries=len(queries),
            pairs=np.array(places),
            known=self.known[list(queries)][:, list(documents)].toarray(),
            grades=np.array([record.value or 0.0 for record, _ in pairs]),
        ).as_label()
        head = self.task.embedder.head
        return [
            replace(window, targets={TASK: Target(window.targets[head].positions, label)})
            for own in windows
            for window in own
        ]

    def _numbered(self, texts: list[str]) -> dict[int, tuple[str, int]]:
        """By a text's number in all the data: one spelling of it, and its place in the step."""
        spellings = {self.numbers[text]: text for text in texts}
        return {number: (text, place) for place, (number, text) in enumerate(spellings.items())}


def _plain(text: str) -> str:
    """Texts that differ only in case, width or spacing are duplicates."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
