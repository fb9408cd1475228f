"""A 95% interval for a difference in score, over both fine-tuning seeds and test examples.

The examples' part is a delete-a-group jackknife. It only ever scores subsets, so it suits any
metric, and it needs far fewer scorings than a bootstrap.
"""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from bernie.data.records import Record
from bernie.tasks.base import Result, Task

# Each block costs one scoring of the test set, so a large set is cut into fewer blocks.
SCORED_EXAMPLES, FEWEST_BLOCKS = 200_000, 40


def deal_blocks(task: Task, records: list[Record]) -> list[int]:
    """Each record's block, at random. Rows that belong together share theirs."""
    groups = defaultdict(list)
    for number, record in enumerate(records):
        groups[task.split_key(record)].append(number)
    count = max(FEWEST_BLOCKS, SCORED_EXAMPLES // len(records))
    blocks = np.empty(len(records), dtype=int)
    places = np.random.default_rng(0).permutation(len(groups))
    for place, members in zip(places, groups.values(), strict=True):
        blocks[members] = place % count
    return blocks.tolist()


def jackknife_scores(
    task: Task, records: list[Record], results: list[Result], blocks: list[int]
) -> list[float]:
    """The task's main score with each block left out in turn."""
    scores, block_of = [], np.array(blocks)
    for block in range(max(blocks) + 1):
        kept = np.flatnonzero(block_of != block).tolist()
        subset = [records[i] for i in kept], [results[i] for i in kept]
        scores.append(float(task.score(*subset)[task.metric]))
    return scores


def margin(differences: NDArray, jackknifed: NDArray) -> float:
    """Half the width of the interval around the mean of `differences`, which has one for each seed.

    `jackknifed` is [seeds, blocks]: the same differences with each block left out. With one seed,
    the interval covers the examples alone.
    """
    seeds, blocks = np.shape(jackknifed)
    over_examples = (blocks - 1) * float(np.mean(jackknifed, axis=0).var())
    over_seeds = float(stats.sem(differences)) ** 2 if seeds > 1 else 0.0
    if not over_seeds:
        return _t_margin(over_examples, blocks - 1)
    variance = over_seeds + over_examples
    # Welch and Satterthwaite's degrees of freedom for a sum of variances.
    freedom = variance**2 / (over_seeds**2 / (seeds - 1) + over_examples**2 / (blocks - 1))
    # With two or three seeds, that alone covers only 91 to 94% when they differ much.
    return max(_t_margin(variance, freedom), _t_margin(over_seeds, seeds - 1))


def _t_margin(variance: float, freedom: float) -> float:
    return float(stats.t.ppf(0.975, freedom)) * math.sqrt(variance)
