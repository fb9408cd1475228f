"""Pre-training text: read as it comes, marked with knowledge units, and stored once."""

from bernie.data.corpus.store import (
    CAPITALIZED,
    ENTITY_START,
    IN_ENTITY,
    IN_PHRASE,
    PHRASE_START,
    WORD_START,
    Corpus,
)

__all__ = [
    "CAPITALIZED",
    "ENTITY_START",
    "IN_ENTITY",
    "IN_PHRASE",
    "PHRASE_START",
    "WORD_START",
    "Corpus",
]
