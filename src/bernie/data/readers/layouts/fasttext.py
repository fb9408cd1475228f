"""fastText: each line is a text, with its labels as words that begin with __label__."""

import re
from collections.abc import Iterator

from bernie.data.readers.layouts import Reading
from bernie.data.readers.table import Row

READS = "file"
_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+)(?: ?,)?(?:\s+|$)")


def recognise(reading: Reading) -> bool:
    lines = [line for line in reading.head if line.strip()]
    # With tabs it is a table, whose labels keep their spelling.
    labelled = sum(bool(_LABEL.search(line)) and "\t" not in line.strip() for line in lines)
    return reading.task in (None, "classify", "multilabel") and 2 * labelled > len(lines)


def convert(reading: Reading) -> Iterator[Row]:
    several = False
    for number, line in reading.lines:
        if reading.labelled and not line.strip():
            continue
        where, labels = f"{reading.name}, line {number}", _LABEL.findall(line)
        several |= len(set(labels)) > 1
        cells = {"label": list(dict.fromkeys(labels))} if labels and reading.labelled else {}
        yield where, {"text": _LABEL.sub("", line).strip() if labels else line, **cells}
    reading.task = reading.task or ("multilabel" if several else "classify")
