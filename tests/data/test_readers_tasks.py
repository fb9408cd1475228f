"""The choice of columns and task, and the gold of each task."""

from types import SimpleNamespace

import pytest
from labelled_files import read_labelled

from bernie.data.records import Answer
from bernie.errors import BernieError
from bernie.options import ReadOptions


def read(rows, task=None, pair=None, **options):
    return read_labelled(rows, ReadOptions(**options), task, pair=pair)


def labelled(labels):
    return [{"text": f"text {i}", "label": label} for i, label in enumerate(labels)]


def named(header):
    """Two rows in which each text is the name of its column."""
    numbers = ("label", "score", "标签", "rating")
    return [{key: i if key in numbers else key for key in header.split()} for i in (0, 1)]


@pytest.mark.parametrize(
    ("header", "text", "pair"),
    [
        ("title text label score", "text", None),
        ("sentence2 sentence1 label", "sentence1", "sentence2"),
        ("id premise hypothesis genre label", "premise", "hypothesis"),
        ("query title label", "query", "title"),
        ("question answer label", "question", "answer"),
        ("句子1 句子2 标签", "句子1", "句子2"),
        ("text context label", "text", None),
    ],
)
def test_columns_by_name(header, text, pair, capsys):
    record = read(named(header), "classify").records[0]
    assert (record.text, record.pair, record.label) == (text, pair, "0")
    assert f"text: {text}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("header", "message", "option"),
    [
        ("title content label", "--text-column title", {"text_column": "Content"}),
        ("text score rating", "--label-column score", {"label_column": "3"}),
        ("foo bar label", "--text-column foo", {"text_column": "1", "pair_column": "bar"}),
    ],
)
def test_doubt_shows_the_option_that_settles_it(header, message, option):
    with pytest.raises(BernieError, match=message):
        read(named(header))
    assert read(named(header), **option).task == "classify"


def test_a_wrong_option_lists_the_columns():
    with pytest.raises(BernieError, match="The columns are: text, label"):
        read(labelled("ab"), text_column="review")


def test_the_model_settles_and_checks_pairs():
    assert read(named("foo bar label"), pair=True).records[0].pair == "bar"
    with pytest.raises(BernieError, match="--pair-column"):
        read(labelled("ab"), pair=True)
    with pytest.raises(BernieError, match="takes single texts"):
        read(named("text_a text_b label"), pair=False)
    assert read(named("text_a text_b label"), pair=False, text_column="1").records[0].pair is None


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        ([0, 1], "classify"),
        (["1", "5", "3"], "classify"),
        ([100, 116] * 5, "classify"),
        (["very good", "good", "very bad", "bad"], "classify"),
        ([0.5, 3], "regress"),
        (["1e-3", "-2"], "regress"),
        ([["a"], []], "multilabel"),
        (["a|b", "a", "b"], "multilabel"),
        (["0 1", "2"], "multilabel"),
        (["[1. 0. 1.]", "[0. 1. 0.]"], "multilabel"),
        (["[体育, 娱乐]", "[体育]", "[娱乐]"], "multilabel"),
    ],
)
def test_tasks_that_leave_no_doubt(labels, task):
    assert read(labelled(labels)).task == task


@pytest.mark.parametrize(
    "labels",
    [[120, 4500, 80], ["1.0", "2.0"], ["3,5", "4,0"], ["a,b", "c"], [0, 1] * 5 + ["n/a"]],
)
def test_tasks_in_doubt(labels):
    with pytest.raises(BernieError, match="--task"):
        read(labelled(labels))


def test_labels_keep_their_spelling_and_look_alikes_are_noted(capsys):
    labels = ["01", "1", "None", "Pos", "pos"]
    assert [record.label for record in read(labelled(labels)).records] == labels
    notes = capsys.readouterr().err
    assert "'1' and '01' look alike" in notes
    assert "record 5: the labels 'pos' and 'Pos' look alike" in notes


def test_a_dash_is_no_label_unless_a_plus_is():
    assert len(read(labelled(["neutral", "-", "entailment"])).records) == 2
    assert len(read(labelled("+-")).records) == 2
    only = read_labelled(labelled("--"), ReadOptions(), "classify", labels=("+", "-"))
    assert len(only.records) == 2
    with pytest.raises(BernieError, match="record 2: 2 of 4 rows have the label '-'"):
        read(labelled("a-b-"))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a, b c", "", "b c"], [["a", "b c"], [], ["b c"]]),
        (['["a", "b"]', "['a' 'c']", "[]"], [["a", "b"], ["a", "c"], []]),
        (["体育、财经", "体育"], [["体育", "财经"], ["体育"]]),
        (["a b", "b c"], [["a", "b"], ["b", "c"]]),
        (["world news", "sport"], [["world news"], ["sport"]]),
        ([[1, 0, 1], [0, 1, 0]], [["0", "2"], ["1"]]),
        (["1 0 0", "", "0 1 1"], [["0"], [], ["1", "2"]]),
        ([[1, 0, 0], None, [0, 1, 1]], [["0"], [], ["1", "2"]]),
        ([[True, False], [False, True]], [["0"], ["1"]]),
        (["[1 0 1]", "[0. 1. 0.]"], [["0", "2"], ["1"]]),
        ([[0, 1], [1], [1, 0]], [["0", "1"], ["1"], ["1", "0"]]),
        (
            ["体育,娱乐", "体育，财经", "娱乐、财经"],
            [["体育", "娱乐"], ["体育", "财经"], ["娱乐", "财经"]],
        ),
        (["[体育, 娱乐]", "[体育]", "[]"], [["体育", "娱乐"], ["体育"], []]),
        (["arts, crafts|sport", "sport"], [["arts, crafts", "sport"], ["sport"]]),
    ],
)
def test_label_sets(cells, expected):
    assert [record.labels for record in read(labelled(cells), "multilabel").records] == expected


@pytest.mark.parametrize(
    ("known", "cells", "expected"),
    [
        (["world news", "local news"], ["world news", "old news"], [["world news"], ["old news"]]),
        (["a", "b", "c"], ["a b", "c"], [["a", "b"], ["c"]]),
        (["a, b", "c"], ["a, b", "c"], [["a, b"], ["c"]]),
    ],
)
def test_the_models_labels_say_how_to_split(known, cells, expected):
    data = read_labelled(labelled(cells), ReadOptions(), "multilabel", labels=known)
    assert [record.labels for record in data.records] == expected


@pytest.mark.parametrize("odd", ["1 0", "1 0 2"])
def test_an_odd_vector_is_named(odd):
    with pytest.raises(BernieError, match=r"record 3: .* vectors of length 3"):
        read(labelled(["1 0 0", "0 1 1", odd]))


def test_a_column_for_each_label():
    flags = [(1, 1, 0), (0, 0, 0)]
    data = read([{"text": "a", "price": p, "quality": q, "staff": s} for p, q, s in flags])
    assert [record.labels for record in data.records] == [["price", "quality"], []]


def test_ranking_groups():
    rows = [{"question": f"q{i // 2}", "sentence": f"s{i}", "label": i % 2} for i in range(4)]
    with pytest.raises(BernieError, match=r"--task rank.*--task classify"):
        read(rows)
    assert [record.group for record in read(rows, "rank").records] == ["q0", "q0", "q1", "q1"]
    rows = [{"qid": i // 2, **row} for i, row in enumerate(rows)]
    assert [record.group for record in read(rows).records] == ["0", "0", "1", "1"]
    assert read(rows, "rank", group_column="question").records[0].group == "q0"


def test_a_dataset_gives_its_class_names():
    class Dataset(list):
        features = {"tokens": None, "ner_tags": SimpleNamespace(feature={"names": ["O", "B-LOC"]})}  # noqa: RUF012

    data = read(Dataset([{"tokens": ["in", "Rome"], "pos_tags": [3, 4], "ner_tags": [0, 1]}]))
    assert data.records[0].spans == [("LOC", 3, 7)]


@pytest.mark.parametrize(
    "gold",
    [
        {"answers": [{"text": "成都", "answer_start": 5}]},
        {"answers": {"text": ["成都"], "answer_start": [5]}},
        {"answers": '{"text": ["成都"], "answer_start": [5]}'},
        {"answer": "成都", "answer_start": "5"},
        {"answers": ["成都"]},
    ],
)
def test_flat_answers(gold):
    data = read([{"title": "t", "context": "会议明天在成都举行", "question": "在哪里", **gold}])
    (record,) = data.records
    assert (data.task, record.text, record.answers) == ("qa", "在哪里", [Answer("成都", 5)])


def test_squad_answers_are_repaired_and_counted(tmp_path, capsys):
    (path := tmp_path / "squad.json").write_text(
        """{"version": "v2.0", "data": [{"title": "t", "paragraphs": [{
        "context": "ab cd ab cd ab", "qas": [
        {"id": "a", "question": "?", "answers": [{"text": "ab", "answer_start": 7},
                                                 {"text": "ab", "answer_start": -2},
                                                 {"text": "zz", "answer_start": 0}]},
        {"id": "b", "question": "?", "is_impossible": true, "answers": []}]}]}]}"""
    )
    first, second = read(path).records
    assert first.answers == [("ab", 6), ("ab", 0), ("zz", None)]
    assert (second.id, second.answers) == ("b", [])
    notes = capsys.readouterr().err
    assert "nearest match: 2" in notes
    assert "not trained on): 1" in notes


def test_answers_that_are_classes_are_not_taken_for_spans():
    with pytest.raises(BernieError, match="--task classify"):
        read([{"question": "is it?", "passage": "It is.", "answer": True}])
    rows = [{"question": "is it?", "passage": "It is.", "answer": True}]
    assert read(rows, "classify").records[0].label == "true"
