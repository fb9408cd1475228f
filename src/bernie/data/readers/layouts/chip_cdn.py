"""CBLUE's CHIP-CDN: a diagnosis, and its standard terms joined by ##."""

from collections.abc import Iterator

from bernie.data.readers.cells import as_text
from bernie.data.readers.fields import Pairs
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Row

_TERMS = "normalized_result"


class ChipCdn(Layout):
    def recognise(self, reading: Reading) -> bool:
        return reading.holds(Pairs) and reading.all_rows(lambda row: _TERMS in row)

    def convert(self, reading: Reading) -> Iterator[Row]:
        reading.use_columns(pair_column=reading.options.pair_column or _TERMS)
        for where, cells in reading.rows:
            yield where, {**cells, _TERMS: as_text(cells.get(_TERMS), where).split("##")}
