"""The likeliest tokens for each `[MASK]` in a text."""

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import MLM, Target
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError
from bernie.tasks.base import Result
from bernie.tasks.metrics import highest, log_softmax
from bernie.tasks.windows import central_windows

MASK = "[MASK]"


def fill_mask(text: str, backend: Backend, tokenizer: Tokenizer, window: int, top_k: int) -> Result:
    pieces = text.split(MASK)
    if len(pieces) < 2:
        raise BernieError(f"The text has no {MASK}. Write one where each token is to be predicted.")
    ids = np.concatenate([[*tokens.ids, tokenizer.mask] for tokens in tokenizer.encode(pieces)])[
        :-1
    ]
    masks = np.flatnonzero(ids == tokenizer.mask)
    sequences = []
    for start, end, own in central_windows(len(ids), window - 2, masks):
        sequence = tokenizer.join([ids[start:end]])
        sequence.targets[MLM] = Target(masks[own] - start + 1)
        sequences.append(sequence)
    scores = np.exp(log_softmax(np.concatenate(backend.run(sequences, MLM))))
    scores[:, tokenizer.special_ids] = -1  # never an answer

    results, filled, end = [], pieces[0], 0
    for before, after, row in zip(pieces[:-1], pieces[1:], scores, strict=True):
        best = [i for i in highest(row, top_k) if row[i] >= 0]
        candidates = [{"token": tokenizer.vocabulary[i], "score": float(row[i])} for i in best]
        start, end = end + len(before), end + len(before) + len(MASK)
        results.append({"start": start, "end": end, "candidates": candidates})
        filled += tokenizer.vocabulary[best[0]].removeprefix("##") + after
    return {"text": filled, "masks": results}
