"""Files of texts that belong together."""

import json

import pytest

from bernie import BernieError
from bernie.data.readers import read_labelled
from bernie.data.readers.fields import Pairs
from bernie.options import ReadOptions

TEXTS = [(f"How is room {n}?", f"Room {n} is clean.", f"Bus {n} is late.") for n in range(30)]
GRADES = [str(n % 2) for n in range(30)]


@pytest.fixture
def read(tmp_path):
    def read(header, *columns, task=None, **options):
        width = len(header.split()) - len(columns) if header else 3 - len(columns)
        rows = [[*own[:width], *more] for own, *more in zip(TEXTS, *columns, strict=False)]
        lines = ["\t".join(row) for row in [header.split(), *rows] if row]
        (path := tmp_path / "pairs.tsv").write_text("\n".join(lines))
        return read_labelled(path, ReadOptions(**options), task and Pairs(task))

    return read


@pytest.mark.parametrize(
    "header",
    [
        "anchor positive",
        "query passage",
        "question positive",
        "Anchor Positive Negative",
        "query pos neg",
        "text pair negative",
        "问题 正例 负例",
    ],
)
def test_the_usual_names_need_no_task(read, header):
    data = read(header)
    record, width = data.records[3], len(header.split())
    assert data.task == "embed" and len(data.records) == 30
    assert (record.text, record.pair, *record.negatives) == TEXTS[3][:width]


def test_an_id_is_no_label(read):
    assert read("query positive doc_id", map(str, range(30))).task == "embed"


@pytest.mark.parametrize("header", ["question answer", "sentence1 sentence2", "text pair"])
def test_two_texts_that_may_mean_something_else_need_the_task(read, header):
    with pytest.raises(BernieError, match="--task embed"):
        read(header)
    assert read(header, task="embed").records[0].pair == TEXTS[0][1]


def test_a_further_column_could_be_the_label(read):
    with pytest.raises(BernieError, match=r"category could be a label"):
        read("query positive category", "ab" * 15)
    assert read("query positive category", "ab" * 15, task="embed").records[0].value is None


def test_labelled_pairs_keep_their_task_and_name_the_option(read, capsys):
    assert read("sentence1 sentence2 label", GRADES).task == "classify"
    assert "--task embed" in capsys.readouterr().err
    assert read("query passage label", GRADES).task == "classify"


def test_flags_called_positive_and_negative_are_labels(read):
    flags = GRADES, GRADES[::-1], GRADES
    assert read("text positive negative neutral", *flags).task == "multilabel"


@pytest.mark.parametrize(
    "header", ["", "sentence1 sentence2 score", "question1 question2 is_duplicate"]
)
def test_grades_are_read(read, header):
    assert [r.value for r in read(header, GRADES, task="embed").records[:2]] == [0, 1]


def test_three_unnamed_texts_are_a_triplet(read):
    assert read("", task="embed").records[0].negatives == TEXTS[0][2:]


@pytest.mark.parametrize("header", ["", "premise hypothesis label"])
def test_classes_are_not_taken_for_matches(read, header):
    with pytest.raises(BernieError, match="'entailment' is not a number"):
        read(header, ["entailment", "contradiction"] * 15, task="embed")


@pytest.mark.parametrize("values", [GRADES, ["yes", "no", ""] * 10, ["0", "2", "1.5"] * 10])
def test_a_column_of_an_unusual_name_may_be_a_grade(read, capsys, values):
    with pytest.raises(BernieError, match="--label-column ok"):
        read("query passage ok", values, task="embed")
    assert read("query passage ok", values, task="embed", pair_column="passage").task == "embed"
    assert "every pair counts as a match" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("header", "classes"),
    [("text positive", "yes no unsure"), ("query positive", "yes no"), ("text pos", "a b c d e f")],
)
def test_classes_in_a_column_called_positive_are_classes(read, header, classes):
    assert read(header, classes.split() * 15).task == "classify"


def test_simcse_counts_from_zero(read):
    record = read("sent0 sent1 hard_neg", task="embed").records[0]
    assert (record.text, record.pair, *record.negatives) == TEXTS[0]


def test_cells_may_list_several_texts(tmp_path):
    rows = [
        {"query": q, "pos": [a, f"{a}!"], "neg": [{"title": "", "text": b}]} for q, a, b in TEXTS
    ]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    record, (_, answer, other) = read_labelled(path, ReadOptions()).records[0], TEXTS[0]
    assert (record.pair, record.more_pairs, record.negatives) == (answer, (f"{answer}!",), (other,))


def test_published_files(shared):
    def first(name, **options):
        data = read_labelled(shared / "data" / name, ReadOptions(**options), Pairs("embed"))
        return data.records[0]

    assert len(first("chip-cdn/CHIP-CDN_train.json").more_pairs) == 1
    assert first("stsb-zh/sts-b-train.txt").value == first("stsb/stsb-en-train.csv").value == 5
    assert first("mrpc/train.tsv").value == first("lcqmc/dev.txt").value == 1
    faq = first("medical-faq/internal-medicine.csv", encoding="gb18030", text_column="title")
    assert len(faq.text) < 20 < 100 < len(faq.pair) and faq.value is None
