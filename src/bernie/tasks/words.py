"""The words of a text, of which tagging and extraction make their spans."""

import numpy as np

from bernie.data.batch import Ints
from bernie.data.tokenizer import Tokens
from bernie.errors import note

UNREAD = "spans hold no token"
SNAPPED = "spans start or end inside a token"


def words_of(tokens: Tokens, firsts: Ints) -> Tokens:
    """One entry for each word, given the token that each starts with."""
    if len(firsts) == len(tokens):
        return tokens
    lasts = np.concatenate((firsts[1:], [len(tokens)]))[: len(firsts)] - 1
    return Tokens(
        tokens.ids[firsts], tokens.starts[firsts], tokens.ends[lasts], tokens.word_starts[firsts]
    )


def covered(words: Tokens, start: int, end: int) -> tuple[int, int]:
    """The words that these characters touch: the first, and the one after the last."""
    return int(words.ends.searchsorted(start, "right")), int(words.starts.searchsorted(end))


def note_faults(faults: dict[str, list[str]], training: bool = True) -> None:
    """`faults` has the places of the gold that a model cannot give as it stands, by cause."""
    for fault, places in faults.items():
        finding, first = f"{len(places)} gold {fault}", f"(first: {places[0]})"
        if training:
            fate = "trained as the whole word" if fault == SNAPPED else "not trained on"
            note(f"{finding} and are {fate} {first}. Scores still count them.")
        else:
            note(f"{finding} {first}. They are scored as missed.")
