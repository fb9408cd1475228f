"""Settle how a file's offsets count, from how well its spans fit their text when read each way.

A browser counts an emoji as two. A line break counts as one or two, and the file's line ends may
have been converted since the offsets were taken.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from enum import IntEnum
from itertools import accumulate
from typing import Any, NamedTuple

from bernie.data.records import Span
from bernie.data.spacing import CJK
from bernie.errors import BernieError, note
from bernie.options import Offsets

Mark = tuple[Span, Any]  # as the file gives it, with the mention if the file has one
_WIDE = re.compile("[\U00010000-\U0010ffff]")
_UNEVEN = re.compile(rf"\r?\n|{_WIDE.pattern}")
_EVIDENCE = 200  # spans
_CONTEXT = 20  # characters on each side, for finding Chinese words


class Counting(NamedTuple):
    utf16: bool = False
    line_break: int | None = None  # what each counts as; None for as many as its characters

    def converter(self, text: str) -> Callable[[int], int]:
        """From an offset to an index of the text. One that halves a character gives -1."""
        if self == Counting():
            return int
        ends, shifts, halves = [], [0], set()
        for found in _UNEVEN.finditer(text):
            size, is_break = len(found[0]), found[0][-1] == "\n"
            counted = (self.line_break or size) if is_break else 1 + self.utf16
            shifts.append(shifts[-1] + counted - size)
            ends.append(found.end() + shifts[-1])
            if self.utf16 and not is_break:
                halves.add(ends[-1] - 1)
        return lambda at: -1 if at in halves else at - shifts[bisect_right(ends, at)]


class _Fit(IntEnum):
    IMPOSSIBLE = 0
    CUTS_A_WORD = 1
    WHOLE_WORDS = 2
    PROPER_NOUN = 3
    PROVEN = 4


class _Case(NamedTuple):
    where: str
    places: dict[Counting, tuple[int, int]]
    fits: dict[Counting, _Fit]


def counts_unevenly(text: str) -> bool:
    return bool(_UNEVEN.search(text))


def proven_end(text: str, start: int, end: int, mention: Any) -> int | None:
    """The exclusive end that makes a span spell its mention, which may prove it inclusive."""
    for stop in (end, end + 1):
        if text[start:stop] == mention:
            return stop
    # Label Studio collapses the spaces of a mention, and writes its line breaks as \n.
    words = text[start:end].split()
    return (
        end if words in (str(mention).split(), str(mention).replace("\\n", " ").split()) else None
    )


def settle_counting(
    name: str, texts: Iterable[tuple[str, str, list[Mark]]], option: Offsets | None
) -> Counting:
    """Judge by each (place, text, marks). Raises where the spans leave doubt."""
    if option == "characters":
        return Counting()
    units = (True,) if option else (False, True)
    ways = [Counting(utf16, line_break) for utf16 in units for line_break in (None, 1, 2)]
    cases = _gather(texts, ways)
    best = max(ways, key=lambda way: sum(case.fits[way] for case in cases))
    if best.line_break:
        plain = best._replace(line_break=None)
        if not (doubt := _doubt(cases, best, plain)):
            note(f"{name}: the offsets count each line break as {best.line_break}.")
        elif best.line_break == 2:  # a text with plain line feeds is the usual case
            best = plain
        else:
            raise BernieError(
                f"{doubt}: the offsets may count a Windows line end as one character or as two.\n"
                "If one, save the file with Unix line ends. If two, give --offsets characters."
            )
    if option:
        return best
    wide, narrow = best._replace(utf16=True), best._replace(utf16=False)
    wins, losses, disputed = _compare(cases, wide, narrow)
    if not disputed or losses > wins:
        return narrow
    if doubt := _doubt(cases, wide, narrow):
        raise BernieError(
            f"{doubt}: the offsets may count an emoji or a rare character as one, or as two, as "
            "UTF-16 offsets from a browser do.\nGive --offsets characters, or --offsets utf-16."
        )
    note(f"{name}: the offsets count UTF-16 units, in which an emoji is two.")
    return wide


def _gather(texts: Iterable[tuple[str, str, list[Mark]]], ways: list[Counting]) -> list[_Case]:
    """The first spans that the ways place differently. Texts with emoji have their own quota."""
    found: dict[bool, list[_Case]] = {False: [], True: []}
    for where, text, marks in texts:
        cases = found[bool(_WIDE.search(text))]
        if len(cases) >= _EVIDENCE:
            continue
        converters = {way: way.converter(text) for way in ways}
        for span, mention in marks[:_EVIDENCE]:
            places = {way: (to(span.start), to(span.end)) for way, to in converters.items()}
            if len(distinct := set(places.values())) > 1:
                fits = {place: _fit(text, *place, mention) for place in distinct}
                cases.append(_Case(where, places, {way: fits[places[way]] for way in ways}))
    return found[False] + found[True]


def _compare(cases: list[_Case], way: Counting, other: Counting) -> tuple[int, int, list[_Case]]:
    """How many spans fit better `way`, how many worse, and all that it would move."""
    moved = [c for c in cases if c.places[way] != c.places[other] and c.fits[way] + c.fits[other]]
    wins = sum(case.fits[way] > case.fits[other] for case in moved)
    return wins, sum(case.fits[way] < case.fits[other] for case in moved), moved


def _doubt(cases: list[_Case], way: Counting, other: Counting) -> str | None:
    """The place of a span that `way` would move, unless it is clearly the better."""
    wins, losses, moved = _compare(cases, way, other)
    proven = any(case.fits[way] == _Fit.PROVEN > case.fits[other] for case in moved)
    return None if not moved or (wins > 3 * losses and (wins > 1 or proven)) else moved[0].where


def _fit(text: str, start: int, end: int, mention: Any) -> _Fit:
    if not 0 <= start <= end <= len(text):
        return _Fit.IMPOSSIBLE
    if mention is not None:
        return _Fit.IMPOSSIBLE if proven_end(text, start, end, mention) is None else _Fit.PROVEN
    start, end = trim(text, start, end)
    if start == end:
        return _Fit.IMPOSSIBLE
    first = max(start - _CONTEXT, 0)
    words = _words(text[first : end + _CONTEXT])
    edges = list(accumulate((len(word) for word, _ in words), initial=first))
    if start not in edges or end not in edges or "\n" in text[start:end]:
        return _Fit.CUTS_A_WORD
    if not (text[start].isalnum() and text[end - 1].isalnum()):
        return _Fit.CUTS_A_WORD  # entities seldom begin or end with punctuation
    is_name = words[edges.index(start)][1][:2] in ("nr", "ns", "nt", "nz")
    return _Fit.PROPER_NOUN if is_name else _Fit.WHOLE_WORDS


def _words(text: str) -> list[tuple[str, str]]:
    """Pieces that spell the text, each with its part of speech if the text is Chinese."""
    if not CJK.search(text):
        return [(piece, "") for piece in re.findall(r"\w+|\W", text)]
    import rjieba  # loads its dictionary

    return rjieba.tag(text)


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without the spaces at its ends."""
    mention = text[start:end]
    start += len(mention) - len(mention.lstrip())
    return start, start + len(mention.strip())
