"""From the scores of all runs to each model's mean, difference, interval and verdict."""

from typing import Any

import numpy as np

from bernie.training.comparison.folder import ComparisonFolder, Run
from bernie.training.comparison.intervals import margin
from bernie.training.comparison.runs import Experiment


def summary(
    experiment: Experiment, folder: ComparisonFolder, models: list[str], seeds: list[int]
) -> dict[str, Any]:
    spec, split = experiment.data.spec, experiment.split
    runs = [[folder.run(model, seed) for seed in seeds] for model in models]
    return {
        "metric": spec.metric,
        "models": [
            _entry(model, runs[i], runs[0] if i else None, spec.metric)
            for i, model in enumerate(models)
        ],
        "task": spec.name,
        "seeds": seeds,
        "interval_covers": ["seeds", "examples"] if len(seeds) > 1 else ["examples"],
        "examples": {"train": len(split.train), "dev": len(split.dev), "test": len(split.test)},
        "split": split.description,
    }


def _entry(model: str, runs: list[Run], baseline: list[Run] | None, metric: str) -> dict[str, Any]:
    """`baseline` has the first model's runs with the same seeds, and is None for that model."""
    scores = [run.scores[metric] for run in runs]
    pairs = list(zip(runs, baseline or runs, strict=True))
    differences = np.array([run.scores[metric] - first.scores[metric] for run, first in pairs])
    jackknifed = np.array([np.subtract(run.jackknife, first.jackknife) for run, first in pairs])
    difference, half = float(differences.mean()), margin(differences, jackknifed)
    return {
        "model": model,
        "scores": scores,
        "mean": float(np.mean(scores)),
        "difference": difference,
        "interval": [difference - half, difference + half],
        "verdict": _verdict(difference, half, len(runs)) if baseline else "baseline",
        # The median, since a process's first run also pays for starting torch and the GPU.
        "seconds": float(np.median([run.seconds for run in runs])),
        "metrics": {
            name: float(np.mean([run.scores[name] for run in runs])) for name in runs[0].scores
        },
    }


def _verdict(difference: float, half_width: float, seeds: int) -> str:
    if abs(difference) <= half_width:
        return "within noise"
    if seeds == 1:
        return "needs more seeds"
    return "better" if difference > 0 else "worse"
