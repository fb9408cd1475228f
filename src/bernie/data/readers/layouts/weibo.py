"""Weibo NER: CoNLL in which each character is followed by its place in its word, as in 成0 都1."""

import re
from collections.abc import Iterator
from itertools import pairwise

from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Row
from bernie.data.spacing import CJK
from bernie.errors import BernieError

_PLACED = re.compile(r"(\D+|\d)(\d{1,3})")


class Weibo(Layout):
    def recognise(self, reading: Reading) -> bool:
        if not reading.all_rows(lambda row: type(row.get("tokens")) is list and "text" not in row):
            return False
        tokens = [str(token) for row in reading.sample for token in row["tokens"]]
        places = [int(found[2]) for found in map(_PLACED.fullmatch, tokens) if found]
        in_order = sum(place in (0, before + 1) for before, place in pairwise([0, *places]))
        return in_order > 0.9 * len(tokens) and any(map(CJK.match, tokens))

    def convert(self, reading: Reading) -> Iterator[Row]:
        for where, cells in reading.rows:
            yield (
                where,
                {**cells, "tokens": [_character(t, where) for t in cells.get("tokens") or ()]},
            )


def _character(token: object, where: str) -> str:
    if not (found := _PLACED.fullmatch(str(token))):
        raise BernieError(
            f"{where}: the token {token!r:.20} lacks the place in its word that the others end "
            "with, as in 成0 都1. Add it."
        )
    return found[1]
