"""A file of graded query and title pairs, tokenized."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from bernie.data.batch import Ints
from bernie.data.records import LabelledSet, Record
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note

_HELD_OUT = 20  # one query in so many


@dataclass(frozen=True)
class SearchLog:
    ids: Ints  # each distinct text once, end to end
    queries: Ints  # [rows, 2] spans of `ids`, like `titles`
    titles: Ints
    ranks: Ints  # 0 for the file's best grade
    grades: int
    held_out: np.ndarray  # by query, so that no query is on both sides

    @classmethod
    def encode(cls, data: LabelledSet, tokenizer: Tokenizer) -> "SearchLog":
        grades = np.array([_grade(record) for record in data.records])
        pairs = [(record.text, record.pair or "") for record in data.records]
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        ids = [tokens.ids for tokens in tokenizer.encode(texts)]
        edges = np.cumsum([0, *map(len, ids)])
        numbers = {text: number for number, text in enumerate(texts)}
        rows = np.array([[numbers[text] for text in pair] for pair in pairs])
        spans = np.stack([edges[rows], edges[rows + 1]], axis=2)
        held_out = np.array([zlib.crc32(query.encode()) % _HELD_OUT == 0 for query, _ in pairs])
        best = int(grades.max())
        log = cls(np.concatenate(ids), spans[:, 0], spans[:, 1], best - grades, 0, held_out)
        whole = (spans[..., 1] - spans[..., 0]).min(axis=1) > 0
        if not whole.all():
            note(f"{data.name}: {(~whole).sum():,} rows without a query or a title are left out.")
        return replace(log.rows(whole), grades=best - int(grades.min()) + 1)

    def rows(self, kept: np.ndarray) -> "SearchLog":
        columns = ("queries", "titles", "ranks", "held_out")
        return replace(self, **{name: getattr(self, name)[kept] for name in columns})


def _grade(record: Record) -> int:
    if record.label not in ("0", "1", "2"):
        raise BernieError(
            f"{record.where}: the grade is {record.label!r}.\n"
            "A search log has grades 0, 1 and 2 (best), or 0 and 1 (clicked)."
        )
    return int(record.label)
