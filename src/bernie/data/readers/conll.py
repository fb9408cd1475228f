"""CoNLL columns: a token a line with its tag, and an empty line between sentences."""

from collections.abc import Iterator
from itertools import groupby

from bernie.data.readers.names import KNOWN, fold
from bernie.data.readers.table import Line, Row, peek
from bernie.data.readers.tags import check_tag
from bernie.data.tag_schemes import TAG
from bernie.errors import BernieError
from bernie.options import ReadOptions


def looks_like_conll(head: list[str], options: ReadOptions, *, tagging: bool) -> bool:
    lines = [line for line in head if not _is_break(line) and not _is_comment(line)]
    rows = [_fields(line) for line in lines if not _is_header(line)]
    if not rows or any("\x02" in line for line in lines):
        return False
    column = _column(options.label_column, -1)
    tags = [row[column] for row in rows if len(row) > max(column, 1)]
    # Tags without a type could be classes, unless the lines come in sentences.
    typed = tagging or any(tag == "O" or tag[:2] in ("B-", "I-") for tag in tags)
    in_sentences = any(map(_is_break, head[:-1])) and all(len(row[0]) < 5 for row in rows)
    even = sum(len(row) == len(rows[0]) for row in rows) >= 0.7 * len(rows)
    tagged = sum(bool(TAG.fullmatch(tag)) for tag in tags) >= 0.7 * len(rows)
    return tagged and even and (typed or in_sentences) and (tagging or len(rows) > 1)


def read_conll(lines: Iterator[Line], name: str, options: ReadOptions) -> Iterator[Row]:
    head, lines = peek(lines)
    if _is_header(head[0][1]):
        next(lines)
    sample = [_fields(line) for _, line in head[1:] if not (_is_break(line) or _is_comment(line))]
    numbered = len(sample) > 1 and all(len(row) > 2 and row[0].isdecimal() for row in sample)
    token_at = _column(options.text_column, int(numbered))
    tag_at = _column(options.label_column, -1)
    for is_break, sentence in groupby(lines, lambda item: _is_break(item[1])):
        if is_break:
            continue
        rows = [(number, _fields(line)) for number, line in sentence if not _is_comment(line)]
        for number, fields in rows:
            if len(fields) <= max(1, token_at, tag_at):
                raise BernieError(f"{name}, line {number}: expected a token and its tag.")
            check_tag(fields[tag_at], f"{name}, line {number}")
        if rows:
            tokens, tags = ([fields[at] for _, fields in rows] for at in (token_at, tag_at))
            yield f"{name}, line {rows[0][0]}", {"tokens": tokens, "tags": tags}


def _column(option: str | None, default: int) -> int:
    return int(option) - 1 if option and str(option).isdecimal() else default


def _fields(line: str) -> list[str]:
    # Only ASCII spaces separate: in character-level data any space can be a token.
    line = line.rstrip(" \t")
    fields = line.split("\t") if "\t" in line else [field for field in line.split(" ") if field]
    fields = [field.strip(" ") or " " for field in fields]
    return [" ", *fields] if len(fields) == 1 and line[:1] == " " else fields


def _is_break(line: str) -> bool:
    return not line.strip() or line.startswith("-DOCSTART-")


def _is_comment(line: str) -> bool:
    return line.startswith("# ") and not TAG.fullmatch(_fields(line)[-1])


def _is_header(line: str) -> bool:
    return bool(line.strip()) and fold(_fields(line)[-1]) in KNOWN
