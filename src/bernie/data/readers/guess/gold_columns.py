"""Columns of gold that are known by their cells as well as by their names."""

from collections.abc import Collection

from bernie.data.readers import names
from bernie.data.readers.flag_columns import is_flags
from bernie.data.readers.guess.column_pool import ColumnPool


def take_spans(free: ColumnPool) -> str | None:
    """The column of entities. CoNLL sets have "pos_tags" beside "ner_tags"."""
    found = [key for key in free.named(names.SPANS) if key in free.holding("entities", "list")]
    return free.take("label", found)


def take_flags(free: ColumnPool, fewest: int, labels: Collection[str] = ()) -> list[str]:
    """The columns of 0 and 1, and those named for one of the model's `labels` whatever they hold.

    There are none if another column is named as the label.
    """
    usual = free.named(names.LABEL | names.VALUE)
    named = (key for key in free.keys if not str(key).isdecimal())
    flags = [k for k in named if k in labels or is_flags(free.cells(k), may_be_classes=k in usual)]
    # One of the flags may happen to be called "quality".
    if set(usual) - set(flags) or free.named(["label"]) or len(flags) < fewest:
        return []
    free.keys = [key for key in free.keys if key not in flags]
    return flags
