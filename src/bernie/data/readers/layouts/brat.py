"""brat: each NAME.txt is a document, and NAME.ann beside it has its entities and relations."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bernie.data.readers.fields import Entities
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import MAX_LINE_CHARS, Row
from bernie.data.text import expand, read_lines
from bernie.errors import BernieError

_ENTITY = re.compile(r"T\w*\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:[\t ](.*))?")
_OTHER = re.compile(r"[REAMN#*]\w*\s")
_UNREAD = {"E": "Events", "A": "Attributes", "M": "Attributes"}


class Brat(Layout):
    parses_file = True

    def recognise(self, reading: Reading) -> bool:
        if not reading.labelled or not isinstance(reading.data, str | os.PathLike):
            return False
        path = expand(reading.data)
        if os.path.isdir(path):  # noqa: PTH112 - Path's raises for a name that is too long
            return any(path.rglob("*.ann"))
        return bool(reading.source) and path.suffix in (".txt", ".ann") and _ann(path).is_file()

    def convert(self, reading: Reading) -> Iterator[Row]:
        reading.settle(Entities)
        path = expand(reading.data)
        files = [*path.rglob("*.txt"), *path.rglob("*.ann")] if path.is_dir() else [path]
        # The "._" files are what macOS leaves on other systems' disks.
        for ann in sorted({_ann(file) for file in files if not file.name.startswith("._")}):
            text = ann.with_suffix(".txt")
            if not text.is_file():
                raise BernieError(f"{ann} has no text beside it. Add {text.name}.")
            if not ann.is_file():
                reading.tally.add("Texts skipped for want of an .ann file", str(text))
                continue
            lines = read_lines(text, reading.options.encoding, limit=MAX_LINE_CHARS, ends=True)
            cells = _annotations(ann, reading)
            body = "".join(line for _, line in lines)
            yield (
                str(ann),
                {"text": "\ufeff" * _counts_bom(text, body, cells["entities"]) + body, **cells},
            )


def _counts_bom(file: Path, text: str, entities: list[dict[str, Any]]) -> bool:
    """brat counts a byte-order mark as a character, unless the mark was added afterwards."""
    with file.open("rb") as stream:
        has_bom = stream.read(3) == codecs.BOM_UTF8
    return has_bom and any(
        text[int(e["start"]) - 1 : int(e["end"]) - 1] == e["text"] for e in entities
    )


def _annotations(ann: Path, reading: Reading) -> dict[str, list[Any]]:
    entities, relations = [], []
    for number, line in read_lines(ann, reading.options.encoding, limit=MAX_LINE_CHARS):
        where = f"{ann}, line {number}"
        if found := _ENTITY.fullmatch(line.strip()):
            kind, places, mention = found[1], found[2].split(";"), found[3]
            if len(places) > 1:
                reading.tally.add("Entities in several parts, read as one for each part", where)
                mention = None
            for start, end in map(str.split, places):
                entities.append({"type": kind, "start": start, "end": end, "text": mention})
        elif line.strip() and not _OTHER.match(line):
            raise BernieError(
                f"{where}: {line!r:.60} is no brat annotation.\n"
                'Write an entity as "T1", a tab, "TYPE START END", a tab and its text.'
            )
        elif line.startswith(("R", "*")):
            relations.append(line)
        elif line[:1] in _UNREAD:
            reading.tally.add(f"{_UNREAD[line[0]]} left unread", where)
    return {"entities": entities, "relations": relations}


def _ann(path: Path) -> Path:
    return path.with_suffix(".ann")
