import random
from collections import Counter

import numpy as np
import pytest

from bernie.objectives.order import shuffled
from bernie.objectives.schedule import Schedule, lay_out

KINDS = ["continual", "joint", "one-at-a-time"]


def test_the_continual_schedule_is_the_papers_table():
    schedule = Schedule(lay_out("continual", dict.fromkeys("abcd", 1)), 200_000)
    assert schedule.stages == [
        {"a": 20_000},
        {"a": 10_000, "b": 30_000},
        {"a": 10_000, "b": 10_000, "c": 40_000},
        {"a": 10_000, "b": 10_000, "c": 10_000, "d": 50_000},
    ]


def test_objectives_of_an_earlier_run_are_in_every_stage():
    schedule = Schedule(lay_out("continual", dict.fromkeys("abc", 1), known=["b"]), 18)
    assert schedule.stages == [{"b": 3, "a": 4}, {"b": 3, "a": 2, "c": 6}]


@pytest.mark.parametrize("seed", range(25))
def test_every_kind_of_schedule_gives_each_objective_the_same_steps(seed):
    rng = random.Random(seed)
    shares = {name: rng.choice([0.5, 1, 1, 3]) for name in "abcdefg"[: rng.randint(1, 7)]}
    steps, totals = rng.randint(1, 150), []
    for kind in KINDS:
        schedule, led = Schedule(lay_out(kind, shares), steps), Counter()
        for step in range(steps):
            turn = schedule.turn(step)
            assert turn.earlier == led and schedule.stages[turn.stage][turn.objective]
            led[turn.objective] += 1
        assert all(abs(led[n] - steps * s / sum(shares.values())) < 1 for n, s in shares.items())
        totals.append(led)
    assert totals[0] == totals[1] == totals[2]


def test_objectives_alternate_at_any_step_number():
    schedule = Schedule([{"a": 1, "b": 1}], 10**12)
    assert [schedule.turn(10**11 + n).objective for n in range(4)] == list("abab")


@pytest.mark.parametrize("size", [1, 2, 3, 16, 17, 1000])
def test_each_epoch_is_a_permutation(size):
    epochs = shuffled(np.arange(3 * size), size, seed=5).reshape(3, size)
    assert (np.sort(epochs) == np.arange(size)).all()
    assert shuffled(np.array([size + 1]), size, seed=5) == epochs.flat[size + 1]


def test_orders_are_unrelated_across_epochs_and_seeds_and_cost_nothing_to_start():
    places = np.arange(2000)
    orders = [places, *(shuffled(places + p, 2000, s) for p, s in [(0, 0), (2000, 0), (0, 1)])]
    assert np.abs(np.corrcoef(orders) - np.eye(4)).max() < 0.1
    assert len(set(shuffled(10**15 + places, 10**12, 0))) == 2000
