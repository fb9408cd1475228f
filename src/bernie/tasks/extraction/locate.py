"""Finds the words of each gold mention, also where the file gives only its text."""

from bisect import bisect_left
from collections.abc import Iterator

from bernie.data.records import Mention, Record
from bernie.data.tokenizer import Tokens
from bernie.tasks.words import SNAPPED, UNREAD, covered

Extent = tuple[int, int]  # a span's first and last word


def locate(
    record: Record, words: Tokens, mentions: list[Mention]
) -> tuple[dict[Mention, list[Extent]], list[str]]:
    """Each mention's places, in the text's order, and a fault for each that does not fit.

    A mention without offsets stands wherever its text does. Of those places, the first kind that
    it has is kept: the file's own entities; whole words outside any longer mention; whole words;
    any.
    """
    texts = {mention.text for mention in mentions if mention.start is None}
    found = _places(record, words, texts) if texts else {}
    places, faults = {}, []
    for mention in mentions:
        if mention.start is None or mention.end is None:
            spans = found[mention.text]
        else:
            spans = [(mention.start, mention.end)]
        ends = (covered(words, *span) for span in spans)
        places[mention] = sorted({(first, end - 1) for first, end in ends if first < end})
        if not places[mention]:
            faults += [UNREAD] * bool(spans)
        elif (words.starts[places[mention][0][0]] < spans[0][0]) or (
            words.ends[places[mention][0][1]] > spans[0][1]
        ):
            faults.append(SNAPPED)
    return places, faults


def _places(record: Record, words: Tokens, texts: set[str]) -> dict[str, list[tuple[int, int]]]:
    starts, ends = set(words.starts.tolist()), set(words.ends.tolist())
    anywhere = {text: list(_occurrences(text, record.text)) for text in texts}
    whole = {
        t: [(a, b) for a, b in own if a in starts and b in ends] for t, own in anywhere.items()
    }
    outermost, reach = set(), 0
    for start, end in sorted(
        (s for own in whole.values() for s in own), key=lambda s: (s[0], -s[1])
    ):
        if end > reach:
            outermost.add((start, end))
            reach = end
    entities = {(span.start, span.end) for span in record.spans or ()}
    return {
        text: [span for span in own if span in entities]
        or [span for span in whole[text] if span in outermost]
        or whole[text]
        or own
        for text, own in anywhere.items()
    }


def _occurrences(mention: str, text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (start := text.find(mention, end)) >= 0:
        yield start, (end := start + len(mention))


def closest(sources: list[Extent], targets: list[Extent]) -> tuple[Extent, Extent]:
    """The pair that a link is taken to mean. It joins a span to itself only if it must."""

    def neighbours(source: Extent) -> list[Extent]:
        at = bisect_left(targets, source)
        return targets[max(at - 1, 0) : at + 2]

    def distance(pair: tuple[Extent, Extent]) -> tuple[bool, int]:
        (a_first, a_last), (b_first, b_last) = pair
        overlap = a_first <= b_last and b_first <= a_last
        return overlap, max(a_last, b_last) - min(a_first, b_first)

    return min(((a, b) for a in sources for b in neighbours(a)), key=distance)
