"""Give names to a grid of cells: find its header, below any title, or number its columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from bernie.data.readers.cells import NUMBER
from bernie.data.readers.names import KNOWN, fold
from bernie.data.readers.table import Row, Tally, peek
from bernie.errors import BernieError, note
from bernie.options import ReadOptions

GridRow = tuple[int, list[str]]
MAX_TITLE_ROWS = 10
_NOT_A_NUMBER = ("na", "nan", "null", "none", "inf", "infinity", "div0", "ref", "num")


def could_be_name(cell: str) -> bool:
    return len(cell) <= 30 and not NUMBER.fullmatch(cell) and not re.search("[,!。，！]", cell)


def find_header(rows: Sequence[list[str]], options: ReadOptions) -> int | None:
    """The index of the header among the first rows, or None when they are all data."""
    given = (options.text_column, options.pair_column, options.label_column, options.group_column)
    known = KNOWN | {fold(name) for name in given if name and not str(name).isdecimal()}
    filled = [(index, row) for index, row in enumerate(rows) if _count_filled(row)]
    best, most = None, 0
    for rank, (index, row) in enumerate(filled[:MAX_TITLE_ROWS]):
        below = [other for _, other in filled[rank + 1 :] if other != row]
        under_title = all(_count_filled(above) < _count_filled(row) for _, above in filled[:rank])
        # A word that comes again in its column is a class, such as "question", and no name.
        fresh = [c for i, c in enumerate(row) if all(r[i : i + 1] != [c] for r in below)]
        hits = sum(len(cell) < 100 and fold(cell) in known for cell in fresh)
        likely = (
            under_title
            and _count_filled(fresh) == _count_filled(row)
            and all(map(could_be_name, row))
        )
        score = 2 * hits if hits > 1 or likely else 0
        if likely and _heads_numbers(row, below):
            score += 1
        if score > most and (score > 1 or best is None):
            best, most = index, score
    return best


def usual_width(rows: Sequence[list[str]]) -> int:
    """The commonest number of cells in rows that have several."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=widths.__getitem__, default=1)


def name_rows(
    grid: Iterator[GridRow], prefix: str, options: ReadOptions, remedy: str = ""
) -> Iterator[Row]:
    """Yield the data rows of a grid. `prefix` and a row's number make its place."""
    head, grid = peek(grid)
    at = find_header([cells for _, cells in head], options)
    if at is None:
        header, names = None, [""] * usual_width([cells for _, cells in head])
        needed = len(names)
    else:
        if any(_count_filled(cells) for _, cells in head[:at]):
            note(f"{prefix}{head[at][0]} is the header. What is above it was skipped.")
        elif not any(fold(cell) in KNOWN for cell in head[at][1]):
            note(f"{prefix}{head[at][0]} is read as the header.")
        for _ in range(at + 1):
            _, header = next(grid)
        names = [cell.strip() for cell in head[at][1]]
        needed = max(i for i, name in enumerate(names, 1) if name)
    counts = Counter(names)
    keys = [
        f"{name} ({i})" if name and counts[name] > 1 else name or str(i)
        for i, name in enumerate(names, 1)
    ]
    width, tally = len(keys), Tally()
    for number, cells in grid:
        where = f"{prefix}{number}"
        # In a single column an empty row is an empty text, and has its place in the output.
        if width > 1:
            if not "".join(cells).strip():
                tally.add("Empty rows skipped", where)
                continue
            if cells == header:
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
