"""What a pre-trained generating model can do as it is: continue a text, and be scored on one."""

import math
from collections.abc import Iterable

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import Sequence
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError


def opening(text: str, tokenizer: Tokenizer) -> Sequence:
    """`[CLS] text`: a document that has not ended."""
    whole = tokenizer.join([tokenizer.encode([text])[0].ids])
    return Sequence(whole.ids[:-1], whole.type_ids[:-1])


def perplexity(
    documents: Iterable[str], backend: Backend, tokenizer: Tokenizer
) -> dict[str, float]:
    """Per token, over whole documents, each with the `[SEP]` that ends it."""
    decoder = backend.decoder(1)
    count, tokens, total = 0, 0, 0.0
    for document in documents:
        sequence = opening(document, tokenizer)
        total += decoder.negative_log_likelihood(
            0, sequence, np.append(sequence.ids[1:], tokenizer.sep)
        )
        count, tokens = count + 1, tokens + len(sequence)
    if not count:
        raise BernieError("The corpus holds no text to score.")
    return {"examples": count, "tokens": tokens, "perplexity": math.exp(total / tokens)}
