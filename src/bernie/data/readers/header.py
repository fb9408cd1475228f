"""Give names to a grid of cells: find its header, below any title, or number its columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from bernie.data.readers import names
from bernie.data.readers.cells import NUMBER
from bernie.data.readers.names import KNOWN, fold
from bernie.data.readers.table import Row, Tally, peek
from bernie.errors import BernieError, note
from bernie.options import ReadOptions, saved_columns

GridRow = tuple[int, list[str]]
MAX_TITLE_ROWS = 10
_NOT_A_NUMBER = ("na", "nan", "null", "none", "inf", "infinity", "div0", "ref", "num")
_NO_TEXTS = names.LABEL | names.VALUE | names.ID | names.GROUP


@dataclass(frozen=True)
class HeaderRule:
    """How a header is told from data. All names are folded."""

    named: set[str]  # by the column options
    known: frozenset[str] = KNOWN
    classes: frozenset[str] = frozenset()  # the model's labels, which are data
    first_row: bool = False  # in prediction no row is passed over, unless an option names a column


def could_be_name(cell: str) -> bool:
    return len(cell) <= 30 and not NUMBER.fullmatch(cell) and not re.search("[,!。，！]", cell)


def named_columns(options: ReadOptions) -> set[str]:
    """The names that the column options give, folded."""
    given = (value for option, value in vars(options).items() if option.endswith("_column"))
    return {fold(name) for name in given if name and not str(name).isdecimal()}


def known_columns(options: ReadOptions) -> frozenset[str]:
    """The usual names, and those that the model was trained with, folded."""
    saved = (name for role, name in saved_columns(options).items() if role != "layout")
    return KNOWN | {fold(name) for name in saved if not name.isdecimal()}


def find_header(rows: Sequence[list[str]], rule: HeaderRule) -> int | None:
    """The index of the header among the first rows, or None when they are all data."""
    best = _search(rows, rule, MAX_TITLE_ROWS)
    if rule.named or not rule.first_row:
        return best
    if best and _is_under_title(rows, best, rule):
        return best  # which is plainly no data, so `take_header` stops and asks
    first = next((index for index, row in enumerate(rows) if _count_filled(row)), None)
    return first if first is not None and _is_first_row_header(rows, first, rule) else None


def _is_first_row_header(rows: Sequence[list[str]], at: int, rule: HeaderRule) -> bool:
    row = rows[at]
    found = {fold(cell) for cell in row if could_be_name(cell)} & rule.known
    if len(row) == 1:
        # "Text 1" is no name if "Text 2" follows it.
        counts = found & names.FIRST and any(fold("".join(r)) in names.SECOND for r in rows[1:2])
        return at == 0 and bool(found - _NO_TEXTS) and not counts
    plain = all(map(could_be_name, row)) and (len(found - rule.classes) > 1 or "text" in row)
    return plain or _search(rows, rule, 1) is not None


def _is_under_title(rows: Sequence[list[str]], at: int, rule: HeaderRule) -> bool:
    known = {fold(cell) for cell in rows[at]} & rule.known - rule.classes
    above = max(map(_count_filled, rows[:at]))
    return bool(known & names.INPUT) and 0 < above < _count_filled(rows[at])


def _search(rows: Sequence[list[str]], rule: HeaderRule, depth: int) -> int | None:
    given, known = rule.named, rule.known - rule.classes
    filled = [(index, row) for index, row in enumerate(rows) if _count_filled(row)]
    best, most = None, 0
    for rank, (index, row) in enumerate(filled[:depth]):
        below = [other for _, other in filled[rank + 1 :] if other != row]
        above = max((_count_filled(other) for _, other in filled[:rank]), default=0)
        # A word that comes again in its column is a class, such as "question", and no name.
        fresh = [c for i, c in enumerate(row) if all(r[i : i + 1] != [c] for r in below)]
        chosen = [cell for cell in row if len(cell) < 100 and fold(cell) in given]
        hits = len({*chosen, *(cell for cell in fresh if len(cell) < 100 and fold(cell) in known)})
        all_names, under_title = all(map(could_be_name, row)), above < _count_filled(row)
        likely = all_names and under_title and _count_filled(fresh) == _count_filled(row)
        # Above a single column, a title is as wide as the header.
        plain = (
            all_names
            and (under_title or (above == 1 and rank < 3))
            and any(cell.strip().lower() in ("text", "label") for cell in fresh)
        )
        score = 2 * hits if hits > 1 or chosen or plain or likely else 0
        if likely and _heads_numbers(row, below):
            score += 1
        if score > most and (score > 1 or best is None):
            best, most = index, score
    return best


def usual_width(rows: Sequence[list[str]]) -> int:
    """The commonest number of cells in rows that have several."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=widths.__getitem__, default=1)


def take_header(
    grid: Iterator[GridRow], prefix: str, rule: HeaderRule
) -> tuple[list[str] | None, Iterator[GridRow]]:
    """The header if there is one, and the rows of data."""
    head, grid = peek(grid)
    at = find_header([cells for _, cells in head], rule)
    if at is None:
        return None, grid
    number, header = head[at]
    if any(_count_filled(cells) for _, cells in head[:at]):
        if rule.first_row and not rule.named:
            raise BernieError(
                f"{prefix}{number} looks like the header, but there is text above it.\n"
                "To skip what is above, give the name of the text's column with --text-column."
            )
        note(f"{prefix}{number} is the header. What is above it was skipped.")
    elif not any(fold(cell) in rule.known for cell in header):
        note(f"{prefix}{number} is read as the header.")
    return header, islice(grid, at + 1, None)


def name_rows(
    grid: Iterator[GridRow], prefix: str, rule: HeaderRule, remedy: str = ""
) -> Iterator[Row]:
    """Yield the data rows of a grid. `prefix` and a row's number make its place."""
    header, grid = take_header(grid, prefix, rule)
    if header is None:
        head, grid = peek(grid)
        titles = [""] * (needed := usual_width([cells for _, cells in head]))
        if first := next((number for number, cells in head if _count_filled(cells)), None):
            note(
                f"{prefix}{first} is read as data, since no header was found. "
                "If it is one, give the name of its text column with --text-column."
            )
    else:
        titles = [cell.strip() for cell in header]
        needed = max(i for i, name in enumerate(titles, 1) if name)
    counts = Counter(titles)
    keys = [
        f"{name} ({i})" if name and counts[name] > 1 else name or str(i)
        for i, name in enumerate(titles, 1)
    ]
    width, tally = len(keys), Tally()
    for number, cells in grid:
        where = f"{prefix}{number}"
        # In a single column an empty row is an empty text, and has its place in the output.
        if width > 1:
            if not "".join(cells).strip():
                tally.add("Empty rows skipped", where)
                continue
            if cells == header and not rule.first_row:
                tally.add("Repeated headers skipped", where)
                continue
        if len(cells) != width:
            if (width > 1 and len(cells) < needed) or _count_filled(cells[width:]):
                others = "the header has" if header else "other rows have"
                raise BernieError(
                    f"{where}: {len(cells)} cell{'s' * (len(cells) != 1)}, but {others} {width}.\n"
                    f"Add what is missing or remove the row. {remedy}"
                )
            cells = cells + [""] * (width - len(cells))
        yield where, dict(zip(keys, cells, strict=False))
    tally.report()


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _heads_numbers(row: list[str], below: list[list[str]]) -> bool:
    """Whether a word stands above a column of numbers."""
    for index, cell in enumerate(row):
        if len(row) > 1 and fold(cell)[:1].isalpha() and fold(cell) not in _NOT_A_NUMBER:
            column = [r[index] for r in below if index < len(r) and r[index].strip()]
            if len(column) > 1 and all(map(NUMBER.fullmatch, column)):
                return True
    return False
