"""Signs, in the finished records, that a file does not mean what it was read as."""

import unicodedata
from collections import Counter

from bernie.data.readers.cells import NUMBER
from bernie.data.readers.header import could_be_name
from bernie.data.records import Record
from bernie.errors import BernieError, note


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


def note_look_alikes(records: list[Record]) -> None:
    """Labels are never retyped, so "Pos" beside "pos", or 1.0 beside 1, is a class of its own."""
    places: dict[str, str] = {}
    for record in records:
        for label in [record.label] if record.label else record.labels or ():
            places.setdefault(label, record.where)
    seen: dict[str | float, str] = {}
    for label, where in places.items():
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".。")
        other = seen.setdefault(float(plain) if NUMBER.fullmatch(plain) else plain, label)
        if other != label:
            note(f"{where}: the labels {label!r} and {other!r} look alike but are two classes.")
