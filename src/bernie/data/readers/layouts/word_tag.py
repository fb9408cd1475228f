"""People's Daily, MSRA and Brown: a sentence a line, written as word/tag word/tag."""

import re
from collections.abc import Iterator

from bernie.data.readers.fields import Entities
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Row
from bernie.data.tag_schemes import with_outside
from bernie.errors import BernieError

# People's Daily brackets a compound, as in [中央/n 电视台/n]nt, and begins each line with an id.
_ITEM = re.compile(
    r"\[?(?P<word>.+)/(?P<tag>[A-Za-z][!-.0-Z_-~]*|[!-.:-@`]+)(?P<compound>\]/?\w+)?"
)
_LINE_ID = re.compile(r"^\s*\d{8}-\d\d-\d{3}-\d{3}/m\s")
_OUTSIDE = ("O", "o")


class WordTag(Layout):
    parses_file = True

    def recognise(self, reading: Reading) -> bool:
        if not (reading.may_hold(Entities) if reading.labelled else reading.holds(Entities)):
            return False
        lines = [line.split() for line in reading.head if line.strip()]
        items = [item for line in lines for item in line]
        tagged = sum(bool(_ITEM.fullmatch(item)) and "://" not in item for item in items)
        known = {*reading.fields.labels, *(label[2:] for label in reading.fields.labels)} - {
            "O",
            "",
        }
        if not reading.labelled and known.isdisjoint(item.rpartition("/")[2] for item in items):
            return False  # "AC/DC TCP/IP" is a text to predict, unless the model has such tags
        return tagged > 0.9 * len(items) and len(items) > 1.5 * len(lines)

    def convert(self, reading: Reading) -> Iterator[Row]:
        tags = [item.rpartition("/")[2] for line in reading.head for item in line.split()]
        has_prefixes = any(tag[:2] in ("B-", "I-") for tag in tags)
        # Among parts of speech, a rare "o" is one of them.
        outside = next((tag for tag in _OUTSIDE if 5 * tags.count(tag) >= len(tags)), "O")
        reading.settle(Entities)
        reading.scheme = None if has_prefixes else with_outside("IO", outside)
        for number, line in reading.lines:
            where = f"{reading.name}, line {number}"
            items = [_item(item, where, reading) for item in _LINE_ID.sub("", line).split()]
            cells = {"tokens": [word for word, _ in items]}
            if reading.labelled:
                # Each word stands alone: 北京/ns 上海/ns are two places.
                prefix = "" if has_prefixes else "S-"
                cells["tags"] = ["O" if tag == outside else prefix + tag for _, tag in items]
            if items or not reading.labelled:
                yield where, cells


def _item(item: str, where: str, reading: Reading) -> tuple[str, str]:
    if not (found := _ITEM.fullmatch(item)):
        if not reading.labelled:
            return item, ""
        raise BernieError(f"{where}: {item!r:.40} has no tag. Write it as word/tag.")
    if found["compound"]:
        reading.tally.add("Compounds in brackets, read as their separate words", where)
    return found["word"], found["tag"]
