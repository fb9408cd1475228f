"""Read lists of terms: lexicons, phrases, and words for a vocabulary."""

import os
import re
from collections.abc import Iterable, Iterator

from bernie.data.corpus.sources import list_files
from bernie.data.readers.cells import as_text
from bernie.data.readers.guess.profile import kind_of
from bernie.data.readers.header import HeaderRule, take_header
from bernie.data.readers.names import ID, TERM, fold
from bernie.data.readers.sources import Source
from bernie.data.readers.table import Cells, Tally, peek
from bernie.data.sentences import HAN
from bernie.data.text import StrPath, encoding_entries
from bernie.errors import BernieError, note
from bernie.options import Encoding, ReadOptions

_PART_OF_SPEECH = r"\s+(?:[a-z]|[adnruv][a-z]|nrt|nrfg|eng)"
# A line of jieba's dictionaries. After Latin letters a lone number belongs to the term: Apollo 11.
_JIEBA = re.compile(
    rf"(\S+)\s+\d+{_PART_OF_SPEECH}"
    rf"|(\S*[{HAN}]\S*?)(?:[\s,，]+\d+(?:\s+[a-z]+)?|{_PART_OF_SPEECH})"
)
_GAP = re.compile(r"[\s,，]")


def read_terms(paths: StrPath | Iterable[StrPath], encoding: Encoding = "utf-8") -> list[str]:
    """The terms of these files and folders, as listed.

    Lists seldom come from where the corpus does, so only a FILE=NAME in `encoding` covers them.
    """
    options = ReadOptions(encoding=tuple(e for e in encoding_entries(encoding) if "=" in e))
    terms: list[str] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        name, tally = os.fspath(path), Tally()
        sources = (Source(file, options) for file in list_files([path], tally))
        found = [_bare(cell) for source in sources for cell in _cells(source, tally)]
        if not found:
            raise BernieError(f"{name} holds no terms. List one on each line.")
        note(f"{name}: {len(found):,} terms (first: {', '.join(f'{t!r:.40}' for t in found[:3])}).")
        tally.report()
        terms += found
    return terms


def _bare(cell: str) -> str:
    found = _GAP.search(cell) and len(cell) < 200 and _JIEBA.fullmatch(cell)
    return found[1] or found[2] if found else cell.replace("\n", " ")


def _cells(source: Source, tally: Tally) -> Iterator[str]:
    if source.has_records:
        for where, record in source.rows(""):
            if term := as_text(record[_field(record, where)], where).strip():
                yield term
            else:
                tally.add("Rows skipped for want of a term", where)
        return
    header, (head, grid) = None, peek(source.grid(source.list_separator()))
    if source.kind != "text" or all(len(cells) > 1 for _, cells in head[:1]):
        header, grid = take_header(grid, source.prefix, HeaderRule(set(), TERM | ID))
        head, grid = peek(grid)
    at = _column(header or [], [cells for _, cells in head])
    for number, cells in grid:
        if source.kind == "text" and not at and cells and not cells[0]:
            cells = [cell for cell in cells if cell]  # an indented line
        if at < len(cells) and (term := cells[at].strip()):
            yield term
        elif "".join(cells).strip():
            tally.add("Rows skipped for want of a term", f"{source.prefix}{number}")


def _field(record: Cells, where: str) -> str:
    for key in record:
        if fold(key) in TERM or key == "1":
            return key
    raise BernieError(
        f"{where}: no field for the term among {', '.join(map(str, record))!s:.100}.\n"
        'Give a list of strings, or records with the field "term".'
    )


def _column(header: list[str], rows: list[list[str]]) -> int:
    """The column with a usual name, else the first, unless that only numbers the rows."""
    named = [i for i, name in enumerate(header) if fold(name) in TERM]
    width = max(map(len, rows), default=1)
    kinds = [kind_of([row[i] for row in rows if i < len(row)]) for i in range(width)]
    numbered = "text" in kinds and kinds[0] in ("id", "number", "empty")
    return named[0] if named else kinds.index("text") if numbered else 0
