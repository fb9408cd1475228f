"""Read documents. Each is one string, with a line break between its paragraphs."""

import html
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any

from bernie.data.corpus.screening import Screening, Texts
from bernie.data.corpus.sources import Sources, as_paths, list_files, memory_rows, name_of
from bernie.data.readers.cells import is_blank
from bernie.data.readers.guess.column_choices import ColumnChoices
from bernie.data.readers.names import BODY
from bernie.data.readers.sources import Source
from bernie.data.readers.table import Line, Table, Tally
from bernie.data.sentences import split_sentences
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError
from bernie.options import ReadOptions

MAX_DOCUMENT_CHARS = 200_000

_SAMPLE_LINES = 1024  # the start of a plain file decides its layout
_MAX_BLOCK_LINES = 200  # more lines than this between blank ones are not one document
_FEW_LINES, _PIECE_CHARS = 20, 4000
_REFERENCE = re.compile(r"&(?:nbsp;?|#?\w{1,8};)", re.ASCII)
_SURROGATE = re.compile("[\ud800-\udfff]")
_WRAP = re.compile(r"\n(?<=[a-z,;]\n)(?=[a-z])")


def read_documents(
    sources: Sources, options: ReadOptions, tokenizer: Tokenizer | None = None
) -> Iterator[str]:
    """Stream the documents. What was skipped or chosen is reported at the end.

    With a `tokenizer`, a few are shown, and a file that it cannot read is refused.
    """
    tally = Tally()
    for where, text in _read(sources, options, Screening(tokenizer), tally):
        text = clean(text)
        if not text:
            tally.add("Skipped documents without text", where)
        elif len(text) <= MAX_DOCUMENT_CHARS:
            yield text
        else:
            tally.add(f"Documents cut into parts of {MAX_DOCUMENT_CHARS:,} characters", where)
            yield from _cut(text, MAX_DOCUMENT_CHARS)
    tally.report()


def clean(text: str) -> str:
    """Undo what scraping leaves: HTML character references, and halves of emoji in JSON."""
    text = _REFERENCE.sub(lambda match: html.unescape(match[0]), text)
    return _SURROGATE.sub("\ufffd", text).strip()


def _read(sources: Sources, options: ReadOptions, screen: Screening, tally: Tally) -> Texts:
    name, paths = name_of(sources), as_paths(sources)
    if paths is None:
        yield from screen(name, _texts(Table(name, memory_rows(sources)), options, tally))
    files = list_files(paths or (), tally)
    for file in files:
        yield from screen(str(file), _read_file(file, options, len(files) == 1, tally))
    screen.finish(name)


def _read_file(file: Path, options: ReadOptions, alone: bool, tally: Tally) -> Texts:
    source = Source(file, options, long_lines=True)
    separator = source.input_separator() if source.kind == "table" or options.text_column else ""
    if source.kind != "text" or separator:
        yield from _texts(Table(source.name, source.rows(separator)), options, tally)
    elif source.filled and source.filled[0].startswith("<doc "):
        yield from _articles(file, source.lines)
    else:
        texts = _plain(file, source.lines, alone, tally)
        for text in chain([next(texts, "")], texts):  # an empty file is counted
            # In lower-cased text a wrapped line cannot be told from a new sentence.
            yield str(file), text if text.islower() else _WRAP.sub(" ", text)


def _texts(table: Table, options: ReadOptions, tally: Tally) -> Texts:
    """Each row's text, with its pair as a second paragraph."""
    choices = ColumnChoices(options, prefer=BODY)
    _, rows = choices.follow(table)
    if not choices.main:
        tally.add("Skipped empty tables", table.name)
    elif (choices.main.text, choices.main.pair) != ("text", None):
        tally.add(f"Files read by their columns ({choices.main})", table.name)
    for where, cells, columns in rows:
        keys = filter(None, (columns.text or columns.tokens, columns.pair))
        yield where, "\n".join(_text(cells[key], where) for key in keys)


def _text(cell: Any, where: str) -> str:
    if not isinstance(cell, str) and not is_blank(cell):
        raise BernieError(
            f"{where}: expected text, found {type(cell).__name__}.\n"
            "Name the field that holds the text with --text-column."
        )
    return cell if isinstance(cell, str) else ""


def _articles(file: Path, lines: Iterator[Line]) -> Texts:
    """WikiExtractor's output, which is not well-formed XML."""
    opened = 0
    body: list[str] = []
    for number, line in lines:
        if line.startswith("<doc "):
            if opened:
                break
            opened, body = number, []
        elif opened and line.strip() == "</doc>":
            yield f"{file}, line {opened}", "\n".join(body)
            opened = 0
        elif line.strip():
            if not opened:
                raise BernieError(f"{file}, line {number}: text outside any <doc>. Remove it.")
            body.append(line)
    if opened:
        raise BernieError(f"{file}, line {opened}: this <doc> has no </doc>. Is the file cut off?")


def _plain(file: Path, numbered: Iterator[Line], alone: bool, tally: Tally) -> Iterator[str]:
    """Blank lines part documents. A file without them is parted so that some can be held out."""
    rest = dropwhile(lambda line: not line, (line.strip() for _, line in numbered))
    if not (head := list(islice(rest, _SAMPLE_LINES))):
        return
    sample = list(filter(None, head))
    blocks = len(list(_blocks(head)))
    lines = chain(head, rest)
    if len(sample) <= blocks * _MAX_BLOCK_LINES and (blocks > 1 or not alone):
        yield from _blocks(lines)
        return
    several = sum(len(split_sentences(line[:_PIECE_CHARS])) > 1 for line in sample)
    size = 1 if 2 * several >= len(sample) else math.isqrt(len(sample))
    choice = "each line is" if size == 1 else f"every {size} lines are"
    tally.add(f"Files not parted by blank lines, where {choice} taken as a document", str(file))
    for text in _blocks(lines, size):
        if len(sample) < _FEW_LINES and len(text) > _PIECE_CHARS:
            tally.add(f"Texts cut into documents of {_PIECE_CHARS:,} characters", str(file))
            yield from _cut(text, _PIECE_CHARS)
        else:
            yield text


def _blocks(lines: Iterable[str], max_lines: int = 10_000) -> Iterator[str]:
    block = []
    for line in chain(lines, [""]):
        if line:
            block.append(line)
        if block and (not line or len(block) == max_lines):
            yield "\n".join(block)
            block = []


def _cut(text: str, limit: int) -> Iterator[str]:
    """Pieces of at most `limit` characters that end with a sentence wherever one ends."""
    start = 0
    while start < len(text):
        piece = text[start : start + limit]
        if start + limit < len(text) and len(spans := split_sentences(piece)) > 1:
            piece = piece[: spans[-1][0]]
        start += len(piece)
        if piece := piece.strip():
            yield piece
