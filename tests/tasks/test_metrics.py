"""Scores against seqeval, scikit-learn, SQuAD's script and worked examples."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from helpers import tiny_tokenizer
from labelled_files import read_labelled
from seqeval import metrics as seqeval
from sklearn import metrics as sklearn

from bernie.data.records import Record
from bernie.options import ReadOptions
from bernie.tasks import TASKS
from bernie.tasks.answer_metrics import match
from bernie.tasks.base import TaskSpec

SEEDS = pytest.mark.parametrize("seed", range(5))


def task(name, *labels):
    return TASKS[name](TaskSpec(name, labels), tiny_tokenizer(), 64)


def entity_scores(gold, predicted):
    def read(sentences):
        rows = [{"tokens": ["好"] * len(tags), "tags": tags} for tags in sentences]
        return read_labelled(rows, ReadOptions(), "tag").records

    results = [{"entities": [span._asdict() for span in r.spans]} for r in read(predicted)]
    return task("tag").score(read(gold), results)


@SEEDS
@pytest.mark.parametrize("prefixes", ["BI", "BIES"])
def test_entities_agree_with_seqeval(seed, prefixes):
    generator = np.random.default_rng(seed)
    tags = ["O"] + [f"{prefix}-{type}" for prefix in prefixes for type in "XY"]
    gold, noise = generator.choice(tags, (2, 30, 8))
    predicted = np.where(generator.random(gold.shape) < 0.2, noise, gold).tolist()
    expected = {
        name: getattr(seqeval, f"{name}_score")(gold.tolist(), predicted)
        for name in ("precision", "recall", "f1")
    }
    assert entity_scores(gold.tolist(), predicted) == pytest.approx(expected)


def test_two_entities_read_as_one_score_nothing():
    assert entity_scores([["B-X", "E-X", "B-X", "E-X"]], [["B-X", "M-X", "M-X", "E-X"]])["f1"] == 0


@SEEDS
@pytest.mark.parametrize(("labels", "average"), [("01", "binary"), ("abcd", "macro")])
def test_classes_agree_with_scikit_learn(seed, labels, average):
    gold, predicted = np.random.default_rng(seed).choice(list(labels), (2, 50)).tolist()
    records, results = [Record("", label=g) for g in gold], [{"label": p} for p in predicted]
    scores = task("classify", *labels).score(records, results)
    positive = {"pos_label": "1"} if average == "binary" else {}
    assert scores["accuracy"] == pytest.approx(sklearn.accuracy_score(gold, predicted))
    assert scores["f1"] == pytest.approx(
        sklearn.f1_score(gold, predicted, average=average, **positive)
    )


@SEEDS
def test_label_sets_agree_with_scikit_learn(seed):
    gold, predicted = np.random.default_rng(seed).random((2, 40, 4)) < 0.4
    names = np.array(list("abcd"))
    records = [Record("", labels=names[row].tolist()) for row in gold]
    scores = task("multilabel", *names).score(
        records, [{"labels": names[r].tolist()} for r in predicted]
    )
    assert scores["f1"] == pytest.approx(sklearn.f1_score(gold, predicted, average="micro"))
    assert scores["macro_f1"] == pytest.approx(sklearn.f1_score(gold, predicted, average="macro"))
    assert scores["accuracy"] == pytest.approx(sklearn.accuracy_score(gold, predicted))


def test_regression_on_a_worked_example():
    records = [Record("", value=value) for value in (1, 2, 3, 4)]
    scores = task("regress").score(records, [{"value": value} for value in (1, 3, 2, 8)])
    assert scores["spearman"] == pytest.approx(1 - 6 * 2 / (4 * 15))
    assert (scores["mae"], scores["rmse"]) == pytest.approx((1.5, 4.5**0.5))
    assert task("regress").score(records, [{"value": 2}] * 4)["spearman"] == 0


def ranking_scores(grades, relevance):
    records = [Record("", label=str(g), group=str(q)) for (q, _), g in np.ndenumerate(grades)]
    results = [{"label": "0", "relevance": value} for value in np.ravel(relevance)]
    return task("rank", *"012").score(records, results)


@SEEDS
def test_rankings_agree_with_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    grades, relevance = generator.choice([0, 0, 0, 0, 1, 2], (20, 5)), generator.random((20, 5))
    scores, kept = ranking_scores(grades, relevance), grades.any(1)
    pairs = list(zip(grades[kept] > 0, relevance[kept], strict=True))
    assert scores["questions"] == kept.sum()
    assert scores["ndcg"] == pytest.approx(sklearn.ndcg_score(grades[kept], relevance[kept]))
    assert scores["map"] == pytest.approx(
        np.mean([sklearn.average_precision_score(*p) for p in pairs])
    )
    assert scores["mrr"] == pytest.approx(np.mean([1 / (r >= r[g].max()).sum() for g, r in pairs]))


def test_a_tie_earns_nothing_from_the_files_order():
    assert ranking_scores([[1, 0, 0, 0]], [[0.5] * 4])["mrr"] == 0.25


@pytest.mark.parametrize(
    ("predicted", "golds", "expected"),
    [
        ("The  U.S. Army!", ["us army"], (1, 1)),
        ("cat sat cat", ["a cat, the mat"], (0, 0.4)),  # a shared word counts once
        ("Broncos Denver", ["Denver Broncos", "Broncos"], (0, 1)),
        ("an-other theory", ["another ory"], (0, 0.5)),  # articles go as whole words only
        ("", ["Paris"], (0, 0)),
        ("Paris", [], (0, 0)),
        ("", [], (1, 1)),
    ],
)
def test_english_answers_follow_squad(predicted, golds, expected):
    assert match(predicted, golds, chinese=False) == pytest.approx(expected)


def random_answers(count):
    """A prediction and up to three golds, which share a part."""
    generator = random.Random(0)
    pieces = [*"  \t\n\xa0.,-'_$–“é1İß", "a", "An", "THE", "the ", " cat ", "Cat", "U.S.", " 1,0 "]

    def text(most):
        return "".join(generator.choices(pieces, k=int(generator.random() * most)))

    for number in range(count):
        shared = text(12)
        predicted, *golds = (text(3) + shared + text(3) for _ in range(4))
        yield predicted, golds[: min(number % 8, 3)]


def test_english_answers_agree_with_squads_script():
    """The scores are from `squad_metrics.get_raw_scores` of transformers 4.57, which 5 dropped."""
    expected = json.loads(Path(__file__).with_name("squad_scores.json").read_bytes())
    found = [match(*answers, chinese=False) for answers in random_answers(300)]
    np.testing.assert_allclose(found, expected, 0, 1e-4)


@pytest.mark.parametrize(
    ("predicted", "golds", "expected"),
    [
        ("《战国无双》。", ["战国无双"], (1, 1)),
        ("北京的大学", ["北京大学"], (0, 4 / 9)),  # a common substring, not a bag of characters
        ("1997年", ["1997年7月", "香港"], (0, 2 / 3)),  # a number is one unit
        ("Tom Cruise主演", ["cruise"], (0, 0.4)),
        ("Apple Inc.公司", ["apple inc"], (0, 4 / 7)),  # a last full stop is a unit
        ("3.5—4米", ["3.5"], (0, 0.4)),
        ("Tom's店", ["tom"], (0, 0.5)),
        ("好……", ["好"], (0, 2 / 3)),  # the official script keeps an ellipsis
        ("。", ["！"], (1, 0)),
        ("", ["成都"], (0, 0)),
        ("", [], (1, 1)),
    ],
)
def test_chinese_answers_follow_cmrc(predicted, golds, expected):
    assert match(predicted, golds, chinese=True) == pytest.approx(expected)
