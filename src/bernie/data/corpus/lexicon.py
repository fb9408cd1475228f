"""Find the user's entities and phrases in text.

The index is a trie in sorted arrays, one for each depth. An Aho-Corasick automaton searches about
as fast, but takes ten times as long to build, and cannot be sent to another process.
"""

import re
import unicodedata

import numpy as np

from bernie.data.batch import Ints
from bernie.data.characters import code_points

_FULL_WIDTH = re.compile("[！-～\xa0\u3000İ]")
_CODE_BITS = 21
_NO_TERM = -1


def _folded(text: str) -> Ints:
    """Lower case and half width, character for character so that offsets hold, and a line feed."""
    for wide in set(_FULL_WIDTH.findall(text)):
        text = text.replace(wide, unicodedata.normalize("NFKD", wide)[0])
    return code_points(text.lower() + "\n")


class Lexicon:
    def __init__(self, entities: list[str], phrases: list[str]) -> None:
        # By depth: each node's parent and last character, and the kind of the term that ends there.
        self.levels: list[tuple[Ints, Ints]] = []
        codes = _folded("\n".join(phrases + entities))
        inside = codes != ord("\n")
        places = np.flatnonzero(inside & ~np.roll(inside, 1))
        first_entity = sum(map(len, phrases)) + len(phrases)
        nodes = np.zeros_like(places)
        while len(places):
            keys, nodes = np.unique(nodes << _CODE_BITS | codes[places], return_inverse=True)
            going_on = inside[places + 1]
            kinds = np.full(len(keys), _NO_TERM, np.int8)
            kinds[nodes[~going_on]] = 0
            kinds[nodes[~going_on & (places >= first_entity)]] = 1
            self.levels.append((keys, kinds))
            places, nodes = places[going_on] + 1, nodes[going_on]

    def find(self, text: str, starts: Ints) -> tuple[Ints, Ints, Ints]:
        """Every term at these offsets, overlapping ones too: start, end, and if it is an entity."""
        found = [np.zeros((3, 0), np.intp)]
        codes = _folded(text if self.levels else "")
        nodes = np.zeros(len(starts), np.intp)
        for depth, (keys, kinds) in enumerate(self.levels):
            if not len(starts):
                break
            wanted = nodes << _CODE_BITS | codes[starts + depth]
            order = np.argsort(wanted)  # a search in order is several times as fast
            nodes = np.searchsorted(keys[:-1], wanted := wanted[order])
            hits = np.flatnonzero(keys[nodes] == wanted)
            starts, nodes = starts[order[hits]], nodes[hits]
            ended = np.flatnonzero(kinds[nodes] != _NO_TERM)
            found.append(np.stack([starts[ended], starts[ended] + depth + 1, kinds[nodes[ended]]]))
        starts, ends, is_entity = np.concatenate(found, 1)
        return starts, ends, is_entity
