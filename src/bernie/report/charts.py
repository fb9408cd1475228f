"""Learning curves, as coordinates for inline SVG."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

# The plotting area within the chart's 340 x 190 box.
LEFT, RIGHT, TOP, BOTTOM = 46, 326, 10, 165
MOST_POINTS = 200
_NOT_SCORES = ("stage", "questions")

Curve = list[tuple[float, float]]  # steps and values


@dataclass
class Chart:
    title: str
    points: list[tuple[float, float, str]]  # x, y and a tooltip
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    stages: list[float]  # x where one stage gives way to the next
    guess: tuple[float, str] | None  # the y and the label of a trivial guess's score


def charts(metrics: list[dict[str, Any]], guesses: dict[str, float]) -> list[Chart]:
    """`guesses` holds a trivial guess's value for some of the held-out scores."""
    held = [(line["step"], line["held_out"]) for line in metrics if "held_out" in line]
    steps = metrics[-1]["step"]
    stages = [step for (step, a), (_, b) in pairwise(held) if a.get("stage") != b.get("stage")]
    losses = np.array([(line["step"], line["loss"]) for line in metrics if "loss" in line])
    parts = np.array_split(losses, min(len(losses), MOST_POINTS))
    series: dict[str, Curve] = {}
    for step, scores in held:
        for name, value in scores.items():
            if name not in _NOT_SCORES and math.isfinite(value):
                series.setdefault(name, []).append((step, value))
    training = [(part[-1, 0], part[:, 1].mean()) for part in parts]
    curves: dict[str, tuple[Curve, float | None]] = {"training loss": (training, None)}
    drawn = {name: (values, guesses.get(name)) for name, values in series.items()}
    for curve in drawn.values():  # equal scores, as f1 and macro_f1 often are, share a chart
        names = (name for name, other in drawn.items() if other == curve)
        curves[f"held-out {' = '.join(names)}"] = curve
    return [
        _chart(title, values, guess, steps, stages)
        for title, (values, guess) in curves.items()
        if len(values) > 1 or guess is not None
    ]


def _chart(title: str, values: Curve, guess: float | None, steps: int, stages: list[int]) -> Chart:
    shown = [value for _, value in values] + ([] if guess is None else [guess])
    ticks = _round_ticks(min(shown), max(shown))

    def x(step: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * float(step) / steps, 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * float(value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    return Chart(
        title,
        [(x(step), y(value), f"step {step:,.0f}: {value:.4g}") for step, value in values],
        [(x(step), f"{step:,}") for step in sorted({0, steps // 2, steps})],
        [(y(tick), f"{tick:.4g}") for tick in ticks],
        [x(step) for step in stages],
        None if guess is None else (y(guess), f"{guess:.3g}"),
    )


def _round_ticks(low: float, high: float) -> list[float]:
    span = max(high - low, abs(high) * 0.02, 1e-3)
    power = 10 ** math.floor(math.log10(span / 4))
    gap = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span / 4)
    last = math.ceil(high / gap)
    return [i * gap for i in range(min(math.floor(low / gap), last - 1), last + 1)]
