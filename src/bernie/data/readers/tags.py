"""Tokens and their tags, as a text and its spans."""

from typing import Any

from bernie.data.readers.cells import as_text, structured
from bernie.data.records import Span
from bernie.data.spacing import CJK
from bernie.data.tag_schemes import TAG, entities
from bernie.errors import BernieError


def check_tag(tag: str, where: str) -> None:
    if not TAG.fullmatch(tag):
        names = " Replace the numbers by their names." if tag.isdecimal() else ""
        raise BernieError(
            f"{where}: {tag!r:.40} is not a tag. Tags are O, or B-, I-, M-, E- or S- and a type, "
            f"as in B-PER.{names}"
        )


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
    if not isinstance(items, list) or not all(
        isinstance(i, str) and TAG.fullmatch(i) for i in items
    ):
        return False
    return any(item == "O" or item[:2] in ("B-", "B_", "I-", "S-") for item in items)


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


def decode_tags(tags: list[str], words: list[tuple[int, int]], where: str) -> list[Span]:
    for tag in tags:
        check_tag(tag, where)
    return [Span(type, words[first][0], words[end - 1][1]) for type, first, end in entities(tags)]
