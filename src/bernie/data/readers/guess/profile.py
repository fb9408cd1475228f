"""What a column holds, judged from its first cells, for when its name does not say."""

import re
from itertools import pairwise
from typing import Any, Literal

from bernie.data.readers.cells import NUMBER, is_blank, native, structured
from bernie.data.readers.entities import holds_entities

Kind = Literal["empty", "id", "date", "number", "entities", "list", "class", "text"]
_NUMBERS = re.compile(r"[-+\d\s.,;|]+")
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?")
_CODE = re.compile(r"[A-Za-z_-]*\d[\w-]*|[0-9a-f-]{12,}|https?://\S+", re.ASCII)


def kind_of(column: list[Any]) -> Kind:
    cells = [native(cell) for cell in column if not is_blank(cell)]
    if not cells:
        return "empty"
    if 2 * sum(map(holds_entities, cells)) > len(cells):
        return "entities"
    if all(isinstance(structured(cell), list | dict) for cell in cells):
        return "list"
    texts = [str(cell).strip() for cell in cells]
    distinct = len(set(texts))
    if all(map(_DATE.match, texts)) and length(cells) < 33:
        return "date"
    if distinct == len(texts) > 2 and all(map(_CODE.fullmatch, texts)):
        numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 20]
        if len(texts) > 20 or all(a < b for a, b in pairwise(numbers)):
            return "id"
    if sum(bool(NUMBER.fullmatch(t) or _NUMBERS.fullmatch(t)) for t in texts) > 0.6 * len(texts):
        return "number"
    sentences = any(text[-1] in "?!。？！" for text in texts)
    return (
        "class"
        if 3 * distinct <= 2 * len(texts) and length(cells) <= 24 and not sentences
        else "text"
    )


def length(column: list[Any]) -> float:
    """The mean size of the cells in bytes, which weighs Chinese and English about alike."""
    return sum(len(str(cell).encode(errors="replace")) for cell in column) / max(len(column), 1)
