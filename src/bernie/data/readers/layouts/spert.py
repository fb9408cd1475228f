"""SpERT, as in CoNLL04 and SciERC: `entities` whose start and end count `tokens`."""

from collections.abc import Iterator

from bernie.data.readers.cells import as_offset, holds_records
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Row
from bernie.data.readers.tags import join_tokens, split_cell
from bernie.errors import BernieError


class Spert(Layout):
    def recognise(self, reading: Reading) -> bool:
        return reading.labelled and reading.all_rows(
            lambda row: {"tokens", "entities", "relations"} <= row.keys() and "text" not in row
        )

    def convert(self, reading: Reading) -> Iterator[Row]:
        for where, cells in reading.rows:
            text, words = join_tokens(split_cell(cells.get("tokens"), where), where)
            if not holds_records(entities := cells.get("entities")):
                raise BernieError(
                    f'{where}: "entities" must be objects with a type, start and end.'
                )
            spans = []
            for entity in entities or ():
                start, end = (as_offset(entity.get(key), where) for key in ("start", "end"))
                if not 0 <= start < end <= len(words):
                    raise BernieError(
                        f"{where}: {start}-{end} is no entity among {len(words)} tokens. "
                        "Count tokens from 0, with the end exclusive."
                    )
                spans.append([words[start][0], words[end - 1][1], entity.get("type")])
            others = {key: cell for key, cell in cells.items() if key != "tokens"}
            yield where, others | {"text": text, "entities": spans}
