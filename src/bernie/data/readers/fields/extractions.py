"""Gold entities, which may overlap, with the relations and events among them."""

from functools import partial
from typing import TYPE_CHECKING, Any

from bernie.data.readers.cells import as_text, is_blank, native
from bernie.data.readers.columns import Columns
from bernie.data.readers.entities import EntityReader, tokenized_record
from bernie.data.readers.fields.base import RecordMaker
from bernie.data.readers.fields.entities import Entities
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.guess.gold_columns import take_spans
from bernie.data.readers.links import LinkReader, holds_links, link_columns
from bernie.data.readers.spans import holds_spans, read_spans
from bernie.data.readers.table import Cells, Tally
from bernie.data.records import Event, Record, Relation

if TYPE_CHECKING:
    from bernie.data.readers.layouts import Reading


class Extractions(Entities):
    """A text or its tokens a row, with `Record.spans`, `relations` and `events`."""

    gold_noun = "the entities, relations or events"

    def claim_columns(self, free: ColumnPool, columns: Columns, *, labelled: bool) -> None:
        lists = free.holding("entities", "list", "empty")
        columns.links = [key for key in link_columns(free.keys) if key in lists]
        free.keys = [key for key in free.keys if key not in columns.links]
        key = columns.label
        if key and (link_columns([key]) or any(map(holds_links, free.cells(key)))):
            columns.label, columns.links = None, [key, *columns.links]

    def find_label(self, free: ColumnPool, columns: Columns) -> str | None:
        """The column of the entities, which a file of relations or events need not have."""
        if not columns.links:
            return super().find_label(free, columns)
        labels = [key for key in free.named(["label"]) if key in free.holding("entities", "list")]
        return take_spans(free) or free.take("label", labels)

    def prepare(self, reading: "Reading", columns: Columns) -> tuple[list[Any], RecordMaker]:
        rows, gold = list(reading.rows), self.gold_cells(reading, columns)
        entities = EntityReader(reading.name, rows, columns.text, gold, reading.options.offsets)
        return entities.gold, partial(_record, entities, columns, reading.tally)

    def lists_labels(self, scheme: str) -> bool:
        return False


def _record(
    entities: EntityReader, columns: Columns, tally: Tally, where: str, cells: Cells, gold: Any
) -> Record | None:
    if gold is None and all(is_blank(cells.get(key)) for key in columns.links):
        return None
    text, tokens = (native(cells.get(k)) if k else None for k in (columns.text, columns.tokens))
    record = tokenized_record(text, tokens, where) or Record(as_text(text, where), where=where)
    listed = record.spans = []
    if holds_spans(gold):
        record.spans = entities.record(text, None, gold, where, tally).spans
        listed = read_spans(record.text, gold, where, entities.counting)  # in the file's order
    elif gold:
        record = entities.record(text, tokens, gold, where, tally)
        listed = record.spans or []
    if columns.links:
        ids = [own.get("id") if isinstance(own, dict) else None for own in gold or ()]
        reader = LinkReader(record.text, where, entities.counting, listed, ids)
        links = dict.fromkeys(link for key in columns.links for link in reader.read(cells.get(key)))
        record.relations = tuple(link for link in links if isinstance(link, Relation))
        record.events = tuple(link for link in links if isinstance(link, Event))
    return record
