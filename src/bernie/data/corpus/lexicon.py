"""Find the user's entities and phrases in text."""

import re
import unicodedata
from itertools import chain

import ahocorasick_rs
import numpy as np

from bernie.data.batch import Ints

_FULL_WIDTH = re.compile("[！-～\xa0\u3000İ]")


def _fold(text: str) -> str:
    """Lower case and half width, character for character so that offsets hold."""
    for wide in set(_FULL_WIDTH.findall(text)):
        text = text.replace(wide, unicodedata.normalize("NFKD", wide)[0])
    return text.lower()


class Lexicon:
    def __init__(self, entities: list[str], phrases: list[str]) -> None:
        # Folded as one text, which is much faster than a million short ones.
        kinds = {
            term: is_entity
            for is_entity, listed in ((False, phrases), (True, entities))
            for term in _fold("\n".join(listed)).split("\n")
            if term
        }
        terms = sorted(kinds)  # the automaton builds twice as fast in this order
        self.is_entity = np.fromiter(map(kinds.__getitem__, terms), np.int8, len(terms))
        # The default for few terms is a DFA, which is slow to build and large in Chinese.
        self.automaton = ahocorasick_rs.AhoCorasick(
            terms, store_patterns=False, implementation=ahocorasick_rs.Implementation.ContiguousNFA
        )

    def find(self, text: str) -> tuple[Ints, Ints, Ints]:
        """Every occurrence, overlapping ones too: start, end, and whether it is an entity."""
        found = []
        if len(self.is_entity):
            found = self.automaton.find_matches_as_indexes(_fold(text), overlapping=True)
        terms, starts, ends = np.fromiter(chain.from_iterable(found), np.intp).reshape(-1, 3).T
        return starts, ends, self.is_entity[terms]
