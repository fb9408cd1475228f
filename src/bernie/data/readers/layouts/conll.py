"""CoNLL columns: a token a line with its tag, and an empty line between sentences."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from bernie.data.readers.fields import Entities
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.header import named_columns, usual_width
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.names import KNOWN, SENTENCE_ID, TEXT, TOKEN, fold
from bernie.data.readers.table import Line, Row, clip, peek
from bernie.data.readers.tags import TagStyle, are_words, has_types, looks_like_tags
from bernie.data.tag_schemes import TAG
from bernie.errors import BernieError
from bernie.options import ReadOptions

_CONLLU_COLUMNS = 10
_TYPED = re.compile(r"[BIMESLU][-_][^\W\d]")
_SUFFIXES = (".conll", ".conllu", ".bio", ".bioes", ".bmes", ".iob")


class Conll(Layout):
    parses_file = True

    def recognise(self, reading: Reading) -> bool:
        head, options, tagging = reading.head, reading.options, reading.holds(Entities)
        if not reading.may_hold(Entities) or not (found := _columns(head, options)):
            return False
        tokens, tags = found
        suffix = reading.source.suffix if reading.source else ""
        typed = suffix != ".csv" and any(map(_TYPED.match, tags))
        if not (reading.labelled or options.label_column or suffix in _SUFFIXES or typed):
            return False  # "Vitamin B", "Type O" and "Boeing B-52" are texts to predict
        if _has_prefixed_tags(head, options, tagging=tagging and reading.labelled):
            return True
        if not (reading.labelled or tagging) or not are_words(tokens):
            return False
        return _has_bare_tags(reading, Counter(tags))

    def convert(self, reading: Reading) -> Iterator[Row]:
        reading.settle(Entities)
        options = reading.options
        reading.use_columns(text_column=None, label_column=None)
        if not reading.labelled:
            return (_row(s, reading.name) for s in _sentences(reading.lines, reading.name, options))
        sentences = list(_sentences(reading.lines, reading.name, options))
        counts = Counter(tag for sentence in sentences for _, _, tag in sentence)
        style = TagStyle.of(counts)
        if wrong := {tag for tag in counts if not style.accepts(tag)}:
            number, _, tag = next(line for s in sentences for line in s if line[2] in wrong)
            style.checked(tag, f"{reading.name}, line {number}")
        return (_row(sentence, reading.name) for sentence in sentences)


def _has_prefixed_tags(head: list[str], options: ReadOptions, *, tagging: bool) -> bool:
    """Whether the lines have tags with a prefix, such as B-PER or B."""
    if not (found := _columns(head, options)):
        return False
    tokens, tags = found
    counts = Counter(tags)
    # Tags without a type could be classes, unless they stand beside words, in sentences.
    in_sentences = any(map(_is_break, head[:-1])) and all(len(token) < 5 for token in tokens)
    untyped = are_words(tokens) and (tagging or "O" in tags or in_sentences)
    outside = TagStyle.of(counts).outside if has_types(counts) else "O"
    tagged = sum(tag == outside or bool(TAG.fullmatch(tag)) for tag in tags) >= 0.7 * len(tokens)
    return tagged and (has_types(counts) or untyped) and (tagging or len(tokens) > 1)


def _has_bare_tags(reading: Reading, tags: Counter[str]) -> bool:
    """Whether words with labels such as PER or NOUN are tokens, and not texts with a class."""
    groups = groupby((line for line in reading.head if not _is_comment(line)), _is_break)
    sentences = [[_fields(line) for line in lines] for is_break, lines in groups if not is_break]
    style = TagStyle.of(tags)
    if not style.bare or not style.fits(tags) or len(sentences[-1][0]) == _CONLLU_COLUMNS:
        return False
    if reading.holds(Entities) or (looks_like_tags(tags) and tags.total() > 2):
        return True
    # A list of words that is grouped by class has one label between its empty lines.
    mixed = sum(len({fields[-1] for fields in sentence}) > 1 for sentence in sentences)
    header, _ = _sample(reading.head, reading.options)
    if header and fold(header[0]) in TEXT:
        return False
    if mixed < 2 or 2 * mixed < len(sentences) or "+" in tags:
        return False
    full_stops = sum(not any(map(str.isalnum, sentence[-1][0])) for sentence in sentences)
    no_table = not any("\t" in line for line in reading.head)
    if no_table or style.outside in ("O", "-") or 2 * full_stops >= len(sentences):
        return True
    raise BernieError(
        f"{reading.name}: the lines could be the tokens of sentences, or short texts with a "
        "class.\nGive --task tag, or --task classify."
    )


def _columns(head: list[str], options: ReadOptions) -> tuple[list[str], list[str]] | None:
    """The first field and the tag of the first lines, if they have like numbers of fields."""
    header, rows = _sample(head, options)
    if not rows or any("\x02" in line for line in head) or _is_table(head, header, rows):
        return None
    try:
        column = _position(
            ColumnPool("", _keys(header, rows), []), "label", options.label_column, -1
        )
    except BernieError:
        column = -1  # whichever reader takes the file reports the option
    tags = [row[column] for row in rows if len(row) > max(column, 1)]
    even = sum(len(row) == len(rows[0]) for row in rows) >= 0.7 * len(rows)
    return ([row[0] for row in rows], tags) if even and len(tags) >= 0.7 * len(rows) else None


def _is_table(head: list[str], header: list[str] | None, rows: list[list[str]]) -> bool:
    """Whether commas separate the fields, or a column numbers the sentences."""
    if all(len(row[0]) > 1 and row[0][-1] in ",;" for row in rows[1:]) and len(rows) > 2:
        return True
    if not any("\t" in line for line in head) and any(map(_is_break, head[:-1])):
        return False
    if header and len(header) > 2 and SENTENCE_ID.intersection(map(fold, header)):
        return True
    numbers = [row[0] for row in rows if len(row) > 2 and row[0].isdecimal()]
    return len(numbers) == len(rows) and 2 * len(list(groupby(numbers))) <= len(rows)


def _row(sentence: list[tuple[int, str, str]], name: str) -> Row:
    numbers, tokens, tags = zip(*sentence, strict=True)
    return f"{name}, line {numbers[0]}", {"tokens": list(tokens), "tags": list(tags)}


def _sentences(
    lines: Iterator[Line], name: str, options: ReadOptions
) -> Iterator[list[tuple[int, str, str]]]:
    """The line number, token and tag of each line, a sentence at a time."""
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
        if rows:
            yield [(number, fields[token_at], fields[tag_at]) for number, fields in rows]


def _sample(head: list[str], options: ReadOptions) -> tuple[list[str] | None, list[list[str]]]:
    """The header, if there is one, and the fields of the other lines."""
    rows = [_fields(line) for line in head if _holds_fields(line)]
    if rows and not any(map(TAG.fullmatch, rows[0][1:])):
        first = list(map(fold, rows[0]))
        # A bare tag may be a usual name too, as in "Dr TITLE".
        is_named = first[0] in KNOWN | TOKEN or has_types(Counter(row[-1] for row in rows))
        is_named |= sum(bool(TAG.fullmatch(row[-1])) for row in rows) == len(rows) - 1
        if (is_named and first[-1] in KNOWN | {"pos"}) or named_columns(options) & set(first):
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
    """The token # has a tag beside it, which may be bare."""
    if not line.startswith("# "):
        return False
    *_, last = fields = _fields(line)
    return not (TAG.fullmatch(last) or (len(fields) == 2 and (last in "-#" or last.isupper())))


def _holds_fields(line: str) -> bool:
    return not _is_break(line) and not _is_comment(line)
