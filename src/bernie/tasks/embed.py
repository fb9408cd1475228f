"""One vector for a text. A long text pools over all of its windows."""

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import CLS_POSITION, HIDDEN, MEAN, Floats, Target
from bernie.data.records import Record
from bernie.data.tokenizer import Tokenizer
from bernie.tasks.whole_text import cut, mean_of_windows


def embed(
    records: list[Record], backend: Backend, tokenizer: Tokenizer, window: int, pooling: str
) -> Floats:
    """[records, width], before any normalisation."""
    head = MEAN if pooling == "mean" else HIDDEN
    texts = cut(records, tokenizer, window)
    sequences = [sequence for windows in texts for sequence in windows]
    for sequence in sequences:
        sequence.targets[head] = Target(
            CLS_POSITION if pooling == "cls" else np.arange(len(sequence))
        )
    outputs = iter(backend.run(sequences, head))
    vectors = []
    for windows in texts:
        own = [next(outputs) for _ in windows]
        vectors.append(
            np.concatenate(own).max(0) if pooling == "max" else mean_of_windows(windows, own)
        )
    return np.array(vectors, dtype=np.float32)
