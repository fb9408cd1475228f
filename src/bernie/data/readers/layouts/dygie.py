"""DyGIE, as in GENIA and SciERC: a document's `sentences`, with `ner` and `relations` for each.

Offsets count the tokens of the whole document, and an end is inclusive. Each sentence becomes a row
in SpERT's layout.
"""

from collections.abc import Iterator
from typing import Any

from bernie.data.readers.cells import structured
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Cells, Row
from bernie.errors import BernieError


class Dygie(Layout):
    def recognise(self, reading: Reading) -> bool:
        def is_document(row: Cells) -> bool:
            sentences = structured(row.get("sentences"))
            return isinstance(sentences, list) and all(isinstance(s, list) for s in sentences)

        return reading.all_rows(lambda r: "ner" in r and "text" not in r and is_document(r))

    def convert(self, reading: Reading) -> Iterator[Row]:
        for where, cells in reading.rows:
            try:
                rows = list(_sentences(cells) if reading.labelled else _inputs(cells))
            except (KeyError, TypeError, ValueError):
                raise BernieError(
                    f'{where}: each sentence needs a list in "ner", of [start, end, type].'
                    '\nIn "relations", give the starts and ends of two of those, and a type.'
                ) from None
            if reading.labelled and any(structured(cells.get("events")) or ()):
                reading.tally.add("Documents whose events are left unread", where)
            yield from ((f"{where}, sentence {n}", row) for n, row in enumerate(rows, 1))


def _inputs(cells: Cells) -> Iterator[dict[str, Any]]:
    return ({"tokens": tokens} for tokens in structured(cells["sentences"]))


def _sentences(cells: Cells) -> Iterator[dict[str, Any]]:
    sentences, first = structured(cells["sentences"]), 0
    links = structured(cells.get("relations")) or [[]] * len(sentences)
    for tokens, entities, relations in zip(sentences, structured(cells["ner"]), links, strict=True):
        numbers = {(start, end): number for number, (start, end, _) in enumerate(entities)}
        yield {
            "tokens": tokens,
            "entities": [[start - first, end + 1 - first, type] for start, end, type in entities],
            "relations": [
                {"head": numbers[a, b], "tail": numbers[c, d], "type": type}
                for a, b, c, d, type in relations
            ],
        }
        first += len(tokens)
