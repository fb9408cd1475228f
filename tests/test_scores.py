"""Every score against an independent implementation, on generated labels of many spellings."""

import numpy as np
import pytest
from helpers import tiny_tokenizer
from scipy import stats
from sklearn import metrics

from bernie.data.records import Record
from bernie.tasks.base import TaskSpec
from bernie.tasks.classify import Classify
from bernie.tasks.generate import rouge_l
from bernie.tasks.multilabel import MultiLabel
from bernie.tasks.rank import Rank
from bernie.tasks.regress import Regress

pytestmark = pytest.mark.parametrize("seed", range(4))


def task(kind, *labels):
    return kind(TaskSpec(kind.__name__.lower(), labels), tiny_tokenizer(), 64)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ("0 1", "1"),
        ("-1 1", "1"),
        ("No Yes", "Yes"),
        ("TRUE false", "TRUE"),
        ("1 5", None),
        ("1 2", None),
        ("maybe yes", None),
        ("0 1 2", None),
    ],
)
def test_classes(seed, labels, positive):
    gold, predicted = np.random.default_rng(seed).choice(labels.split(), (2, 40)).tolist()
    records, results = [Record("", label=g) for g in gold], [{"label": p} for p in predicted]
    macro = metrics.f1_score(gold, predicted, average="macro")
    assert task(Classify, *labels.split()).score(records, results) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(gold, predicted),
            "f1": metrics.f1_score(gold, predicted, pos_label=positive) if positive else macro,
            "macro_f1": macro,
        }
    )


def test_label_sets(seed):
    gold, predicted = np.random.default_rng(seed).random((2, 40, 5)) < 0.3
    names = np.array(list("abcde"))
    records = [Record("", labels=names[row].tolist()) for row in gold]
    results = [{"labels": names[row].tolist()} for row in predicted]
    micro = metrics.precision_recall_fscore_support(gold, predicted, average="micro")
    assert task(MultiLabel, *names).score(records, results) == pytest.approx(
        dict(zip(("precision", "recall", "f1"), micro, strict=False))
        | {"macro_f1": metrics.f1_score(gold, predicted, average="macro")}
        | {"accuracy": metrics.accuracy_score(gold, predicted)}
    )


def test_values(seed):
    gold, predicted = np.random.default_rng(seed).integers(9, size=(2, 40)) / 2
    records, results = [Record("", value=g) for g in gold], [{"value": p} for p in predicted]
    assert task(Regress).score(records, results) == pytest.approx(
        {
            "spearman": np.corrcoef(stats.rankdata(gold), stats.rankdata(predicted))[0, 1],
            "pearson": stats.pearsonr(gold, predicted).statistic,
            "rmse": metrics.root_mean_squared_error(gold, predicted),
            "mae": metrics.mean_absolute_error(gold, predicted),
        }
    )


@pytest.mark.parametrize("labels", ["0 1 10", "1 2 5", "0 0.5 3", "0 1 1.0 4"])
def test_rankings_use_each_grades_value(seed, labels):
    generator, labels = np.random.default_rng(seed), labels.split()
    spelled, relevance = generator.choice(labels, (30, 4)), generator.random((30, 4))
    records = [Record("", label=g, group=str(q)) for (q, _), g in np.ndenumerate(spelled)]
    results = [{"label": labels[0], "relevance": value} for value in relevance.ravel()]
    scores, grades = task(Rank, *labels).score(records, results), spelled.astype(float)
    relevant = grades > float(labels[0])
    kept = relevant.any(1)
    assert scores["ndcg"] == pytest.approx(metrics.ndcg_score(grades[kept], relevance[kept]))
    precisions = map(metrics.average_precision_score, relevant[kept], relevance[kept])
    assert scores["map"] == pytest.approx(np.mean(list(precisions)))


def test_relevance_is_the_expected_grade(seed):
    chances = np.random.default_rng(seed).dirichlet(np.ones(3))
    (result,) = task(Rank, "0", "1", "10").results(np.log(chances)[None])
    assert result["relevance"] == pytest.approx(chances @ [0, 0.1, 1])


def test_rouge_l(seed):
    def longest_common(a, b):
        if not a or not b:
            return 0
        if a[0] == b[0]:
            return 1 + longest_common(a[1:], b[1:])
        return max(longest_common(a[1:], b), longest_common(a, b[1:]))

    generator = np.random.default_rng(seed)
    for _ in range(20):
        a, b = (generator.choice(["北", "京", "cat", "a1"], generator.integers(1, 8)) for _ in "ab")
        expected = 2 * longest_common(list(a), list(b)) / (len(a) + len(b))
        assert rouge_l(" ".join(a).upper(), ", ".join(b)) == pytest.approx(expected)
