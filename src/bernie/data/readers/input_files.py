"""Open a file for prediction, where a wrong guess at the layout would lose records."""

import json
import re
from collections.abc import Collection, Iterator

from bernie.data.pauses import may_pause
from bernie.data.readers.conll import looks_like_conll
from bernie.data.readers.delimited import find_separator
from bernie.data.readers.header import HeaderRule, named_columns
from bernie.data.readers.json_files import json_values
from bernie.data.readers.names import INPUT, fold
from bernie.data.readers.sources import Source, conll_table
from bernie.data.readers.table import Row, Table, as_cells
from bernie.data.text import StrPath
from bernie.options import ReadOptions, TaskName

_TAG_FILES = (".conll", ".conllu", ".bio", ".bioes", ".bmes", ".iob")
_TYPED_TAG = re.compile(r"[ \t][BIMESLU][-_][^\W\d]\S*(\s|$)")
_TOKEN_LINE = re.compile(rf"\S+([ \t]O\s*|{_TYPED_TAG.pattern})")


def open_inputs(
    path: StrPath, options: ReadOptions, task: TaskName | None, labels: Collection[str]
) -> tuple[Table, ReadOptions]:
    """The table, and the options that are still to be applied to its columns."""
    may_be_conll = task in (None, "tag")

    def shows_layout(head: list[str]) -> bool:
        """Whether these first lines of a pipe can be answered without waiting for more."""
        filled = [line for line in head if line.strip()]
        if may_be_conll and all(map(_TOKEN_LINE.fullmatch, filled)):
            return len(filled) > 1 and any(map(_TYPED_TAG.search, filled))
        return bool("".join(filled).strip("[{ \t"))

    # A class that is called "question" makes no header of its row.
    classes = frozenset(map(fold, labels)) - {"text"}
    rule = HeaderRule(named_columns(options), classes=classes, first_row=True)
    enough = shows_layout if may_pause(path) else None
    source = Source(path, options, untouched=True, rule=rule, enough=enough)
    if source.kind == "json" and source.filled and _is_record(source.filled[0], rule):
        return Table(source.name, _json_lines(source)), options
    if source.kind not in ("table", "text"):
        return Table(source.name, source.rows("")), options
    if may_be_conll and _is_conll(source):
        return conll_table(source)
    named = options.text_column or options.id_column
    if separator := source.separator() if named else _separator(source):
        return Table(source.name, source.rows(separator), separator=separator), options
    lines = ((f"{source.prefix}{number}", {"text": line}) for number, line in source.lines)
    return Table(source.name, lines, plain=True), options


def _is_conll(source: Source) -> bool:
    """Lines such as "Vitamin B" and "Type O" are texts, unless the file's name says otherwise."""
    declared = source.suffix in _TAG_FILES or source.options.label_column
    typed = source.suffix != ".csv" and any(map(_TYPED_TAG.search, source.filled))
    return bool(declared or typed) and looks_like_conll(source.head, source.options, tagging=False)


def _separator(source: Source) -> str:
    """Without a header, a mark other than a .csv's commas must stand in every row alike."""
    found = source.input_separator()
    if source.suffix != ".csv" or find_separator(source.head, source.rule, needs_header=True):
        return found
    counts = {re.sub(r'"[^"]*"', "", line).count(found) for line in source.filled}
    return found if len(counts) == 1 else ","


def _is_record(line: str, rule: HeaderRule) -> bool:
    """Whether the first line is one record, and no wrapper around all of them."""
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return False
    if not isinstance(fields, dict) or fields.keys() & {"qas", "paragraphs"}:
        return False
    if any(fold(key) in INPUT or fold(key) in rule.named for key in fields):
        return True
    nested = (v[0] if isinstance(v, list) and v else v for v in fields.values())
    has_text = any(isinstance(value, str) for value in fields.values())
    return has_text and not any(isinstance(value, dict) for value in nested)


def _json_lines(source: Source) -> Iterator[Row]:
    """Unlike `Source.rows`, this does not wait for a second line."""
    values = json_values(source.lines, source.name, by_line=True)
    return ((where, as_cells(value, where)) for where, value in values)
