"""brat: each NAME.txt is a document, and NAME.ann has its entities, relations and events."""

import codecs
import os
import re
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from string import digits
from typing import Any

from bernie.data.readers.fields import Entities
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import MAX_LINE_CHARS, Row
from bernie.data.text import expand, read_lines
from bernie.errors import BernieError

_ENTITY = re.compile(r"(T\w*)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:[\t ](.*))?")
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
            spans = cells["entities"] + [event["trigger"] for event in cells.get("events", ())]
            yield str(ann), {"text": "\ufeff" * _counts_bom(text, body, spans) + body, **cells}


def _counts_bom(file: Path, text: str, entities: list[dict[str, Any]]) -> bool:
    """brat counts a byte-order mark as a character, unless the mark was added afterwards."""
    with file.open("rb") as stream:
        has_bom = stream.read(3) == codecs.BOM_UTF8
    return has_bom and any(
        text[int(e["start"]) - 1 : int(e["end"]) - 1] == e["text"] for e in entities
    )


def _annotations(ann: Path, reading: Reading) -> dict[str, list[Any]]:
    spans: list[tuple[str, dict[str, Any]]] = []  # each with its id
    links = []
    for number, line in read_lines(ann, reading.options.encoding, limit=MAX_LINE_CHARS):
        where = f"{ann}, line {number}"
        if found := _ENTITY.fullmatch(line.strip()):
            kind, places, mention = found[2], found[3].split(";"), found[4]
            if len(places) > 1:
                reading.tally.add("Entities in several parts, read as one for each part", where)
                mention = None
            for start, end in map(str.split, places):
                spans.append(
                    (found[1], {"type": kind, "start": start, "end": end, "text": mention})
                )
        elif line.strip() and not _OTHER.match(line):
            raise BernieError(
                f"{where}: {line!r:.60} is no brat annotation.\n"
                'Write an entity as "T1", a tab, "TYPE START END", a tab and its text.'
            )
        elif line.startswith(("R", "*")) or (line.startswith("E") and reading.reads_links):
            links.append((where, line.split()))
        elif line[:1] in _UNREAD:
            reading.tally.add(f"{_UNREAD[line[0]]} left unread", where)
    if not reading.reads_links:
        return {"entities": [span for _, span in spans], "relations": links}
    return _linked(spans, links)


def _linked(
    spans: list[tuple[str, dict[str, Any]]], lines: list[tuple[str, list[str]]]
) -> dict[str, list[Any]]:
    """A link goes to the first part of an entity that has several, and to an event's trigger."""
    by_id = dict(reversed(spans))
    triggers = {w[0]: w[1].rpartition(":")[2] for _, w in lines if w[0][0] == "E" and w[1:]}
    by_id |= {id: by_id[own] | {"type": None} for id, own in triggers.items() if own in by_id}
    relations, events = [], []
    for where, (id, *words) in lines:
        try:
            kind, ends = words[0], [by_id[word.rpartition(":")[2]] for word in words[1:]]
            if id in triggers:
                roles = _roles([word.rpartition(":")[0] for word in words[1:]])
                arguments = [end | {"role": role} for role, end in zip(roles, ends, strict=True)]
                type = kind.rpartition(":")[0]
                events.append({"type": type, "trigger": by_id[id], "arguments": arguments})
            else:
                pairs = combinations(ends, 2) if id == "*" else [ends]
                relations += [{"subject": a, "predicate": kind, "object": b} for a, b in pairs]
        except (IndexError, KeyError, ValueError):
            raise BernieError(
                f"{where}: {' '.join([id, *words])!r:.60} does not link annotations of this file.\n"
                'Write a relation as "R1 TYPE Arg1:T1 Arg2:T2", an event as "E1 TYPE:T3 ROLE:T1".'
            ) from None
    no_entities = set(triggers.values())
    entities = [span for id, span in spans if id not in no_entities]
    return {"entities": entities, "relations": relations, "events": events}


def _roles(names: list[str]) -> list[str]:
    """A role that comes again is numbered, as in Theme and Theme2. Arg0 and Arg1 are two roles."""
    return [bare if (bare := name.rstrip(digits)) in names else name for name in names]


def _ann(path: Path) -> Path:
    return path.with_suffix(".ann")
