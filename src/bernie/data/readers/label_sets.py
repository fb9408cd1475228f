"""Several labels in one cell: a list, a 0/1 vector, or a text with separators."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from bernie.data.readers.cells import as_flag, as_text, structured
from bernie.data.readers.hash_marks import SINGLE, is_double, joins_with_double, joins_with_single
from bernie.errors import BernieError, note

# Each holds the marks that count as one. Spaces come last, since names of labels hold them too.
_SEPARATORS = ("|｜", ";；", ",，", "、", "\x02", " \u3000\n")
_PUNCTUATION = "".join(_SEPARATORS[:-1])
_BRACKETED = re.compile(r"\s*\[([^][]*)\]\s*")  # a list without quotes, or as NumPy prints it
_QUOTED = re.compile(r'\s*"([^"]*,[^"]*)"\s*')  # left over from a CSV file, as in CHIP-CDN


def label_separator(texts: Sequence[str]) -> str | None:
    """The first separator that occurs."""
    used = {character for text in texts for character in _bare(text)}
    return next((marks for marks in _SEPARATORS if used & set(marks)), None)


def hash_separator(name: str, cells: Counter[str]) -> str | None:
    """Which of # and ## stands between labels, if either does."""
    if not any("#" in cell for cell in cells):
        return None
    bare: Counter[str] = Counter()
    for cell, count in cells.items():
        bare[_bare(cell)] += count
    if not is_double(bare):
        return "#" if joins_with_single(bare) else None
    other = label_separator(list(bare))
    return "##" if joins_with_double(name, bare, lambda cell: split_labels(cell, other)) else None


def split_labels(text: str, separator: str | None) -> list[str]:
    text = _bare(text)
    if separator in _SEPARATORS or separator == _PUNCTUATION:
        parts = re.split(f"[{separator}]", text)
    else:
        parts = SINGLE.split(text) if separator == "#" else text.split(separator or "\0")
    return [part.strip() for part in parts if part.strip()]


def read_label_sets(
    cells: list[tuple[str, Any]], name: str, known: Collection[str], separator: str | None
) -> list[list[str]]:
    """The labels of each (place, cell). An empty cell has none. `known` are the model's."""
    values = [(where, structured(cell)) for where, cell in cells]
    values = [(w, v if isinstance(v, list) else as_text(v, w).strip()) for w, v in values]
    texts = Counter(v for _, v in values if isinstance(v, str))
    if separator := separator or _hashes_between(name, texts, set(known)):
        note(f"{name}: labels are split at {separator!r}.")
        split = {text: [text] if text in known else split_labels(text, separator) for text in texts}
    else:
        split = _split_texts(set(texts), name, set(known))
    sets = [
        [label for item in value if (label := as_text(item, where).strip())]
        if isinstance(value, list)
        else split[value]
        for where, value in values
    ]
    vectors = [[as_flag(label) for label in labels] for labels in sets]
    if not (width := _vector_width([vector for vector in vectors if vector])):
        return [list(dict.fromkeys(labels)) for labels in sets]
    for (where, cell), vector in zip(cells, vectors, strict=True):
        if vector and (len(vector) != width or None in vector):
            raise BernieError(
                f"{where}: {cell!r:.40} stands among 0/1 vectors of length {width}. Correct it."
            )
    note(f"{name}: the labels are 0/1 vectors. Each label is named by its position, from 0.")
    return [[str(i) for i, flag in enumerate(vector) if flag] for vector in vectors]


def _bare(text: str) -> str:
    found = _BRACKETED.fullmatch(text) or _QUOTED.fullmatch(text)
    return (found[1] if found else text).strip()


def _hashes_between(name: str, texts: Counter[str], known: set[str]) -> str | None:
    """As `hash_separator`, where the task is known to have several labels a row."""
    hashed = [text for text in texts if "#" in text and text not in known]
    other = label_separator(list(texts)) if hashed else None
    if known:

        def found(separator: str | None) -> int:
            return sum(label in known for text in hashed for label in split_labels(text, separator))

        best = max((other, "##", "#"), key=found)
        return None if best == other else best
    only_mark = hashed and not other and not any("##" in text for text in hashed)
    return "#" if only_mark else hash_separator(name, texts)


def _split_texts(texts: set[str], name: str, known: set[str]) -> dict[str, list[str]]:
    unknown = [text for text in texts if text not in known and _bare(text) not in known]
    separator, spaces = label_separator(unknown), _SEPARATORS[-1]
    words = [word for text in unknown for word in _bare(text).split()]
    # Where no word comes twice, "world news" is the name of one label.
    phrases = len(set(words)) == len(words) and all(map(_is_english, words))
    if separator == spaces and (any(" " in label for label in known) if known else phrases):
        separator = None
        note(f"{name}: labels are not split at spaces. Put | between the labels of a row.")
    if separator:
        note(f"{name}: labels are split at {separator[0]!r}.")
    split = {text: [text if text in known else _bare(text)] for text in texts}
    split |= {text: split_labels(text, separator) for text in unknown}
    labels = known or {label for parts in split.values() for label in parts}

    def resplit(part: str) -> list[str]:
        """A row may have another separator than the rest, as its pieces show by being labels."""
        pieces = split_labels(part, _PUNCTUATION)
        return pieces if pieces and part not in known and labels.issuperset(pieces) else [part]

    return {text: [p for part in parts for p in resplit(part)] for text, parts in split.items()}


def _vector_width(rows: list[list[bool | None]]) -> int:
    """The usual length if the rows are 0/1 vectors, else 0. Ids 0 and 1 neither repeat nor fall."""
    flags = [row for row in rows if None not in row]
    widths = Counter(map(len, flags))
    repeats = any(len(set(row)) < len(row) for row in flags)
    two_wide = widths[2] == len(rows) and [True, False] in flags
    return (
        widths.most_common(1)[0][0] if 2 * len(flags) > len(rows) and (repeats or two_wide) else 0
    )


def _is_english(word: str) -> bool:
    return word.isascii() and not word.isdecimal() and as_flag(word) is None
