"""A 95% interval for a difference in score, over both fine-tuning seeds and test examples.

The examples' part is a delete-a-group jackknife. It only ever scores subsets, so it suits any
metric, and it needs far fewer scorings than a bootstrap.
"""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import ArrayLike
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


def margin(differences: ArrayLike, jackknifed: ArrayLike) -> float:
    """Half the width of the interval around the mean of `differences`, which has one for each seed.

    `jackknifed` is [seeds, blocks]: the same differences with each block left out. With one seed,
    the interval covers the examples alone.
    """
    replicates = np.asarray(jackknifed)
    seeds, blocks = replicates.shape
    covariance = (blocks - 1) * np.atleast_2d(np.cov(replicates, bias=True))  # between seeds
    examples_only = _t(blocks) * math.sqrt(max(0, covariance.mean()))
    if seeds == 1:
        return examples_only
    # Examples on which seeds disagree already show in the spread over seeds. So as not to count
    # them twice, the examples' part is only the variance that different seeds have in common.
    common = max(0, covariance[~np.eye(seeds, dtype=bool)].mean())
    # Each part gets its own t value, as in Banerjee's interval. Welch's, which pools the degrees
    # of freedom, covers too little when a variance comes from as few as three seeds.
    both = math.hypot(_t(seeds) * stats.sem(differences), _t(blocks) * math.sqrt(common))
    return max(both, examples_only)  # a few seeds' scores may agree by chance


def _t(count: int) -> float:
    return float(stats.t.ppf(0.975, count - 1))
