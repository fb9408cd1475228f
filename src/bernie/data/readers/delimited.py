"""Split lines into cells: CSV by its standard, TSV so that a stray quote swallows nothing."""

import csv
import re
from collections import deque
from collections.abc import Iterator

from bernie.data.readers.cells import NUMBER, too_long
from bernie.data.readers.header import GridRow, HeaderRule, find_header, usual_width
from bernie.data.readers.table import MAX_LINE_CHARS, Line, Tally, clip, peek
from bernie.errors import BernieError

SEPARATORS = {"\t": "a tab", ",": "a comma", ";": "a semicolon", "|": "a bar"}
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_TAB_CELL = re.compile(rf"(?:^|\t)({_QUOTED.pattern}(?=\t|\Z)|[^\t\r\n]*)")
_OPEN_CELL = re.compile(r'(?:^|\t)"(?:[^"]|"")*+\Z')
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))


def find_separator(head: list[str], rule: HeaderRule, *, needs_header: bool) -> str | None:
    """The separator that shows a header, else the one that splits the lines most evenly."""
    if head and head[0][:4].lower() == "sep=" and head[0][4:] in SEPARATORS:
        return head[0][4:]  # Excel's own hint
    best, most = None, 0.5
    for separator in SEPARATORS:
        rows = _split_roughly(head, separator)
        at, width = find_header(rows, rule), usual_width(rows)
        share = sum(len(row) == width for row in rows) / max(len(rows), 1)
        if at is not None and len(rows[at]) > 1:
            score = 2 + share
        elif at is not None:
            continue  # a header of one column: what follows is not to be split
        elif width > 1 and not needs_header:
            # Tabs are rare in running text, and so is a number alone between separators.
            has_number = any(len(row) > 1 and any(map(NUMBER.fullmatch, row)) for row in rows)
            score = share + (share > 0.5) * (0.5 * (separator == "\t") + 0.01 * has_number)
        else:
            continue
        if score > most:
            best, most = separator, score
    return best


def split_lines(
    lines: Iterator[Line], name: str, separator: str, rule: HeaderRule
) -> Iterator[GridRow]:
    """Lines that come with their endings keep them inside a quoted cell."""
    head, lines = peek(lines)
    if head and clip(head[:1])[0].lower() == f"sep={separator}":
        next(lines)
        head = head[1:]
    rows = _split_roughly(clip(head), separator)
    at = find_header(rows, rule)
    if separator == "\t":
        return _split_tabs(lines, usual_width(rows) if at is None else len(rows[at]))
    padded = at is not None and len(rows[at]) > 1 and all(c[:1] == " " for c in rows[at][1:])
    return _split_csv(lines, name, separator, padded)


def _split_roughly(head: list[str], separator: str) -> list[list[str]]:
    lines = [line for line in head if line.strip()]
    if separator == "\t":
        return [[_unquote(cell) for cell in line.split("\t")] for line in lines]
    return list(csv.reader(lines, delimiter=separator))


def _split_csv(lines: Iterator[Line], name: str, separator: str, padded: bool) -> Iterator[GridRow]:
    first, lines = peek(lines, 1)
    start = number = first[0][0] if first else 1
    texts = (_ended(line) for _, line in lines)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=padded, strict=True)
    tally = Tally()
    try:
        for cells in reader:
            following = start + reader.line_num
            if following > number + 1:  # also what two stray quotes look like
                tally.add("Rows with line breaks inside quotes", f"{name}, line {number}")
            yield number, cells
            number = following
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"{name}, line {number}") from None
        raise BernieError(
            f"{name}, line {number}: a quoted cell is not closed properly ({error}).\n"
            'Put the whole cell in double quotes, and write each quote inside it as "".'
        ) from None
    tally.report()


def _split_tabs(lines: Iterator[Line], width: int) -> Iterator[GridRow]:
    ahead: deque[Line] = deque()
    while item := ahead.popleft() if ahead else next(lines, None):
        number, line = item[0], item[1].rstrip("\r\n")
        cells = line.split("\t")
        if '"' in line:
            if _OPEN_CELL.search(line) and (joined := _join_lines(item[1], ahead, lines, width)):
                cells = joined
            elif len(cells) > width:
                cells = _TAB_CELL.findall(line)
            cells = [_unquote(cell) for cell in cells]
        yield number, cells


def _join_lines(
    line: str, ahead: deque[Line], lines: Iterator[Line], width: int
) -> list[str] | None:
    """The row that `line` begins, if its open quote is a cell with line breaks and not a stray."""
    parts, whole_rows, size = [line], int(line.count("\t") + 1 >= width), len(line)
    while size <= MAX_LINE_CHARS:
        if len(ahead) < len(parts):
            if (item := next(lines, None)) is None:
                break
            ahead.append(item)
        part = ahead[len(parts) - 1][1]
        parts.append(part)
        size += len(part) + 1
        whole_rows += part.count("\t") + 1 >= width
        if whole_rows > 1:
            break
        if '"' in part.replace('""', ""):
            cells = _TAB_CELL.findall(text := "".join(map(_ended, parts)).rstrip("\r\n"))
            if len(cells) == width and "\t".join(cells) == text:
                for _ in parts[1:]:
                    ahead.popleft()
                return cells
            if not _OPEN_CELL.search(text):
                break
    return None


def _ended(line: str) -> str:
    return line if line.endswith(("\r", "\n")) else line + "\n"


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell
