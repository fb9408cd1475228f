"""Turns `--time-budget` into a number of steps, which then stays fixed, also when resuming."""

import time
from dataclasses import replace

import numpy as np

from bernie.checkpoint.load import Checkpoint
from bernie.errors import BernieError, note
from bernie.nn.hardware import Hardware
from bernie.options import RunOptions
from bernie.training.job import Job
from bernie.training.loop import new_learner
from bernie.training.world import joined

SAMPLED_STEPS, WARM_STEPS, FEWEST_TIMED = 48, 2, 3
TIMING_SHARE, MOST_TIMING_SECONDS = 0.03, 15.0
TRAINING_SHARE = 0.92  # of the time that is left; validation and resume states take the rest
SECONDS_PER_GIGABYTE = 10.0  # of weights, to write the model and to open it again
CLOSING_SECONDS = 1.5


class TimeBudget:
    """Its clock starts when it is made."""

    def __init__(self, minutes: float) -> None:
        self.seconds, self.began = 60 * minutes, time.monotonic()

    @property
    def spent(self) -> float:
        return time.monotonic() - self.began

    def affordable_steps(
        self, checkpoint: Checkpoint, job: Job, shard: bool, running: RunOptions
    ) -> int:
        """Times some steps of `job` at a rate of zero, which leaves the weights as they are."""
        with joined(Hardware.choose(running)) as (world, hardware):
            before = self.spent
            borrowed = replace(checkpoint, weights=dict(checkpoint.weights))
            learner = new_learner(borrowed, job, hardware, world, shard)
            # Objectives differ in cost, so the steps come from all over the run.
            numbers = np.random.default_rng(0).integers(job.steps, size=SAMPLED_STEPS).tolist()
            for number in numbers[:WARM_STEPS]:
                learner.step(job.sequences(number), 0.0, job.method.dropout).item()
            setting_up, began, tokens = self.spent - before, self.spent, []
            allowed = min(TIMING_SHARE * self.seconds, MOST_TIMING_SECONDS)
            for number in numbers:
                sequences = job.sequences(number)
                learner.step(sequences, 0.0, job.method.dropout).item()
                tokens.append(sum(map(len, sequences)))
                if world.from_first(len(tokens) >= FEWEST_TIMED and self.spent - began > allowed):
                    break
            token_seconds = (self.spent - began) / sum(tokens)
            tokens += [sum(map(len, job.sequences(number))) for number in numbers[len(tokens) :]]
            gigabytes = 4e-9 * sum(weight.numel() for weight in learner.network.parameters())
            fixed = setting_up + SECONDS_PER_GIGABYTE * gigabytes + CLOSING_SECONDS
            step_seconds = token_seconds * float(np.mean(tokens))
            left = self.seconds - self.spent - fixed
            steps = world.from_first(int(TRAINING_SHARE * left / step_seconds))
        if steps < 1:
            raise BernieError(
                f"--time-budget leaves no time to train: reading the data and setting up took "
                f"{self.spent:.0f} s, and saving takes about {fixed:.0f} s.\n"
                "Raise it. With --corpus-cache DIR, the corpus is prepared only once."
            )
        note(f"A step takes {step_seconds:.2g} s, so the time budget has room for {steps:,}.")
        return steps
