"""How well a pre-trained model predicts a corpus: its masked tokens, and its next ones."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import LM, MLM, Sequence, Target
from bernie.data.corpus import read_documents
from bernie.data.corpus.labels import seems_labelled
from bernie.data.corpus.sources import name_of
from bernie.data.readers.table import peek
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note
from bernie.objectives.examples import NO_LABEL, Examples
from bernie.objectives.masking import Masker
from bernie.options import ReadOptions
from bernie.tasks.language_model import perplexity

if TYPE_CHECKING:
    from bernie.predictor import Predictor

RATE = 0.15  # BERT's, whatever a model was trained with, so that scores can be compared
_HELD_TOKENS = 2**16  # windows are sorted by length within so many


def score_corpus(model: "Predictor", corpus: Any, reading: ReadOptions) -> dict[str, float]:
    """In one reading of the corpus. `examples` counts its documents."""
    heads, backend, tokenizer = model.spec.heads, model.backend, model.tokenizer
    if LM not in heads:
        first, corpus = peek(corpus) if isinstance(corpus, Iterator) else (corpus, corpus)
        if seems_labelled(first, reading):
            raise BernieError(
                f"{model.name} has not been fine-tuned, so it cannot be scored on the labels of "
                f"{name_of(corpus)}.\n"
                f"Train it first: bernie finetune TRAIN --model {model.name} --out DIR\n"
                "For its masked loss on the text alone, give --text-column and no --label-column."
            )
        note(f"{model.name} is not fine-tuned, so it is scored on masked tokens, not on labels.")
    documents = read_documents(corpus, reading, tokenizer)
    if MLM not in heads:
        return perplexity(documents, backend, tokenizer)
    masked = _MaskedScores(backend, tokenizer, model.window)
    passing = masked.passing(documents)
    if LM in heads:
        return perplexity(passing, backend, tokenizer) | masked.result()
    return {"examples": sum(1 for _ in passing)} | masked.result()


def masked_sequences(
    documents: Iterable[str], tokenizer: Tokenizer, window: int
) -> Iterator[Sequence]:
    """The documents under BERT's masking, in windows that have a token to predict.

    A document's own tokens seed its masks, which are drawn before it is cut. So they depend on
    the vocabulary alone: not on the window, on other documents, or on their order.
    """
    masker, room = Masker(tokenizer, RATE), window - tokenizer.template.overhead()
    for document in documents:
        ids = tokenizer.encode([document])[0].ids.astype("<i8")
        if not len(ids):
            continue
        whole = Examples.join(tokenizer, ids, np.array([[0]]), np.array([[len(ids)]]))
        rng = np.random.default_rng(zlib.crc32(ids.tobytes()))
        labels = masker(whole, whole.is_text, None, rng)
        for part in np.array_split(np.flatnonzero(whole.is_text), -(-len(ids) // room)):
            if len(chosen := np.flatnonzero(labels[part] != NO_LABEL)):
                sequence = tokenizer.join([whole.inputs[part]])
                sequence.targets[MLM] = Target(chosen + 1, labels[part[chosen]])
                yield sequence


class _MaskedScores:
    def __init__(self, backend: Backend, tokenizer: Tokenizer, window: int) -> None:
        self.backend, self.tokenizer, self.window = backend, tokenizer, window
        self.count, self.totals = 0, Counter[str]()

    def passing(self, documents: Iterable[str]) -> Iterator[str]:
        """Scores the documents as they go by, so that another score can share the stream."""
        held, tokens = [], 0
        for document in documents:
            for sequence in masked_sequences([document], self.tokenizer, self.window):
                held.append(sequence)
                if (tokens := tokens + len(sequence)) >= _HELD_TOKENS:
                    self._add(held)
                    held, tokens = [], 0
            yield document
        if held:
            self._add(held)

    def _add(self, sequences: list[Sequence]) -> None:
        self.count += sum(len(sequence.targets[MLM].positions) for sequence in sequences)
        self.totals.update({k: own.sum() for k, own in self.backend.sums(sequences)[MLM].items()})

    def result(self) -> dict[str, float]:
        if not self.count:
            raise BernieError("The corpus holds no text to score.")
        means = {f"masked_{key}": float(total / self.count) for key, total in self.totals.items()}
        return {"masked_tokens": self.count} | means
