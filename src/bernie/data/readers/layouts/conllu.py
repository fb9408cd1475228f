"""CoNLL-U, of Universal Dependencies: ten columns a word. The tag is its part of speech."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from bernie.data.readers.fields import Entities
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Line, Row
from bernie.data.readers.tags import align_tokens
from bernie.errors import BernieError

_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_WORD = re.compile(r"\d+([-.]\d+)?(\t[^\t]+){9}\t*")
_TEXT = re.compile(r"#\s*text\s*=\s?(.*)")


class ConllU(Layout):
    parses_file = True

    def recognise(self, reading: Reading) -> bool:
        lines = [line for line in reading.head if line.strip() and line[0] != "#"]
        words = [line for line in lines if _WORD.fullmatch(line)]
        # A table may have ten columns and numbered rows too, but no "_" for its empty cells.
        has_gaps = any("\t_" in line for line in words)
        return reading.may_hold(Entities) and has_gaps and 2 * len(words) > len(lines)

    def convert(self, reading: Reading) -> Iterator[Row]:
        pool, options = ColumnPool(reading.name, _COLUMNS, []), reading.options
        token = pool.find("text", options.text_column or "form")
        tag = pool.find("label", options.label_column or "upos")
        reading.use_columns(text_column=None, label_column=None)
        reading.settle(Entities)
        reading.scheme = "IO"
        for is_break, group in groupby(reading.lines, lambda line: not line[1].strip()):
            lines = [] if is_break else list(group)
            if not (words := list(_words(lines, reading.name))):
                continue
            cells: dict[str, Any] = {"tokens": [word[token] for word in words]}
            text = next((found[1] for _, line in lines if (found := _TEXT.match(line))), "")
            # The words of a contraction, such as "de le" for "du", do not spell the text.
            cells["text"] = text if align_tokens(cells["tokens"], text) else None
            if reading.labelled:
                tags = ["O" if word[tag] == "_" else f"S-{word[tag]}" for word in words]
                cells["tags"] = None if set(tags) == {"O"} else tags
            yield f"{reading.name}, line {lines[0][0]}", cells


def _words(lines: list[Line], name: str) -> Iterator[dict[str, str]]:
    for number, line in lines:
        if line[0] == "#":
            continue
        if not (found := _WORD.fullmatch(line)):
            raise BernieError(
                f"{name}, line {number}: a CoNLL-U line has a number and nine more columns, with "
                "tabs between them and _ for an empty one. Correct it."
            )
        if not found[1]:  # 1-2 is a contraction, whose words follow; 1.1 is an unspoken word
            yield dict(zip(_COLUMNS, line.split("\t"), strict=False))
