"""BM25, as Lucene defines it. Chinese counts as its characters and their pairs."""

import re
import unicodedata
from collections import defaultdict
from itertools import count

import numpy as np
import scipy.sparse

from bernie.data.batch import Floats
from bernie.tasks.retrieval.top_k import SCORES_AT_ONCE, TopK

K1, B = 1.2, 0.75
_HAN = "\u3400-\u9fff"
_TERMS = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+"), re.compile(rf"(?=([{_HAN}]{{2}}))")


def terms(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    return [term for pattern in _TERMS for term in pattern.findall(text)]


class Bm25:
    """Scores these queries against these documents."""

    def __init__(self, queries: list[str], documents: list[str]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        rows = [[numbers[term] for term in terms(text)] for text in queries + documents]
        lengths = np.array([len(row) for row in rows])
        owners = np.arange(len(rows)).repeat(lengths)
        columns = np.fromiter((term for row in rows for term in row), np.int64)
        shape = len(rows), len(numbers)
        counts = scipy.sparse.csr_array(
            (np.ones(len(owners), np.float32), (owners, columns)), shape
        )
        self.queries, found = counts[: len(queries)], counts[len(queries) :].tocoo()
        lengths = lengths[len(queries) :]
        holding = np.bincount(found.col, minlength=len(numbers))
        rarity = np.log1p((len(documents) - holding + 0.5) / (holding + 0.5))
        damping = K1 * (1 - B + B * lengths[found.row] / lengths.mean())
        found.data = (rarity[found.col] * found.data / (found.data + damping)).astype(np.float32)
        self.documents = found.tocsr()

    def top(self, k: int) -> list[list[int]]:
        """For each query, the best documents that share a term with it."""
        best = TopK(self.queries.shape[0], k)
        step = max(1, SCORES_AT_ONCE // self.queries.shape[0])
        for first in range(0, self.documents.shape[0], step):
            best.add((self.queries @ self.documents[first : first + step].T).toarray())
        return [i[scores > 0].tolist() for i, scores in zip(best.indices, best.scores, strict=True)]

    def paired(self) -> Floats:
        """Each query's score for the document in the same place."""
        return self.queries.multiply(self.documents).sum(1)
