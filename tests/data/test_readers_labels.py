"""Label columns that could be misread without an error: marks, strays and unread fields."""

import pytest
from labelled_files import label_sets, reader

from bernie.errors import BernieError


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def rows(cells):
    return [{"text": f"row {i}", "label": cell} for i, cell in enumerate(cells)]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["rain#wind", "rain", "wind"], ["rain", "wind"]),
        (["rain#hail", "rain#wind", "rain", "wind"], ["rain", "hail"]),
        (["C##Go", "Go#C#", "C#", "Go"], ["C#", "Go"]),
        (["C#,Go", "C#", "Go"], ["C#", "Go"]),
        (["food, drink#rent", "rent", "food, drink"], ["food, drink", "rent"]),
        (["#fun #sun", "#fun", "#sun"], ["#fun", "#sun"]),
        (["pet,pet##cat", "pet,pet##dog/wolf"], ["pet", "pet##cat"]),
        (["pet,pet##other", "car,car##other"], ["pet", "pet##other"]),
        (["pet##cat,car##van", "pet##cat", "pet##dog"], ["pet##cat", "car##van"]),
        (['"cough##cut, deep"', "fever##cough", "cough##fever"], ["cough", "cut, deep"]),
        (["a#x,b#y", "a#x", "b#y"], ["a#x", "b#y"]),
    ],
)
def test_hash_marks(read, cells, first):
    data = read(rows(cells))
    assert (data.task, data.records[0].labels) == ("multilabel", first)
    known = {label for labels in label_sets(data) for label in labels}
    assert label_sets(read(rows(cells[:1]), task="multilabel", labels=known)) == [first]


@pytest.mark.parametrize(
    "cells", [["C#", "F#", "Go"], ["ROOM#SIZE", "FOOD#SIZE"], ["pet##cat", "pet##dog", "car##van"]]
)
def test_a_class_may_hold_hashes(read, cells):
    assert [record.label for record in read(rows(cells)).records] == cells


def test_double_hashes_in_doubt_ask_for_the_separator(read):
    cells = rows(["a##x", "b##x,c"])
    with pytest.raises(BernieError, match="--label-separator '##'"):
        read(cells)
    assert label_sets(read(cells, label_separator="##")) == [["a", "x"], ["b", "x,c"]]
    assert label_sets(read(cells, label_separator=",")) == [["a##x"], ["b##x", "c"]]


def test_joined_labels_are_found_without_a_usual_name(read):
    assert label_sets(read("小猫睡了\t宠物,宠物##猫\n换了轮胎\t汽车,汽车##保养\n"))[1] == [
        "汽车",
        "汽车##保养",
    ]
    terms = [{"text": f"row {i}", "terms": f"t{i}##t{i + 1}"} for i in range(30)]
    assert read(terms).records[0].labels == ["t0", "t1"]


def test_label_studio_choices_are_found_in_any_row(read):
    lines = [f"row {i},late; lost" for i in range(1000)]
    lines[501] = 'both,"{""choices"": [""rude"", ""late; lost""]}"'
    data = read("\n".join(["text,issue", *lines]), "a.csv")
    assert label_sets(data)[500:502] == [["late; lost"], ["rude", "late; lost"]]


def flags(count, **changes):
    table = [
        {"text": f"row {i}", "cost": i % 2, "quality": i % 3 % 2, "speed": 1, "size": 0}
        for i in range(count)
    ]
    table[2] |= changes
    return table


@pytest.mark.parametrize("stray", ["?", -1, 2, "yes"])
@pytest.mark.parametrize("column", ["cost", "quality"])
@pytest.mark.parametrize("count", [4, 1000])
@pytest.mark.parametrize("known", [(), ("cost", "quality", "speed", "size")])
def test_a_stray_in_a_column_of_flags_is_named(read, stray, column, count, known):
    with pytest.raises(BernieError, match=f"line 3: .* stands in '{column}'"):
        read(flags(count, **{column: stray}), task="multilabel" if known else None, labels=known)


def test_a_models_label_is_a_flag_whatever_its_column_holds(read):
    table = [row | {"cost": "?"} for row in flags(4)]
    with pytest.raises(BernieError, match=r"line 1: '\?' stands in 'cost'"):
        read(table, task="multilabel", labels=("cost", "quality", "speed", "size"))


def test_a_rare_flag_among_empty_cells_is_kept(read):
    assert "rare" in read(flags(1000, rare=1)).records[2].labels


def test_three_classes_beside_flags_stay_classes(read):
    table = [row | {"sentiment": i % 3 - 1} for i, row in enumerate(flags(9))]
    assert read(table, label_column="sentiment").task == "classify"
    table = [{"text": "a", "seen": 1, "paid": 0, "sentiment": i % 3 - 1} for i in range(9)]
    assert read(table).records[0].label == "-1"


def judged(pairs):
    return [{"text": f"row {i}", "label": label, "answer": a} for i, (label, a) in enumerate(pairs)]


def test_prodigy_answers(read, capsys):
    one = judged([("SPAM", "accept"), ("SPAM", "reject"), ("SPAM", "ignore")])
    assert [record.label for record in read(one).records] == ["SPAM", "NOT_SPAM"]
    assert "answer is 'ignore': 1" in capsys.readouterr().err
    assert label_sets(read(one, task="multilabel")) == [["SPAM"], []]
    assert len(read(one, task="classify", labels=("SPAM", "NOT_SPAM")).records) == 2
    assert len(read(one, task="classify", labels=("SPAM", "AD")).records) == 1
    several = judged([("SPAM", "accept"), ("AD", "reject"), ("AD", "accept")])
    assert [record.text for record in read(several).records] == ["row 0", "row 2"]
    assert "answer is 'reject': 1" in capsys.readouterr().err


def test_prodigy_spans_and_choices(read):
    span = {"spans": [{"start": 0, "end": 3, "label": "PER"}]}
    table = [{"text": "Ann", "answer": a, **span} for a in ("accept", "reject")]
    data = read([*table, {"text": "Hello", "answer": "accept"}])
    assert [record.spans for record in data.records] == [[("PER", 0, 3)], []]
    table = [{"text": c, "accept": [c], "options": [{"id": "a"}], "answer": "accept"} for c in "ab"]
    assert [record.label for record in read(table).records] == ["a", "b"]


def clashing(field, values):
    return [
        {"text": f"row {i // 2}", field: values[i % len(values)], "label": "ab"[i % 2]}
        for i in range(12)
    ]


def test_a_field_that_decides_the_label_must_be_read(read):
    table = clashing("about", ["the bed", "the view", "the staff"])
    with pytest.raises(BernieError, match=r"(?s)'about'.*line 1 and line 2.*--pair-column about"):
        read(table)
    assert read(table, pair_column="about").records[0].pair == "the bed"
    assert read(table + rows("ab" * 30)[6:]).task == "classify"  # under a fifth of the rows


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("annotator", ["ann", "bo", "cy"]),
        ("WorkerId", ["ann", "bo", "cy"]),
        ("when", ["2020-01-01", "2020-01-02", "2020-01-03"]),
        ("label_name", ["good", "bad"]),
        ("site", ["shop"]),
    ],
)
def test_annotators_may_disagree(read, field, values):
    assert len(read(clashing(field, values)).records) == 12


def test_csl_keywords_are_the_second_text(read):
    table = [{"abst": "谈谈养蜂", "keyword": [k, "蜜"], "label": k} for k in "01"]
    assert [record.pair for record in read(table).records] == ["0，蜜", "1，蜜"]
