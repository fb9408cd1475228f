"""What report.html shows of a run's settings and curves."""

from bernie.report.charts import charts
from bernie.report.settings import readable


def test_settings_are_shown_without_fingerprints_or_switches_that_are_off():
    settings = {
        "recipe": {"schedule": "joint"},
        "stages": [{"token-mask": 4000}, {"token-mask": 1, "reorder": 2}],
        "corpus": "9e" * 16,
        "dev data": "59 examples, 242e5c5adc24",
        "pooling": "cls",
        "seed": 0,
        "sharded": False,
        "frozen trunk": True,
    }
    assert readable(settings) == {
        "steps in stage 1": "token-mask 4,000",
        "steps in stage 2": "token-mask 1, reorder 2",
        "dev data": "59 examples",
        "seed": "0",
        "frozen trunk": "yes",
    }


def test_equal_scores_share_a_chart():
    metrics = []
    for step, f1 in ((1, 0.4), (2, 0.8)):
        scores = {"accuracy": 0.8, "f1": f1, "macro_f1": f1}
        metrics += [{"step": step, "loss": 1 - f1}, {"step": step, "held_out": scores}]
    titles = [chart.title for chart in charts(metrics, {})]
    assert titles == ["training loss", "held-out accuracy", "held-out f1 = macro_f1"]
