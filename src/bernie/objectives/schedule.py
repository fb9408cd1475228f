"""Which objective leads each step. Continual, joint and one-at-a-time differ only in the table."""

from collections import Counter
from collections.abc import Collection
from itertools import accumulate
from typing import Literal, NamedTuple

Kind = Literal["continual", "joint", "one-at-a-time"]
Stages = list[dict[str, float]]  # each stage's objectives, and their shares of all the steps


def lay_out(kind: Kind, shares: dict[str, float], known: Collection[str] = ()) -> Stages:
    """Spread each objective's share over the stages. `known` were trained in an earlier run.

    Continual is the sequential multi-task learning of Sun et al. 2020, "ERNIE 2.0", which gives
    a table and no rule. Of k stages, each one after an objective's entry gets 1/(k+1) of its
    steps and the entry gets the rest, which for four objectives is that table.
    """
    new = [name for name in shares if name not in known]
    if kind == "one-at-a-time":
        return [{name: share} for name, share in shares.items()]
    if kind == "joint" or not new:
        return [dict(shares)]
    count = len(new)
    stages = [{n: s / count for n, s in shares.items() if n in known} for _ in range(count)]
    for entry, name in enumerate(new):
        for stage in range(entry, count):
            stages[stage][name] = shares[name] * (entry + 2 if stage == entry else 1) / (count + 1)
    return stages


class Turn(NamedTuple):
    stage: int  # from 0
    objective: str
    earlier: Counter[str]  # the steps that each objective has led before this one


class Schedule:
    def __init__(self, stages: Stages, steps: int) -> None:
        names = dict.fromkeys(name for stage in stages for name in stage)
        # Totals are rounded first, so that every kind of schedule gives an objective the same.
        weights = [sum(stage.get(name, 0) for stage in stages) for name in names]
        self.totals = dict(zip(names, _apportion(steps, weights), strict=True))
        parts = {
            name: _apportion(total, [stage.get(name, 0) for stage in stages])
            for name, total in self.totals.items()
        }
        counted = [{name: parts[name][n] for name in stage} for n, stage in enumerate(stages)]
        self.stages = [stage for stage in counted if any(stage.values())]
        self.ends = list(accumulate(sum(stage.values()) for stage in self.stages))

    def turn(self, step: int) -> Turn:
        """Within a stage the objectives alternate evenly."""
        earlier: Counter[str] = Counter()
        number = sum(end <= step for end in self.ends)
        for stage in self.stages[:number]:
            earlier.update(stage)
        place, left = step - earlier.total(), sum(self.stages[number].values())
        leaders = []
        # Each objective takes evenly spaced places among those that the ones before it left.
        for name, count in self.stages[number].items():
            if count:
                taken = -(-place * count // left)
                if -(-(place + 1) * count // left) > taken:
                    leaders.append(name)
                earlier[name] += taken
                place, left = place - taken, left - count
        return Turn(number, leaders[0], earlier)


def _apportion(total: int, weights: list[float]) -> list[int]:
    """Whole numbers in proportion to the weights, by largest remainder."""
    exact = [total * weight / sum(weights) for weight in weights]
    counts = [int(value) for value in exact]
    by_remainder = sorted(range(len(exact)), key=lambda i: round(counts[i] - exact[i], 9))
    for i in by_remainder[: total - sum(counts)]:
        counts[i] += 1
    return counts
