"""Signs, in the finished records, that a file does not mean what it was read as."""

import unicodedata
from collections import Counter
from collections.abc import Collection

from bernie.data.readers.cells import NUMBER
from bernie.data.readers.header import could_be_name
from bernie.data.records import Record
from bernie.errors import BernieError, note

_MAX_LISTED, _MAX_FLAGGED = 20, 5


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


def refuse_token_rows(name: str, records: list[Record]) -> None:
    """A table with a token a row would pass for sentences of one word."""
    if len(records) > 4 and all(len(record.words or ()) == 1 for record in records):
        raise BernieError(
            f"{name}: every sentence has one token.\n"
            "Write a token, a tab and its tag on each line, and an empty line after each sentence."
        )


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
    return [record.label] if record.label else record.labels or []
