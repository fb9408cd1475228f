"""report.html: one file with no scripts and no outside assets.

People upload model folders, so it cites rows by file and line, and quotes none of their text.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bernie.report.charts import charts
from bernie.report.checks import Check
from bernie.report.pages import render
from bernie.report.settings import readable
from bernie.report.tables import confusion_table
from bernie.report.verdicts import Verdicts
from bernie.tasks.review import Review

SHOWN_MISTAKES = 30


@dataclass
class Findings:
    """How the kept model does on the dev set."""

    scores: dict[str, float]
    review: Review
    checks: list[Check]
    errors_command: str
    baselines: dict[str, dict[str, float]] = field(default_factory=dict)  # scores, by method


def write_report(
    folder: Path,
    metrics: list[dict[str, Any]],
    settings: dict[str, Any],
    found: Findings | Verdicts | None,
) -> None:
    findings = found if isinstance(found, Findings) else None
    verdicts = found if isinstance(found, Verdicts) else None
    mistakes = findings.review.surest_first() if findings else []
    held_out = {line["step"]: line["held_out"] for line in metrics if "held_out" in line}
    last, others = held_out[max(held_out)], {}
    if findings:
        others = ({"Before training": held_out[0]} if 0 in held_out else {}) | findings.baselines
    page = render(
        "report",
        name=folder.resolve().name,
        settings=readable(settings),
        scores=findings.scores if findings else last,
        others=others,
        charts=charts(metrics, verdicts.guesses() if verdicts else {}),
        verdicts=verdicts,
        findings=findings,
        confusion=confusion_table(findings.review.confusion) if findings else None,
        mistakes=mistakes[:SHOWN_MISTAKES],
    )
    (folder / "report.html").write_bytes(page)
