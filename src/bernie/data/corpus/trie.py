"""Find many terms at once in a sequence of numbers: characters of a text, or its token ids.

The trie is kept in sorted arrays, one for each depth. An Aho-Corasick automaton searches about as
fast, but takes twenty times as long to build, and cannot be sent to another process.
"""

import numpy as np

from bernie.data.batch import Ints

_CODE_BITS = 21  # enough for any character, and any token id
_NO_TERM = -1


class Trie:
    def __init__(self, codes: Ints, end: int) -> None:
        """`codes` holds the terms in a row, each followed by `end`."""
        self.end = end
        # By depth: each node's parent and last code, and the number of the term that ends there.
        self.levels: list[tuple[Ints, Ints]] = []
        inside = codes != end
        numbers = np.cumsum(~inside)
        places = np.flatnonzero(inside & ~np.roll(inside, 1))
        nodes = np.zeros_like(places)
        while len(places):
            keys, nodes = np.unique(nodes << _CODE_BITS | codes[places], return_inverse=True)
            going_on = inside[places + 1]
            terms = np.full(len(keys), _NO_TERM, np.int32)
            np.maximum.at(terms, nodes[~going_on], numbers[places[~going_on]].astype(np.int32))
            self.levels.append((keys, terms))
            places, nodes = places[going_on] + 1, nodes[going_on]

    def find(self, codes: Ints, starts: Ints) -> tuple[Ints, Ints, Ints]:
        """The start, end and number of every term that begins at one of `starts`, overlapping ones
        too. A term that is listed twice has its last number."""
        found = [np.zeros((3, 0), np.intp)]
        codes, nodes = np.append(codes, self.end), np.zeros(len(starts), np.intp)
        for depth, (keys, terms) in enumerate(self.levels):
            if not len(starts):
                break
            wanted = nodes << _CODE_BITS | codes[starts + depth]
            order = np.argsort(wanted)  # a search in order is several times as fast
            nodes = np.searchsorted(keys[:-1], wanted := wanted[order])
            hits = np.flatnonzero(keys[nodes] == wanted)
            starts, nodes = starts[order[hits]], nodes[hits]
            ended = np.flatnonzero(terms[nodes] != _NO_TERM)
            found.append(np.stack([starts[ended], starts[ended] + depth + 1, terms[nodes[ended]]]))
        starts, ends, numbers = np.concatenate(found, 1)
        return starts, ends, numbers
