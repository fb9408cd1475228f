"""The CoNLL layout as `open_table` calls it."""

from bernie.data.readers.layouts.conll import looks_like_conll, read_conll

__all__ = ["looks_like_conll", "read_conll"]
