"""From a record's gold to the label of each of its windows."""

from bisect import bisect_left
from collections import defaultdict

import numpy as np

from bernie.data.batch import Ints
from bernie.data.records import Record
from bernie.data.tokenizer import Tokens
from bernie.losses.pointer import UNKNOWN, PairGold
from bernie.tasks.extraction.locate import Extent, closest, locate
from bernie.tasks.extraction.schema import TRIGGER, Node, Schema, links_of, nodes_of
from bernie.tasks.extraction.windows import Window

TOO_LONG = "spans are too long for any window"
TOO_FAR = "relations or arguments have their ends too far apart for any window"
MISSING = "relations or arguments cannot be found in their text"
NO_TRIGGER = "triggers cannot be found in their text"


def pair_golds(
    record: Record, words: Tokens, windows: list[Window], schema: Schema
) -> tuple[list[PairGold], list[str]]:
    """A label for each window, and a fault for each part of the gold that cannot be taught.

    Every place of a repeated mention is a span. Its link joins the closest two, and its other
    pairs are taught as neither right nor wrong.
    """
    nodes = [node for node in nodes_of(record) if node.label in schema.numbers]
    places, faults = locate(record, words, list(dict.fromkeys(node.mention for node in nodes)))
    starts = [window.first for window in windows]

    def is_held(first: int, last: int) -> bool:
        return windows[bisect_left(starts, first + 1) - 1].holds(first, last)

    spans = sorted((extent, n) for n, node in enumerate(nodes) for extent in places[node.mention])
    faults += [TOO_LONG for extent, _ in spans if not is_held(*extent)]
    faults += [NO_TRIGGER for n in nodes if n.label.startswith(TRIGGER) and not places[n.mention]]
    links = defaultdict(list)  # by source
    for source, label, target in dict.fromkeys(links_of(record)):
        if label not in schema.numbers or not {source.mention, target.mention} <= places.keys():
            continue  # of a dev set, with a type that the model lacks
        if not (places[source.mention] and places[target.mention]):
            faults.append(MISSING)
        else:
            a, b = closest(places[source.mention], places[target.mention])
            links[source].append((target, (a, b), schema.numbers[label]))
            faults += [TOO_FAR] * (not is_held(min(a[0], b[0]), max(a[1], b[1])))

    golds = []
    for window in windows:
        ends = (
            bisect_left(spans, ((word,),)) for word in (window.first, window.first + len(window))
        )
        held: dict[Node, list[Extent]] = defaultdict(list)
        for extent, number in spans[slice(*ends)]:
            if window.holds(*extent):
                held[nodes[number]].append(extent)
        linkable = sorted(
            {extent for own in held.values() for extent in own} if schema.links else ()
        )
        index = {extent: number for number, extent in enumerate(linkable)}
        own_spans = [(*e, schema.numbers[node.label]) for node, own in held.items() for e in own]
        own_links = [
            (index[a], index[b], type if (a, b) == meant else UNKNOWN)
            for source, sources in held.items()
            for target, meant, type in links.get(source, ())
            for a in sources
            for b in held.get(target, ())
        ]
        shift = np.array([window.first, window.first, 0])
        arrays = _rows(own_spans, 3) - shift, _rows(linkable, 2) - window.first, _rows(own_links, 3)
        golds.append(PairGold(schema.outputs, len(window), *arrays))
    return golds, faults


def _rows(rows: list, width: int) -> Ints:
    return np.array(rows, np.int64).reshape(-1, width)


def prior_odds(pairs: list[Ints], cells: int, types: int) -> np.ndarray:
    """The log odds that a pair has each type, among so many `cells`."""
    kinds = np.concatenate([_rows([], 3), *pairs])[:, 2]
    return np.log((np.bincount(kinds[kinds != UNKNOWN], minlength=types) + 0.5) / (cells + 1))
