"""The likeliest tokens for each `[MASK]` in a text."""

import re

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import MLM, Target
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError
from bernie.tasks.base import Result
from bernie.tasks.metrics import highest, log_softmax
from bernie.tasks.windows import central_windows

MASK = "[MASK]"
_SPARE = 64  # candidates beyond those asked for, in place of any that are no text


def find_masks(text: str, tokenizer: Tokenizer) -> list[tuple[int, int]]:
    """`[MASK]` works with every model, and so does the model's own spelling, such as `<mask>`."""
    pattern = "|".join(map(re.escape, (MASK, tokenizer.special.mask)))
    return [match.span() for match in re.finditer(pattern, text)]


def fill_mask(text: str, backend: Backend, tokenizer: Tokenizer, window: int, top_k: int) -> Result:
    if not (spans := find_masks(text, tokenizer)):
        raise BernieError(f"The text has no {MASK}. Write one where each token is to be predicted.")
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    pieces = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    # Where spaces are part of tokens, the one before a mask belongs to the hidden token.
    encoded = tokenizer.encode([*(piece.rstrip() for piece in pieces[:-1]), pieces[-1]])
    ids = np.concatenate([[*tokens.ids, tokenizer.mask] for tokens in encoded])[:-1]
    masks = np.flatnonzero(ids == tokenizer.mask)
    sequences = []
    for start, end, own in central_windows(len(ids), window - tokenizer.template.overhead(), masks):
        sequence = tokenizer.join([ids[start:end]])
        sequence.targets[MLM] = Target(masks[own] - start + 1)
        sequences.append(sequence)
    scores = np.exp(log_softmax(np.concatenate(backend.run(sequences, MLM))))
    scores[:, tokenizer.special_ids] = -1  # never an answer

    # WordPiece's own spelling shows that a token continues a word, and is easy to read.
    spell = tokenizer.vocabulary.__getitem__ if tokenizer.is_wordpiece else tokenizer.token_text
    results, filled = [], pieces[0]
    for (start, end), after, row in zip(spans, pieces[1:], scores, strict=True):
        likeliest = (i for i in highest(row, top_k + _SPARE) if row[i] >= 0)
        # White space and parts of characters come last.
        best = sorted(likeliest, key=lambda i: not spell(i) or "\ufffd" in spell(i))[:top_k]
        candidates = [{"token": spell(i), "score": float(row[i])} for i in best]
        results.append({"start": start, "end": end, "candidates": candidates})
        filled += tokenizer.token_text(best[0]) + after
    return {"text": filled, "masks": results}
