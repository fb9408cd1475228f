"""What pre-training and fine-tuning each hand to the one loop."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bernie.checkpoint.load import Checkpoint
from bernie.data.backend import Backend
from bernie.data.batch import Sequence
from bernie.training.report import Findings


@dataclass(kw_only=True)
class Job:
    steps: int
    lr: float  # at its peak
    # The sequences of a step, counted from 0. It must depend on nothing but the step and the
    # seed, so that a resumed run needs no replay.
    sequences: Callable[[int], list[Sequence]]
    # Held-out scores after so many steps, flat, as they go to metrics.jsonl.
    validate: Callable[[Backend, int], dict[str, float]]
    validate_at: set[int]  # after how many steps; the last step always validates
    # Keep the weights at which this score was highest. None keeps the last.
    best_by: str | None = None
    # All that decides the result, as JSON values. A resumed run must match it.
    identity: dict[str, Any] = field(default_factory=dict)
    # A last change to the trained model before it is saved.
    finish: Callable[[Checkpoint], Checkpoint] = lambda checkpoint: checkpoint
    # What the report shows beyond the curves, given the weights that were kept.
    findings: Callable[[Backend], Findings | None] = lambda backend: None
