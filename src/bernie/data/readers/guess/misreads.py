"""Signs, in the finished records, that a file does not mean what it was read as."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable
from typing import Any

from bernie.data.readers import names
from bernie.data.readers.cells import NUMBER
from bernie.data.readers.guess.profile import kind_of
from bernie.data.readers.header import could_be_name
from bernie.data.readers.table import SAMPLE_ROWS, Cells, Row
from bernie.data.records import Record
from bernie.errors import BernieError, note

_MAX_LISTED, _MAX_FLAGGED = 20, 5
_BOOKKEEPING = re.compile(  # the end of a folded name: who labelled the row, and when
    r"(annotator|annotatorname|rater|worker|labell?er|coder|judge|reviewer|user|username|by|hash"
    r"|time|timestamp|date|createdat|updatedat|标注员|标注人|标注者|时间|日期)\d*$"
)


def refuse_unknown_header(records: list[Record]) -> None:
    """A header of unusual names would pass for a row with a class of its own."""
    first, counts = records[0], Counter(record.label for record in records)
    alone = [label for label, count in counts.items() if count == 1]
    label = first.label or ""
    if len(records) > 4 and alone == [label] and could_be_name(first.text) and could_be_name(label):
        raise BernieError(
            f"{first.where} may be a header: no other row has the label {label!r}.\n"
            f"If it is, give --text-column {first.text!r} --label-column {label!r}. "
            'If it is data, put a header such as "text" and "label" above it.'
        )


def dash_is_missing(cells: list[tuple[str, Any]], known: Collection[str]) -> bool:
    """Whether "-" marks rows without a label, as in SNLI. If many have it, it may be a class."""
    counts = Counter(cell for _, cell in cells if isinstance(cell, str))
    if "-" not in counts or "+" in counts or "-" in known:
        return False
    if known or "entailment" in counts or 10 * counts["-"] <= max(len(cells), 10):
        return True
    where = next(where for where, cell in cells if isinstance(cell, str) and cell == "-")
    raise BernieError(
        f"{where}: {counts['-']:,} of {len(cells):,} rows have the label '-', which could be a "
        "class or no label.\nIf it is a class, rename it, as to none. If not, empty the cells."
    )


def refuse_token_rows(name: str, records: list[Record]) -> None:
    """A table with a token a row would pass for sentences of one word."""
    if len(records) > 4 and all(len(record.words or ()) == 1 for record in records):
        raise BernieError(
            f"{name}: every sentence has one token.\n"
            "Write a token, a tab and its tag on each line, and an empty line after each sentence."
        )


def refuse_unread_input(
    name: str, records: list[Record], rows: list[Row], unread: list[str]
) -> None:
    """Rows with one input and different labels show that the label judges another field too."""
    unread = [key for key in unread if not _is_bookkeeping(key)]
    if not unread or len({record.text for record in records}) == len(records):
        return
    by_input: defaultdict[Hashable, list[Record]] = defaultdict(list)
    for record in records:
        by_input[record.text, record.pair].append(record)
    clashes = [same for same in by_input.values() if same[1:] and len(set(map(_gold, same))) > 1]
    if 5 * sum(map(len, clashes)) <= len(records):
        return
    cells = dict(rows)
    for key in unread:
        told = [same for same in clashes if _decides(key, same, cells)]
        if 5 * sum(map(len, told)) > len(records) and _could_be_input(key, records, cells):
            first = told[0][0]
            other = next(record for record in told[0] if _gold(record) != _gold(first))
            raise BernieError(
                f"{name}: {sum(map(len, told)):,} of {len(records):,} rows share their input with "
                f"a row of another label, and the field {key!r}, which is not read, tells them "
                f"apart (first: {first.where} and {other.where.removeprefix(f'{name}, ')}).\n"
                f"If the label depends on it, give --pair-column {key} or add it to the text. "
                "If not, remove the field."
            )


def _is_bookkeeping(key: str) -> bool:
    folded = names.fold(key)
    is_id = folded in names.ID | names.GROUP or names.is_id_of_something(key)
    return is_id or bool(_BOOKKEEPING.search(folded))


def _gold(record: Record) -> Hashable:
    labels = frozenset(record.labels or record.spans or ())
    return record.label, record.value, labels, repr(record.gold), record.relations, record.events


def _decides(key: str, records: list[Record], cells: dict[str, Cells]) -> bool:
    """Whether rows that agree in the field agree in their label."""
    seen = {(str(cells[record.where].get(key)), _gold(record)) for record in records}
    return len(seen) == len({value for value, _ in seen})


def _could_be_input(key: str, records: list[Record], cells: dict[str, Cells]) -> bool:
    """Not an id or a time of an unusual name, nor the label again in other words."""
    column = [cells[record.where].get(key) for record in records]
    is_label = len(set(map(str, column))) == len(set(map(_gold, records)))
    if is_label and _decides(key, records, cells):
        return False
    return kind_of(column[:SAMPLE_ROWS]) not in ("id", "date")


def note_classes(name: str, records: list[Record], known: Collection[str]) -> None:
    """A footer or a slip would pass for a class, most often one of a single row."""
    counts = Counter(label for record in records for label in _labels(record))
    listed = [f"{label!r:.40} ({count:,})" for label, count in counts.most_common(_MAX_LISTED)]
    more = f" and {len(counts) - len(listed):,} more" * (len(counts) > len(listed))
    note(f"{name}: {len(counts):,} labels: {', '.join(listed)}{more}.")
    alone = [(r.where, x) for r in records for x in _labels(r) if counts[x] == 1 and x not in known]
    for where, label in alone[-_MAX_FLAGGED:]:
        note(f"{where}: no other row has the label {label!r:.40}. Remove it if it is no class.")
    if len(alone) > _MAX_FLAGGED:
        note(f"{name}: {len(alone) - _MAX_FLAGGED:,} more labels have one row each.")


def note_look_alikes(records: list[Record]) -> None:
    """Labels are never retyped, so "Pos" beside "pos", or 1.0 beside 1, is a class of its own."""
    places: dict[str, str] = {}
    for record in records:
        for label in _labels(record):
            places.setdefault(label, record.where)
    seen: dict[str | float, str] = {}
    for label, where in places.items():
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".。")
        other = seen.setdefault(float(plain) if NUMBER.fullmatch(plain) else plain, label)
        if other != label:
            note(f"{where}: the labels {label!r} and {other!r} look alike but are two classes.")


def _labels(record: Record) -> list[str]:
    if record.label:
        return [record.label]
    return record.labels or [span.type for span in record.spans or ()]
