"""The user's entities and phrases: reading their lists, and finding them in text."""

import csv
import os
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain

import ahocorasick_rs
import numpy as np

from bernie.data.batch import Ints
from bernie.data.corpus.sources import list_files, suffix_of
from bernie.data.sentences import HAN
from bernie.data.text import StrPath, read_lines
from bernie.errors import BernieError

# A line of jieba's dictionaries. After Latin letters a number is part of the term: "Apollo 11".
_WITH_FREQUENCY = re.compile(rf"(?=\S*[{HAN}])(\S+) +\d+(?: +[a-z]+)?")
_FULL_WIDTH = re.compile("[！-～\xa0\u3000İ]")


def read_terms(paths: StrPath | Iterable[StrPath], encoding: str = "utf-8") -> list[str]:
    """The terms of these files and folders as listed: one a line, in the first column."""
    terms: list[str] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        before = len(terms)
        for file in list_files([path]):
            commas = suffix_of(file) == ".csv"
            for _, line in read_lines(file, encoding):
                cell = next(csv.reader([line]))[0] if commas and line else line
                if term := cell.strip().partition("\t")[0].strip():
                    match = " " in term and _WITH_FREQUENCY.fullmatch(term)
                    terms.append(match[1] if match else term)
        if len(terms) == before:
            raise BernieError(f"{os.fspath(path)} holds no terms. List one on each line.")
    return terms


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
