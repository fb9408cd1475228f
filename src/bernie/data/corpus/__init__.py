"""Pre-training text: read as it comes, marked with knowledge units, and stored once."""

from bernie.data.corpus.dialogues import read_dialogues
from bernie.data.corpus.documents import read_documents
from bernie.data.corpus.prepare import prepare_corpus, prepare_dialogues
from bernie.data.corpus.store import (
    CAPITALIZED,
    ENTITY_START,
    IN_ENTITY,
    IN_PHRASE,
    PHRASE_START,
    WORD_START,
    Corpus,
    open_store,
)
from bernie.data.corpus.terms import read_terms

__all__ = [
    "CAPITALIZED",
    "ENTITY_START",
    "IN_ENTITY",
    "IN_PHRASE",
    "PHRASE_START",
    "WORD_START",
    "Corpus",
    "open_store",
    "prepare_corpus",
    "prepare_dialogues",
    "read_dialogues",
    "read_documents",
    "read_terms",
]
