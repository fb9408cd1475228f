"""report.html: one file with no scripts and no outside assets."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from bernie.tasks.review import Review
from bernie.training.report.charts import charts
from bernie.training.report.checks import Check
from bernie.training.report.settings import readable
from bernie.training.report.tables import confusion_table, excerpt

SHOWN_MISTAKES = 30


@dataclass
class Findings:
    """How the kept model does on the dev set."""

    scores: dict[str, float]
    review: Review
    checks: list[Check]


def write_report(
    folder: Path, metrics: list[dict[str, Any]], settings: dict[str, Any], findings: Findings | None
) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    mistakes = findings.review.mistakes if findings else []
    last = [line["held_out"] for line in metrics if "held_out" in line][-1]
    page = environment.get_template("report.html.jinja").render(
        name=folder.resolve().name,
        settings=readable(settings),
        scores=findings.scores if findings else {k: v for k, v in last.items() if k != "stage"},
        charts=charts(metrics),
        findings=findings,
        confusion=confusion_table(findings.review.confusion) if findings else None,
        mistakes=sorted(mistakes, key=lambda mistake: -mistake.confidence)[:SHOWN_MISTAKES],
        excerpt=excerpt,
    )
    # A path that is not valid Unicode must not cost a finished run its report.
    (folder / "report.html").write_text(page, "utf-8", "backslashreplace")
