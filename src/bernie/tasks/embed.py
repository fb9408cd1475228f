"""One vector for a text. A long text pools over all of its windows."""

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import CLS_POSITION, HIDDEN, MEAN, Floats, Sequence, Target
from bernie.tasks.whole_text import mean_of_windows


def embed(texts: list[list[Sequence]], backend: Backend, pooling: str) -> Floats:
    """[texts, width] from each text's windows, before any normalisation."""
    head = MEAN if pooling == "mean" else HIDDEN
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
