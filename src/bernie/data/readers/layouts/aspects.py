"""Aspect sentiment: a text with a list of its aspects. It is refused, with a layout that works."""

import json
from collections.abc import Iterator
from typing import Any

from bernie.data.readers import names
from bernie.data.readers.cells import holds_records, structured
from bernie.data.readers.fields import OwnGold
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.spans import START_KEYS
from bernie.data.readers.table import Cells, Row
from bernie.errors import BernieError

_ASPECT = ("category", "aspect", "term", "target")
_SENTIMENT = ("sentiment", "polarity")


class Aspects(Layout):
    def recognise(self, reading: Reading) -> bool:
        if not reading.labelled or reading.options.label_column or reading.holds(OwnGold):
            return False
        row = next(filter(_aspect, reading.sample), {})
        # A label for the whole text, beside its aspects, can be trained on.
        labels = {
            key: cell for key, cell in row.items() if names.fold(key) in names.LABEL | names.VALUE
        }
        return bool(row) and (not labels or bool(_aspect(labels)))

    def convert(self, reading: Reading) -> Iterator[Row]:
        where, cells, found = next((w, c, a) for w, c in reading.rows if (a := _aspect(c)))
        text = max((cell for cell in cells.values() if isinstance(cell, str)), key=len, default="")
        row = json.dumps(
            {"text": text[:80], "pair": found[0], "label": found[1]}, ensure_ascii=False
        )
        raise BernieError(
            f"{where}: the file holds aspect sentiment, a label for each aspect of a text.\n"
            f"Write a row for each aspect, with the aspect as the second text:\n{row}"
        )


def _aspect(cells: Cells) -> tuple[str, str] | None:
    """The first aspect and its sentiment. Those that have offsets can be read as entities."""
    lists: Iterator[Any] = (structured(cell) for cell in cells.values())
    for item in (value[0] for value in lists if holds_records(value) and value):
        aspect, sentiment = ([item[k] for k in keys if k in item] for keys in (_ASPECT, _SENTIMENT))
        is_entity = item.keys() & START_KEYS and item.keys() & {"label", "type"}
        if aspect and sentiment and not is_entity:
            return str(aspect[0]), str(sentiment[0])
    return None
