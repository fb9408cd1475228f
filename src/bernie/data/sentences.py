"""Sentence boundaries in Chinese and English text."""

import re

# As they go inside a regular expression's brackets.
HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
LINE_BREAKS = "\n\r\x85\u2028\u2029"

_CLOSERS = "”’」』）】)\\]"
# Matches open with one character class, which `re` scans for quickly. Titles are passed over.
_CANDIDATE = re.compile(
    rf"""[{LINE_BREAKS}《。！？｡!?.…]
    (?: (?P<sure> (?<=[{LINE_BREAKS}]) | (?<=。)(?=[\w\n]) | (?<=[a-z]{{5}}\.)(?=[ ][A-Z]|\n) )
      | (?<=《) (?:[^《》{LINE_BREAKS}]{{0,60}}》)?
      | [。！？｡!?.…]*+ (?P<closers>[{_CLOSERS}"']*+) )""",
    re.VERBOSE,
)
_FULL_WIDTH = re.compile("[。！？｡]")
_HAN = re.compile(f"[{HAN}]")
_NEXT_WORD = re.compile(r"\s*+[\"'“‘(\[]?(\w{0,12})")
_LAST_WORD = re.compile(r"[\w.]*$", re.ASCII)
_DOTTED = re.compile(r"(?:[a-z]{1,2}\.)+[a-z]{1,2}|[a-z]")  # U.S, Ph.D, an initial
_TITLES = frozenset(
    re.findall(r"\S+", "mr mrs ms dr prof rev gen col lt sgt capt sen gov mt vs cf e.g i.e")
)
_ABBREVIATIONS = frozenset(
    re.findall(
        r"\S+",
        "etc inc ltd co corp bros jr sr st ave dept al approx ca ft fig figs vol pp ed eds eq "
        "jan feb apr jun jul aug sep sept oct nov dec",
    )
)
_OPENERS = frozenset(
    re.findall(
        r"\S+",
        "The This That These Those There It He She We They You In On At But However Then "
        "When What Why How If After His Her Its Their",
    )
)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Character spans of the sentences, without the space around them. A line break ends one."""
    ends = [0]
    for mark in _CANDIDATE.finditer(text):
        if end := mark.end() if mark.lastgroup == "sure" else _sentence_end(text, ends[-1], mark):
            ends.append(end)
    spans = []
    for start, end in zip(ends, [*ends[1:], len(text)], strict=True):
        if sentence := text[start:end].lstrip():
            start = end - len(sentence)
            spans.append((start, start + len(sentence.rstrip())))
    return spans


def _sentence_end(text: str, start: int, mark: re.Match[str]) -> int | None:
    """Where the sentence that began at `start` ends, if it ends at this mark."""
    marks, end = mark[0], mark.end()
    following = text[end : end + 1]
    if marks[0] == "《" or following in "，、；：,;:":
        return None
    if _FULL_WIDTH.search(marks):
        # A straight quote closes only if this line has one open; else it opens the next sentence.
        if marks[-1] == '"' and not _inside_quote(text[max(end - 400, 0) : end - 1]):
            return end - 1
        return end
    if following.isspace():
        return end if _ends_before_space(text, start, mark) else None
    # Chinese typed with ASCII marks has no space after them.
    if _HAN.match(following) and (
        marks[0] in "!?" or (marks == "." and _HAN.match(text, max(mark.start() - 1, 0)))
    ):
        return end
    return None


def _inside_quote(before: str) -> bool:
    return before.rpartition("\n")[2].count('"') % 2 == 1


def _ends_before_space(text: str, start: int, mark: re.Match[str]) -> bool:
    at = mark.start()
    after, before = _NEXT_WORD.match(text, mark.end()), _LAST_WORD.search(text, max(at - 8, 0), at)
    assert after and before  # both match the empty string
    following, last = after[1], before[0].lower()
    if following[:1].islower() and (mark["closers"] or mark[0].endswith(("..", "…"))):
        return False  # "Why?" she asked.
    if mark[0] != ".":
        return True
    if last in _TITLES or (last == "no" and following.isdigit()):
        return False
    if last in _ABBREVIATIONS or _DOTTED.fullmatch(last):
        return following in _OPENERS
    numbers_an_item = at - start < 6 and len(last) < 3 and text[start:at].strip().isdigit()
    return not numbers_an_item
