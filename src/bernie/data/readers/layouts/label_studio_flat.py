"""Label Studio's CSV and JSON-MIN: one choice is bare, and several are {"choices": [...]}."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from bernie.data.readers.cells import is_blank, structured
from bernie.data.readers.fields import Entities
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Row

_BOOKKEEPING = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time")


class LabelStudioFlat(Layout):
    def recognise(self, reading: Reading) -> bool:
        exported = reading.all_rows(lambda row: "annotation_id" in row and "annotator" in row)
        return reading.labelled and (exported or bool(_columns_of_choices(reading)))

    def convert(self, reading: Reading) -> Iterator[Row]:
        several = _columns_of_choices(reading)
        if len(several) == 1 and not reading.options.label_column and not reading.holds(Entities):
            reading.use_columns(label_column=min(several))
        named = vars(reading.options).values()
        numbered = any(isinstance(option, str) and option.isdecimal() for option in named)
        unused = [key for key in _BOOKKEEPING if key not in named and not numbered]
        for where, cells in reading.rows:
            row = {key: cell for key, cell in cells.items() if key not in unused}
            for key in several:
                if not is_blank(cell := row.get(key)):
                    row[key] = _choices(cell) or [cell]
                elif is_blank(cells.get("annotation_id", "done")):
                    row.pop(
                        key, None
                    )  # nobody has labelled it, which differs from "no label applies"
            yield where, row


def _columns_of_choices(reading: Reading) -> set[str]:
    """Few rows may have several choices, so a column whose values repeat is read to its end."""
    found = set()
    for key in dict.fromkeys(key for row in reading.sample for key in row):
        cells = [row.get(key) for row in reading.sample]
        texts = [cell for cell in cells if isinstance(cell, str)]
        rest = (row.get(key) for _, row in reading.rows) if len(set(texts)) < len(texts) else ()
        if any(
            _choices(c) for c in chain(cells, rest) if isinstance(c, str | dict) and "choices" in c
        ):
            found.add(key)
    return found


def _choices(cell: Any) -> list[Any] | None:
    value = structured(cell)
    wrapped = isinstance(value, dict) and list(value) == ["choices"]
    return value["choices"] if wrapped and isinstance(value["choices"], list) else None
