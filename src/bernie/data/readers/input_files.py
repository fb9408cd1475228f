"""Open a file for prediction, where a wrong guess at the layout would lose records."""

import json
import re
from collections.abc import Collection, Iterator

from bernie.data.pauses import may_pause
from bernie.data.readers.fields import Fields
from bernie.data.readers.header import HeaderRule, known_columns, named_columns
from bernie.data.readers.json_files import json_values
from bernie.data.readers.layouts import Reading, apply_layouts
from bernie.data.readers.names import INPUT, KNOWN, fold
from bernie.data.readers.sources import Source, input_table
from bernie.data.readers.table import Row, Table, as_cells
from bernie.data.text import StrPath
from bernie.options import ReadOptions

_TYPED_TAG = re.compile(r"[ \t][BIMESLU][-_][^\W\d]\S*(\s|$)")
_TOKEN_LINE = re.compile(rf"\S+([ \t]O\s*|{_TYPED_TAG.pattern})")


def open_inputs(
    path: StrPath, options: ReadOptions, fields: Fields, parts: Collection[str]
) -> tuple[Table, ReadOptions]:
    """The table, and the options that are still to be applied to its columns."""
    may_be_conll = fields.tokens or fields.undecided

    def shows_layout(head: list[str]) -> bool:
        """Whether these first lines of a pipe can be answered without waiting for more."""
        filled = [line for line in head if line.strip()]
        if may_be_conll and all(map(_TOKEN_LINE.fullmatch, filled)):
            return len(filled) > 1 and any(map(_TYPED_TAG.search, filled))
        return bool("".join(filled).strip("[{ \t"))

    # A class that is called "question" makes no header of its row.
    classes = frozenset(map(fold, fields.labels)) - {"text"}
    rule = HeaderRule(named_columns(options), known_columns(options), classes, first_row=True)
    enough = shows_layout if may_pause(path) else None
    source = Source(path, options, untouched=True, rule=rule, enough=enough)
    reading = Reading(path, options, fields, labelled=False, source=source, parts=parts)

    def open_plain() -> Table:
        if source.kind == "json" and source.filled and _is_record(source.filled[0], rule):
            return Table(source.name, _json_lines(source))
        return input_table(source)

    return apply_layouts(reading, open_plain), reading.options


def _is_record(line: str, rule: HeaderRule) -> bool:
    """Whether the first line is one record, and no wrapper around all of them."""
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return False
    if not isinstance(fields, dict) or fields.keys() & {"qas", "paragraphs"}:
        return False
    if any(fold(key) in INPUT or fold(key) in rule.named | (rule.known - KNOWN) for key in fields):
        return True
    nested = (v[0] if isinstance(v, list) and v else v for v in fields.values())
    has_text = any(isinstance(value, str) for value in fields.values())
    return has_text and not any(isinstance(value, dict) for value in nested)


def _json_lines(source: Source) -> Iterator[Row]:
    """Unlike `Source.rows`, this does not wait for a second line."""
    values = json_values(source.lines, source.name, by_line=True)
    return ((where, as_cells(value, where)) for where, value in values)
