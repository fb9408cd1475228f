"""fastText: each line is a text, with its labels as words that begin with __label__."""

import re
from collections.abc import Iterator

from bernie.data.readers.fields import Classes, LabelSets
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Row

_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+)(?: ?,)?(?:\s+|$)")


class FastText(Layout):
    parses_file = True

    def recognise(self, reading: Reading) -> bool:
        lines = [line for line in reading.head if line.strip()]
        # With tabs it is a table, whose labels keep their spelling.
        labelled = sum(bool(_LABEL.search(line)) and "\t" not in line.strip() for line in lines)
        return reading.may_hold(Classes, LabelSets) and 2 * labelled > len(lines)

    def convert(self, reading: Reading) -> Iterator[Row]:
        several = False
        for number, line in reading.lines:
            if reading.labelled and not line.strip():
                continue
            where, labels = f"{reading.name}, line {number}", _LABEL.findall(line)
            several |= len(set(labels)) > 1
            cells = {"label": list(dict.fromkeys(labels))} if labels and reading.labelled else {}
            yield where, {"text": _LABEL.sub("", line).strip() if labels else line, **cells}
        reading.settle(LabelSets if several else Classes)
