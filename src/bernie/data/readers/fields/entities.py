"""Gold entities, from tags or spans."""

from typing import TYPE_CHECKING, Any

from bernie.data.readers.cells import structured
from bernie.data.readers.columns import Columns
from bernie.data.readers.entities import EntityReader
from bernie.data.readers.fields.base import Fields, RecordMaker
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.guess.gold_columns import take_spans
from bernie.data.readers.guess.misreads import refuse_token_rows
from bernie.data.readers.table import SAMPLE_ROWS, Cells
from bernie.data.records import Record

if TYPE_CHECKING:
    from bernie.data.readers.layouts import Reading


class Entities(Fields):
    """A text or its tokens a row, with `Record.spans`."""

    pair, tokens = False, True

    def find_label(self, free: ColumnPool, columns: Columns) -> str | None:
        return take_spans(free) or super().find_label(free, columns)

    def prepare(self, reading: "Reading", columns: Columns) -> tuple[list[Any], RecordMaker]:
        gold, tally = self.gold_cells(reading, columns), reading.tally
        rows, offsets = list(reading.rows), reading.options.offsets
        entities = EntityReader(reading.name, rows, columns.text, gold, offsets)
        sample = entities.tags[:: max(1, len(entities.tags) // SAMPLE_ROWS)]
        reading.scheme = reading.scheme or entities.style.scheme(sample)

        def record(where: str, cells: Cells, gold: Any) -> Record | None:
            if gold is None:
                return None
            if isinstance(relations := structured(cells.get("relations")), list):
                for _ in relations:
                    tally.add(
                        "Relations left unread, since only --task extract trains on them", where
                    )
            text, tokens = (cells.get(k) if k else None for k in (columns.text, columns.tokens))
            return entities.record(text, tokens, gold, where, tally)

        return entities.gold, record

    def check(self, name: str, records: list[Record], keys: list[str]) -> None:
        refuse_token_rows(name, records)

    def lists_labels(self, scheme: str) -> bool:
        """Any word can be a bare tag."""
        return scheme.split("/")[0] == "IO" and not self.labels
