"""SQuAD and CMRC: articles hold paragraphs, and paragraphs hold questions."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from bernie.data.readers.cells import holds_records
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Cells, Row
from bernie.errors import BernieError


class Squad(Layout):
    def recognise(self, reading: Reading) -> bool:
        return reading.all_rows(_paragraphs)

    def convert(self, reading: Reading) -> Iterator[Row]:
        return flatten(reading.rows, reading.name)


def flatten(rows: Iterable[Row], name: str) -> Iterator[Row]:
    """A row for each question, with its context. Rows of other kinds pass through."""
    numbers = count(1)
    for where, cells in rows:
        if not (paragraphs := _paragraphs(cells)):
            yield where, cells
        for paragraph in paragraphs:
            if not holds_records(paragraph.get("qas")):
                raise BernieError(f'{where}: a paragraph needs "qas", a list of questions.')
            context = paragraph.get("context", paragraph.get("context_text"))
            for question in paragraph["qas"]:
                yield f"{name}, question {next(numbers)}", {"context": context, **question}


def _paragraphs(cells: Cells) -> list[Any]:
    paragraphs: Any = [cells] if "qas" in cells else cells.get("paragraphs")
    return paragraphs if holds_records(paragraphs) else []
