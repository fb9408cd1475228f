"""Recall, MRR and nDCG of a search, as means over its queries."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

DEPTH = 10  # hits that count
_DISCOUNTS = 1 / np.log2(np.arange(DEPTH) + 2)
NAMES = ("recall_at_1", f"recall_at_{DEPTH}", "mrr", "ndcg")


def query_scores(hits: Sequence[str], answers: Collection[str]) -> dict[str, float]:
    places = np.flatnonzero([hit in answers for hit in hits[:DEPTH]])
    scores = (
        (places == 0).sum() / len(answers),
        len(places) / len(answers),
        1 / (places[0] + 1) if len(places) else 0,
        _DISCOUNTS[places].sum() / _DISCOUNTS[: len(answers)].sum(),
    )
    return dict(zip(NAMES, map(float, scores), strict=True))


def search_scores(queries: Iterable[tuple[Sequence[str], Collection[str]]]) -> dict[str, float]:
    """From each query's hits and answers."""
    each = [query_scores(hits, answers) for hits, answers in queries]
    means = {name: sum(own[name] for own in each) / max(1, len(each)) for name in NAMES}
    return {"queries": len(each)} | means
