"""A comparison of models in words, as a table of text, and as a page with a plot."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from bernie.report.charts import _round_ticks
from bernie.report.pages import render

Comparison = dict[str, Any]  # what `bernie.compare` returns
_MARGIN = 7  # percent of a plot's width on each side, for the outer ticks' labels
_VERDICTS = {
    "better": "{model} is better than {first}, by {size}.",
    "worse": "{model} is worse than {first}, by {size}.",
    "within noise": "The difference between {model} and {first} is within noise.",
    "needs more seeds": "{model} scored {size} {side} than {first}, which may be the seed's luck.",
}


def conclusions(comparison: Comparison) -> list[str]:
    """One sentence for each model but the first."""
    first, *others = comparison["models"]
    return [
        _VERDICTS[entry["verdict"]].format(
            model=entry["model"],
            first=first["model"],
            size=f"{abs(entry['difference']):.4f}",
            side="higher" if entry["difference"] > 0 else "lower",
        )
        for entry in others
    ]


def coverage(comparison: Comparison) -> str:
    seeds, examples = len(comparison["seeds"]), comparison["examples"]["test"]
    if seeds == 1:
        return (
            f"With one seed, the intervals cover only the choice of the {examples:,} scored "
            "examples. Add --resume --seeds 3 to cover fine-tuning's randomness too."
        )
    return f"The intervals cover both the {seeds} seeds and the {examples:,} scored examples."


def table(comparison: Comparison) -> list[list[str]]:
    """Its first row is the header."""
    rows = [["model", comparison["metric"], "difference", "95% interval", "seconds", "by seed"]]
    for entry in comparison["models"]:
        compared = entry["verdict"] != "baseline"
        rows.append(
            [
                entry["model"],
                f"{entry['mean']:.4f}",
                f"{entry['difference']:+.4f}" if compared else "",
                "{:+.4f} to {:+.4f}".format(*entry["interval"]) if compared else "",
                f"{entry['seconds']:,.1f}",
                " ".join(f"{score:.4f}" for score in entry["scores"]),
            ]
        )
    return rows


def comparison_text(comparison: Comparison) -> str:
    rows = table(comparison)
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
    warnings = [f"Warning: {warning}" for warning in comparison["warnings"]]
    return "\n".join([*lines, "", *conclusions(comparison), coverage(comparison), *warnings])


def _width(text: str) -> int:
    """In a terminal, where a Chinese character takes two columns."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


@dataclass
class Axis:
    """Places are percentages of the plot's width, so that its text keeps its size on a phone."""

    ticks: list[float]

    def place(self, value: float) -> str:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{_MARGIN + (100 - 2 * _MARGIN) * share:.2f}%"


def comparison_page(name: str, comparison: Comparison, settings: dict[str, Any]) -> bytes:
    models = comparison["models"]
    scores = [score for entry in models for score in entry["scores"]]
    ends = [end for entry in models for end in entry["interval"]]  # the first model's are 0
    return render(
        "comparison",
        name=name,
        comparison=comparison,
        settings={k: v for k, v in settings.items() if v and not k.endswith(" data")},
        conclusions=conclusions(comparison),
        coverage=coverage(comparison),
        table=table(comparison),
        score_axis=Axis(_round_ticks(min(scores), max(scores))),
        difference_axis=Axis(_round_ticks(min(ends), max(ends))),
    )
