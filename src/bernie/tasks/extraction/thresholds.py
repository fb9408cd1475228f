"""Chooses on the dev set how likely a span or a link has to be."""

from collections.abc import Callable

import numpy as np

from bernie.tasks.extraction.candidates import Thresholds

CHOICES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
LOWEST = Thresholds(CHOICES[0], CHOICES[0])


def best_thresholds(
    quality: Callable[[Thresholds], float], usual: Thresholds, has_links: bool
) -> Thresholds:
    """First for spans, then for links."""
    span = _best([quality(usual._replace(span=choice)) for choice in CHOICES], usual.span)
    if not has_links:
        return usual._replace(span=span)
    return Thresholds(span, _best([quality(Thresholds(span, c)) for c in CHOICES], usual.link))


def _best(scores: list[float], usual: float) -> float:
    """A choice is judged with its neighbours, since on a small dev set one may win by luck."""
    smooth = np.convolve(np.pad(scores, 1, "edge"), [1, 2, 1], "valid").round(9)
    return max(zip(smooth, CHOICES, strict=True), key=lambda own: (own[0], -abs(own[1] - usual)))[1]
