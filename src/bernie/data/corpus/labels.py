"""Tells labelled data from a corpus, by its first rows."""

from contextlib import suppress
from typing import Any

from bernie.data.corpus.sources import as_paths, list_files
from bernie.data.readers.fields import Texts
from bernie.data.readers.layouts import Reading, apply_layouts
from bernie.data.readers.names import ANSWER, LABEL, SPANS, VALUE, fold
from bernie.data.readers.sources import Source, input_table, memory_table
from bernie.data.readers.table import Cells, Tally, peek
from bernie.errors import BernieError
from bernie.options import ReadOptions

_GOLD = LABEL | VALUE | SPANS | ANSWER


def seems_labelled(data: Any, options: ReadOptions) -> bool:
    """Several files are a corpus, and so is a table whose text column alone is named."""
    if options.label_column or options.text_column:
        return bool(options.label_column)
    reading = Reading(data, options, Texts(), labelled=False)
    with suppress(BernieError):  # reading it as a corpus gives the message, if there is a fault
        if (paths := as_paths(data)) is None:
            return _has_labels([cells for _, cells in peek(memory_table(data).rows)[0]])
        if len(files := list_files(paths, Tally())) == 1:
            source = reading.source = Source(files[0], options, long_lines=True)
            table = apply_layouts(reading, lambda: input_table(source))
            return bool(reading.to_save) or _has_labels([cells for _, cells in peek(table.rows)[0]])
    return False


def _has_labels(sample: list[Cells]) -> bool:
    """By its name, or in a table without a header by values that recur."""
    keys = list(sample[0]) if sample else []
    unnamed = [key for key in keys if str(key).isdecimal() and len(keys) > 1]
    return any(fold(key) in _GOLD for key in keys) or any(
        2 * len({str(row.get(key)) for row in sample}) <= len(sample) for key in unnamed
    )
