"""Tokens and their tags, as a text and its spans."""

import re
from collections import Counter
from typing import Any, NamedTuple

from bernie.data.readers.cells import NUMBER, as_text, structured
from bernie.data.records import Span
from bernie.data.spacing import CJK
from bernie.data.tag_schemes import TAG, entities, scheme_of, with_outside
from bernie.errors import BernieError

_OUTSIDE = ("o", "-", "_", "other", "none", "out", "outside")  # in lower case
_BARE = re.compile(r'[^\s=|,;/"]{1,40}|\S')
_WITH_PLACE = re.compile(r"[BbIi][-_.:].+|.+[-_][BI]")  # such as b-per or PER-B: not a bare type
_LONG_TOKEN_BYTES = 12


class TagStyle(NamedTuple):
    """How one file spells its tags."""

    outside: str | None = "O"  # None if every token has a type, as with parts of speech
    bare: bool = False  # PER, not B-PER

    @classmethod
    def of(cls, tags: Counter[str]) -> "TagStyle":
        types = {tag: count for tag, count in tags.items() if tag.lower() not in _OUTSIDE}
        prefixed = sum(count for tag, count in types.items() if TAG.fullmatch(tag))
        bare = prefixed < sum(n for t, n in types.items() if _is_bare(t) and not TAG.fullmatch(t))
        if "O" in tags:
            return cls("O", bare)
        if "0" in tags and prefixed > tags.total() - tags["0"] - prefixed:  # a zero for the letter
            return cls("0", bare)
        outside = next((tag for tag, _ in tags.most_common() if tag not in types), None)
        # Among parts of speech, a rare "-" or "o" is one of them.
        if outside is None or (bare and 5 * tags[outside] < tags.total()):
            return cls(None if bare else "O", bare)
        return cls(outside, bare)

    def checked(self, tag: str, where: str) -> str:
        if self.accepts(tag):
            return tag
        form = "a type alone, as in PER" if self.bare else "B-, I-, M-, E- or S- and a type"
        names = " Replace the numbers by their names." if tag.isdecimal() else ""
        raise BernieError(
            f"{where}: {tag!r:.40} is not a tag like the others, which are {self.outside or 'O'} "
            f"or {form}{', as in B-PER' * (not self.bare)}.{names}"
        )

    def accepts(self, tag: str) -> bool:
        if tag == self.outside or not self.bare:
            return tag == self.outside or bool(TAG.fullmatch(tag))
        return _is_bare(tag) and not (self.outside and tag in ("-", "_", "o"))

    def fits(self, tags: Counter[str]) -> bool:
        """Whether most of the tags are in this style, so that the others are slips."""
        return sum(count for tag, count in tags.items() if self.accepts(tag)) >= 0.7 * tags.total()

    def decode(self, tags: list[str], words: list[tuple[int, int]], where: str) -> list[Span]:
        if len(words) != len(tags):
            raise BernieError(
                f"{where}: {len(words)} tokens but {len(tags)} tags. Give each token one."
            )
        found = entities(self._prefixed(self.checked(tag, where)) for tag in tags)
        return [Span(type, words[first][0], words[end - 1][1]) for type, first, end in found]

    def scheme(self, sentences: list[list[str]]) -> str:
        prefixed = [list(map(self._prefixed, tags)) for tags in sentences]
        return with_outside("IO" if self.bare else scheme_of(prefixed), self.outside or "O")

    def _prefixed(self, tag: str) -> str:
        """Beside an outside tag, a run of one bare type is one entity. Else each token is one."""
        if tag == self.outside:
            return "O"
        return f"{'I' if self.outside else 'S'}-{tag}" if self.bare else tag


def _is_bare(tag: str) -> bool:
    return bool(_BARE.fullmatch(tag) and not (NUMBER.fullmatch(tag) or _WITH_PLACE.fullmatch(tag)))


def has_types(tags: Counter[str]) -> bool:
    return any(tag[:2] in ("B-", "I-") for tag in tags)


def looks_like_tags(tags: Counter[str]) -> bool:
    """Whether the labels of single words are plainly tags, and not classes."""
    style = TagStyle.of(tags)
    if not style.fits(tags):
        return False
    if has_types(tags):
        return True
    mostly_outside = style.outside in ("O", "-") and 2 * tags[style.outside or ""] >= tags.total()
    return mostly_outside and len(tags) > 1 and "+" not in tags


def are_words(cells: list[Any]) -> bool:
    """Whether most cells are single tokens, and not texts or lists."""
    if any(isinstance(structured(cell), list | dict) for cell in cells[:1]):
        return False
    texts = [str(cell).strip() for cell in cells]
    long = sum(" " in t or len(t.encode(errors="replace")) > _LONG_TOKEN_BYTES for t in texts)
    return 2 * long <= len(texts)


def one_tag_a_token(texts: list[Any], labels: list[str]) -> bool:
    """Whether cells such as "PER - -" or "DT NN" tag the words or characters of their texts."""
    sentences = [re.split("[ \x02]+", label) for label in labels]
    fitting = sum(
        len(tags) in (len(text), len(text.replace("\x02", " ").split()))
        for text, tags in zip(map(str, texts), sentences, strict=True)
    )
    if fitting < 0.9 * len(labels) or 2 * sum(len(tags) > 1 for tags in sentences) <= len(labels):
        return False
    tags = Counter(tag for sentence in sentences for tag in sentence)
    # No row has a label twice, but a sentence often has a tag twice.
    repeats = any(len(set(sentence)) < len(sentence) for sentence in sentences)
    style = TagStyle.of(tags)
    return style.bare and style.fits(tags) and (repeats or "O" in tags)


def split_cell(cell: Any, where: str) -> list[str]:
    """The tokens or tags in a cell: a list, or a string joined by \\x02 (Baidu) or by spaces."""
    if isinstance(items := structured(cell), list):
        # Prodigy's tokens are objects.
        return [as_text(i.get("text", i) if isinstance(i, dict) else i, where) for i in items]
    text = as_text(cell, where)
    return text.split("\x02") if "\x02" in text else [item for item in text.split(" ") if item]


def holds_tags(cell: Any) -> bool:
    items = structured(cell)
    if isinstance(items, str):
        items = items.replace("\x02", " ").split()
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        return False
    others = [item for item in items if not TAG.fullmatch(item)]
    if not others:
        return any(item == "O" or item[:2] in ("B-", "B_", "I-", "S-") for item in items)
    if not all(item == "-" or (item.isascii() and item.isupper()) for item in others):
        return False
    return "O" in items or others.count("-") > 1 or has_types(Counter(items))


def join_tokens(tokens: list[str], where: str) -> tuple[str, list[tuple[int, int]]]:
    """The text as it would have been written, and where each token lies in it."""
    if "" in tokens:
        raise BernieError(f"{where}: token {tokens.index('') + 1} is empty. Remove it.")
    solid = "".join(tokens)
    by_character = len(solid) == len(tokens) and CJK.search(solid)
    parts: list[str] = []
    words, end = [], 0
    for token in tokens:
        if parts and not by_character:
            seam = parts[-1][-1] + token[0]
            if " " not in seam and not CJK.search(seam):
                parts.append(" ")
                end += 1
        parts.append(token)
        words.append((end, end := end + len(token)))
    return as_text("".join(parts), where), words


def align_tokens(tokens: list[str], text: str) -> list[tuple[int, int]] | None:
    """Where each token lies in the text. None unless they spell it, spaces aside."""
    words, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if not token or start < 0 or text[end:start].strip():
            return None
        words.append((start, end := start + len(token)))
    return None if text[end:].strip() else words
