"""CoNLL columns: a token a line with its tag, and an empty line between sentences."""

from collections.abc import Iterator
from itertools import groupby

from bernie.data.readers.column_pool import ColumnPool
from bernie.data.readers.header import named_columns, usual_width
from bernie.data.readers.names import KNOWN, fold
from bernie.data.readers.table import Line, Row, clip, peek
from bernie.data.readers.tags import check_tag
from bernie.data.tag_schemes import TAG
from bernie.errors import BernieError
from bernie.options import ReadOptions

_LONG_TOKEN_BYTES = 12


def looks_like_conll(head: list[str], options: ReadOptions, *, tagging: bool) -> bool:
    header, rows = _sample(head, options)
    if not rows or any("\x02" in line for line in head):
        return False
    try:
        column = _position(
            ColumnPool("", _keys(header, rows), []), "label", options.label_column, -1
        )
    except BernieError:
        column = -1  # whichever reader takes the file reports the option
    tags = [row[column] for row in rows if len(row) > max(column, 1)]
    # Tags without a type could be classes, unless they stand beside words, in sentences.
    typed = any(tag[:2] in ("B-", "I-") for tag in tags)
    texts = sum(" " in row[0].strip() or len(row[0].encode()) > _LONG_TOKEN_BYTES for row in rows)
    in_sentences = any(map(_is_break, head[:-1])) and all(len(row[0]) < 5 for row in rows)
    untyped = 2 * texts <= len(rows) and (tagging or "O" in tags or in_sentences)
    even = sum(len(row) == len(rows[0]) for row in rows) >= 0.7 * len(rows)
    tagged = sum(bool(TAG.fullmatch(tag)) for tag in tags) >= 0.7 * len(rows)
    return tagged and even and (typed or untyped) and (tagging or len(rows) > 1)


def read_conll(lines: Iterator[Line], name: str, options: ReadOptions) -> Iterator[Row]:
    head, lines = peek(lines)
    header, sample = _sample(clip(head), options)
    if header:
        next(line for _, line in lines if _holds_fields(line))
    numbered = len(sample) > 1 and all(len(row) > 2 and row[0].isdecimal() for row in sample)
    pool = ColumnPool(name, _keys(header, sample), [])
    token_at = _position(pool, "text", options.text_column, int(numbered))
    tag_at = _position(pool, "label", options.label_column, -1)
    if pool.all[token_at] == pool.all[tag_at]:
        raise BernieError(
            f"{name}: column {pool.all[tag_at]} would be both the tokens and their tags.\n"
            "Give --text-column and --label-column different columns. They count from 1."
        )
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


def _sample(head: list[str], options: ReadOptions) -> tuple[list[str] | None, list[list[str]]]:
    """The header, if there is one, and the fields of the other lines."""
    rows = [_fields(line) for line in head if _holds_fields(line)]
    if rows and not any(map(TAG.fullmatch, rows[0][1:])):
        first = list(map(fold, rows[0]))
        if first[-1] in KNOWN or named_columns(options).intersection(first):
            return rows[0], rows[1:]
    return None, rows


def _keys(header: list[str] | None, rows: list[list[str]]) -> list[str]:
    numbers = [str(number) for number in range(1, usual_width(rows) + 1)]
    return header if header and len(header) == len(numbers) else numbers


def _position(pool: ColumnPool, role: str, option: str | None, default: int) -> int:
    return default if option is None else pool.all.index(pool.find(role, option))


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


def _holds_fields(line: str) -> bool:
    return not _is_break(line) and not _is_comment(line)
