"""Several labels in one cell: a list, a 0/1 vector, or a text with separators."""

from collections.abc import Sequence
from typing import Any

from bernie.data.readers.cells import as_text, structured
from bernie.errors import note

_SEPARATORS = "|;；,，、\x02 "


def label_separator(texts: Sequence[str]) -> str | None:
    """The first separator that occurs. Spaces come last, since names of labels hold them too."""
    return next((mark for mark in _SEPARATORS if any(mark in text.strip() for text in texts)), None)


def split_labels(text: str, separator: str | None) -> list[str]:
    parts = text.split(separator) if separator else [text]
    return [part.strip() for part in parts if part.strip()]


def read_label_sets(cells: list[tuple[str, Any]], name: str) -> list[list[str]]:
    """The labels of each (place, cell). An empty cell has none."""
    values = [(where, structured(cell)) for where, cell in cells]
    texts = list({value for _, value in values if isinstance(value, str)})
    separator = label_separator(texts)
    words = [word for text in texts for word in text.split()]
    if separator == " " and len(set(words)) == len(words) and all(map(_is_english, words)):
        separator = None  # no word comes twice, so "world news" is the name of one label
        note(f"{name}: labels are not split at spaces. Put | between the labels of a row.")
    if separator:
        note(f"{name}: labels are split at {separator!r}.")
    sets = [
        [label for item in value if (label := as_text(item, where).strip())]
        if isinstance(value, list)
        else split_labels(as_text(value, where), separator)
        for where, value in values
    ]
    is_binary = len(set(map(len, sets))) == 1 and all(set(labels) <= {"0", "1"} for labels in sets)
    if is_binary and any(len(set(labels)) < len(labels) or labels == ["1", "0"] for labels in sets):
        note(f"{name}: the labels are 0/1 vectors. Each label is named by its position, from 0.")
        return [[str(i) for i, flag in enumerate(labels) if flag == "1"] for labels in sets]
    return [list(dict.fromkeys(labels)) for labels in sets]


def _is_english(word: str) -> bool:
    return word.isascii() and not word.isdecimal()
