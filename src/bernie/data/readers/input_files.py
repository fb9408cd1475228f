"""Open a file for prediction, where a wrong guess at the layout would lose records."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from bernie.data.pauses import may_pause
from bernie.data.readers.header import HeaderRule, known_columns, named_columns
from bernie.data.readers.json_files import json_values
from bernie.data.readers.layouts import Reading, apply_layouts, conll, word_tag
from bernie.data.readers.names import INPUT, KNOWN, fold
from bernie.data.readers.sources import Source, input_table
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
    rule = HeaderRule(named_columns(options), known_columns(options), classes, first_row=True)
    enough = shows_layout if may_pause(path) else None
    source = Source(path, options, untouched=True, rule=rule, enough=enough)
    reading = Reading(path, options, task, labelled=False, labels=labels, source=source)
    if (conll.recognise(reading) and not _may_be_conll(source)) or (
        word_tag.recognise(reading) and not _has_tags_of(source, labels)
    ):
        return input_table(source), options
    by_line = source.kind == "json" and source.filled and _is_record(source.filled[0], rule)
    opened: list[Table] = []

    def open_plain() -> tuple[Table, ReadOptions]:
        opened.append(Table(source.name, _json_lines(source)) if by_line else input_table(source))
        return opened[0], options

    table, rest = apply_layouts(reading, open_plain)
    return replace(table, separator=opened[0].separator if opened else ""), rest


def _may_be_conll(source: Source) -> bool:
    """Lines such as "Vitamin B" and "Type O" are texts, unless the file's name says otherwise."""
    declared = source.suffix in _TAG_FILES or source.options.label_column
    typed = source.suffix != ".csv" and any(map(_TYPED_TAG.search, source.filled))
    return bool(declared or typed)


def _has_tags_of(source: Source, labels: Collection[str]) -> bool:
    """A line such as "AC/DC TCP/IP" is a text, unless the model knows what follows the slashes."""
    tags = {item.rpartition("/")[2] for line in source.filled for item in line.split()}
    return any(label in tags or label[2:] in tags for label in labels if label != "O")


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
