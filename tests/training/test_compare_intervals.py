"""A comparison's interval: against SciPy's, and how often it covers a known difference."""

import numpy as np
import pytest
from helpers import tiny_tokenizer
from scipy import special, stats
from sklearn.metrics import f1_score

from bernie.data.records import Record
from bernie.tasks.base import TaskSpec
from bernie.training.comparison.intervals import deal_blocks, jackknife_scores, margin


def task_of(name, *labels):
    spec = TaskSpec(name, labels)
    return spec.kind(spec, tiny_tokenizer(), 32)


def margin_of_means(differences):
    """From [seeds, examples], for a metric that is a mean, with one example in each block."""
    left_out = (differences.sum(1, keepdims=True) - differences) / (differences.shape[1] - 1)
    return margin(differences.mean(1), left_out)


def one_seed_margin(task, records, first, second):
    blocks = deal_blocks(task, records)
    before, after = (jackknife_scores(task, records, own, blocks) for own in (first, second))
    return margin(np.zeros(1), np.subtract([after], [before]))


def half_width(interval):
    return (interval.high - interval.low) / 2


@pytest.mark.parametrize("seeds", [1, 3])
def test_without_seed_noise_it_is_the_paired_t_interval_over_examples(seeds):
    first, second = np.random.default_rng(0).random((2, 80))
    expected = half_width(stats.ttest_rel(second, first).confidence_interval())
    assert margin_of_means(np.tile(second - first, (seeds, 1))) == pytest.approx(expected)


def test_without_example_noise_it_is_the_paired_t_interval_over_seeds():
    first, second = np.random.default_rng(0).random((2, 4))
    expected = half_width(stats.ttest_rel(second, first).confidence_interval())
    assert margin_of_means(np.tile(second - first, (80, 1)).T) == pytest.approx(expected)


def bootstrap_margin(metric, *columns):
    def difference(gold, first, second):
        return metric(gold, second) - metric(gold, first)

    options = {"n_resamples": 400, "method": "percentile", "random_state": 0}
    return 1.96 * stats.bootstrap(columns, difference, paired=True, **options).standard_error


def test_spearman_agrees_with_a_bootstrap():
    gold, *noise = np.random.default_rng(0).normal(size=(3, 150))
    columns = gold + noise[0], gold + 0.7 * noise[1]
    records = [Record(str(i), value=value) for i, value in enumerate(gold)]
    results = ([{"value": value} for value in column] for column in columns)
    expected = bootstrap_margin(lambda a, b: stats.spearmanr(a, b).statistic, gold, *columns)
    assert one_seed_margin(task_of("regress"), records, *results) == pytest.approx(expected, 0.12)


def test_f1_in_blocks_agrees_with_a_bootstrap():
    generator = np.random.default_rng(0)
    gold = generator.random(2000) < 0.2
    columns = [gold ^ (generator.random(2000) < wrong) for wrong in (0.1, 0.15)]
    records = [Record(str(i), label=str(int(label))) for i, label in enumerate(gold)]
    results = ([{"label": str(int(label))} for label in column] for column in columns)
    task = task_of("classify", "0", "1")
    task.metric = "f1"
    assert max(deal_blocks(task, records)) < 200
    expected = bootstrap_margin(f1_score, gold, *columns)
    assert one_seed_margin(task, records, *results) == pytest.approx(expected, 0.2)


def test_a_questions_candidates_count_as_one_example():
    relevance = np.random.default_rng(0).random((2, 40, 5))  # the first candidate is the right one
    records = [
        Record(f"q{q}", f"c{c}", label=str(int(c == 0)), group=f"q{q}")
        for q, c in np.ndindex(40, 5)
    ]
    results = ([{"relevance": value, "label": "0"} for value in own.flat] for own in relevance)
    first, second = 1 / (relevance >= relevance[..., :1]).sum(2)
    expected = half_width(stats.ttest_rel(second, first).confidence_interval())
    assert one_seed_margin(task_of("rank", "0", "1"), records, *results) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("seeds", "seed_spread", "example_spread"),
    [(3, 0, 0), (3, 0, 2), (3, 0.15, 2), (3, 0.5, 0.5), (2, 0.2, 1), (10, 0.2, 1)],
)
def test_coverage(seeds, seed_spread, example_spread):
    """Two models' answers are right when skill, the example's ease and luck add up to over 0."""
    generator, skills, trials = np.random.default_rng(0), np.array([0.5, 1.0]), 500
    spread = np.sqrt(seed_spread**2 + example_spread**2 + 1 + 0.5**2)
    (truth,) = np.diff(special.ndtr(skills / spread))
    covered = 0
    for _ in range(trials):
        right = (
            skills[:, None, None]
            + generator.normal(0, seed_spread, (2, seeds, 1))
            + generator.normal(0, example_spread, (2, 1, 200))
            + generator.normal(0, 1, 200)
            + generator.normal(0, 0.5, (2, seeds, 200))
        ) > 0
        differences = right[1].astype(float) - right[0]
        covered += abs(differences.mean() - truth) <= margin_of_means(differences)
    assert 0.93 <= covered / trials <= 0.995
