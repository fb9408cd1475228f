"""What # means in a label column: between labels, between levels of one, or part of a name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

from bernie.errors import BernieError

# The last # of a run, with a name on both sides: "C##Java" is C# and Java, and "C#, Java" stays.
SINGLE = re.compile(r"(?<=[^\s,，;；|、])#(?=[^#\s,，;；|、])")


def joins_with_single(cells: Counter[str]) -> bool:
    """Whether # joins labels, as doccano's does. In FOOD#PRICES, a part keeps its place."""
    mixes = [parts for cell in cells if len(parts := SINGLE.split(cell)) > 1 and cell[0] != "#"]
    firsts, laters = {parts[0] for parts in mixes}, {p for parts in mixes for p in parts[1:]}
    return bool(firsts & laters or (firsts | laters) & cells.keys())


def is_double(cells: Counter[str]) -> bool:
    """Whether every # comes in a pair between two names, so that none belongs to a C#."""
    doubles = sum(len(re.findall(r"[^#\s]##(?=[^#\s])", cell)) for cell in cells)
    return doubles > 0 and 2 * doubles > 0.9 * sum(cell.count("#") for cell in cells)


def joins_with_double(name: str, cells: Counter[str], split: Callable[[str], list[str]]) -> bool:
    """Whether ## joins labels. If it marks levels, each later part follows one earlier part.

    `split` gives a cell's labels on the reading that ## marks levels.
    """
    parents: defaultdict[str, set[str]] = defaultdict(set)
    uses: Counter[str] = Counter()
    lists_parents = True  # PaddleNLP gives a row every level of its label: 体育,体育##足球
    for cell, count in cells.items():
        labels = split(cell)
        for label in labels:
            parts = label.split("##")
            for depth, part in enumerate(parts):
                parents[part].add("##".join(parts[:depth]))
            if len(parts) > 1:
                uses["##".join(parts[:-1])] += count
                lists_parents &= "##".join(parts[:-1]) in labels
    later = [before for before in parents.values() if before != {""}]
    if lists_parents or (all(len(before) == 1 for before in later) and max(uses.values()) > 1):
        return False
    if 5 * sum("" in before for before in later) >= len(later):  # they also come first, or alone
        return True
    raise BernieError(
        f"{name}: in {min(cell for cell in cells if '##' in cell)!r:.60}, ## could stand between "
        "two labels or between the levels of one.\nFor labels, give --label-separator '##'. For "
        "levels, give the mark between labels, as in --label-separator ',', or --task classify."
    )
