"""What pre-training and fine-tuning each hand to the one loop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bernie.checkpoint.load import Checkpoint
from bernie.data.backend import Backend
from bernie.data.batch import Sequence
from bernie.objectives.text import TextSample
from bernie.report import Findings
from bernie.report.verdicts import Verdicts
from bernie.training.method import BERT, Method
from bernie.training.window_pooling import WindowPooling

WARMUP_SHARE, MAX_WARMUP_STEPS = 0.1, 10_000


def warmup_steps(steps: int) -> int:
    return min(MAX_WARMUP_STEPS, math.ceil(WARMUP_SHARE * steps))


@dataclass(kw_only=True)
class Job:
    steps: int
    lr: float  # at its peak
    method: Method = BERT
    text_sample: TextSample | None = None  # for the method's local start and sampled softmax
    # The sequences of a step, counted from 0. It must depend on nothing but the step and the
    # seed, so that a resumed run needs no replay.
    sequences: Callable[[int], list[Sequence]]
    # Held-out scores after so many steps, flat, as they go to metrics.jsonl.
    validate: Callable[[Backend, int], dict[str, float]]
    validate_at: set[int]  # after how many steps, which may be 0; the last step always validates
    # Keep the weights at which this score was highest. None keeps the last.
    best_by: str | None = None
    # All that decides the result, as JSON values. A resumed run must match it.
    identity: dict[str, Any] = field(default_factory=dict)
    dropout: Callable[[int], float] = lambda step: 1.0  # a share of the method's
    head_rate: float = 1.0  # of the fine-tuned head, as a multiple of `lr`
    pooling: WindowPooling | None = None  # for a task that gives one result for a whole text
    freeze_trunk: bool = False
    freeze_words: bool = False  # a small model's optimizer would spend most of its time on them
    # Every sequence that the steps will give, if a frozen trunk's outputs are worth keeping.
    repeated: list[Sequence] = field(default_factory=list)
    # A last change to the trained model before it is saved, given a way to run it.
    finish: Callable[[Checkpoint, Callable[[], Backend]], Checkpoint] = lambda model, _: model
    # What the report shows beyond the curves, given a way to run the weights that were kept.
    findings: Callable[[Callable[[], Backend]], Findings | Verdicts | None] = lambda _: None
    advice_if_long: str = ""  # printed after the expected time, if that is hours
    announced: bool = True  # the model is the user's result, not a step towards it
