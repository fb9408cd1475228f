"""Runs the jobs in a JSON file, in one process or under torchrun."""

import json
import os
import signal
import sys
from pathlib import Path

import bernie
from bernie.nn.hardware import Hardware
from bernie.training.step import Learner

REAL_STEP = Learner.step


def run(job):
    """`signal_at` is a step of this call, at which the last rank sends itself `signal`."""
    job, calls = dict(job), iter(range(1, 10_000))
    signal_at, number = job.pop("signal_at", None), job.pop("signal", signal.SIGTERM)
    is_last = int(os.environ.get("RANK", "0")) == int(os.environ.get("WORLD_SIZE", "1")) - 1

    def step(self, *arguments):
        if next(calls) == signal_at and is_last:
            signal.raise_signal(number)
        return REAL_STEP(self, *arguments)

    Learner.step = step
    try:
        getattr(bernie, job.pop("command"))(job.pop("data"), **job)
    except KeyboardInterrupt:
        assert signal_at
    finally:
        Learner.step = REAL_STEP


if __name__ == "__main__":
    Hardware.batch_tokens = 3  # several micro-batches, and not as many on each rank
    for job in json.loads(Path(sys.argv[1]).read_bytes()):
        run(job)
