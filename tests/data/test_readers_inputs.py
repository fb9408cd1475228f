"""Prediction inputs: one record for each that comes in, in order."""

import io
import itertools
import tracemalloc

import pandas as pd
import pytest
from labelled_files import read_inputs

from bernie.data.records import MAX_RECORD_CHARS
from bernie.errors import BernieError
from bernie.options import ReadOptions


def read(data, task="classify", pair=None, labels=(), **options):
    return list(read_inputs(data, ReadOptions(**options), task, pair=pair, labels=labels))


def texts(records):
    return [r.text if r.pair is None else (r.text, r.pair) for r in records]


@pytest.fixture
def file(tmp_path):
    def file(name, content):
        (path := tmp_path / name).write_bytes(content.encode())
        return path

    return file


@pytest.mark.parametrize(
    "lines",
    [
        ["text", "", " good, really ", "", '"quoted"', ""],
        ["text,label", "a,1", "b,0"],
        ["one\ttab", "none", "none"],
        ["[sic] a", "{b}", "c\u2028d\x0ce"],
        ["Plan B"],
    ],
)
@pytest.mark.parametrize("task", ["classify", "tag", None])
def test_plain_lines_are_left_alone(file, lines, task):
    assert texts(read(file("a.txt", "\r\n".join(lines) + "\r\n"), task)) == lines


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", 'id,text,label\n7,"a, b",1\n8,,0\n', ["a, b", ""]),
        ("a.csv", 'text\n"a, b"\n\nc\n', ["a, b", "", "c"]),
        ("a.csv", "good\nbad\n", ["good", "bad"]),
        ("a.tsv", "good, yes\nbad, no\n", ["good, yes", "bad, no"]),
        ("a.txt", "好\t1\n差\t0\n", ["好", "差"]),
        ("a.txt", "好吗\t好不好\t1\n差吗\t几点\t0\n", [("好吗", "好不好"), ("差吗", "几点")]),
        (
            "a.jsonl",
            '{"text": "a"}\n\n{"text": null}\n{"text": "b", "pair": "c"}',
            ["a", "", ("b", "c")],
        ),
        ("a.jsonl", '{"said": "a"}\n{"said": "b", "n": 1}\n', ["a", "b"]),
        ("a.json", '["a", "b"]', ["a", "b"]),
        ("a.csv", "", []),
    ],
)
def test_files(file, name, content, expected):
    assert texts(read(file(name, content))) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Good, review\nBad, really\n", ["Good, review", "Bad, really"]),
        ("好,很好\n差,很差\n", ["好,很好", "差,很差"]),
        ("id,text\n1,a\n", ["a"]),
        ("text\tpair\na\tb\n", [("a", "b")]),
        ('{"text": "好"}\n', ["好"]),
    ],
)
def test_standard_input(monkeypatch, content, expected):
    monkeypatch.setattr("sys.stdin", stdin := io.TextIOWrapper(io.BytesIO(content.encode())))
    assert texts(read("-")) == expected
    assert not stdin.closed


def test_memory_is_quiet_and_keeps_ids(capsys):
    records = read(["a", ("b", "c"), {"id": 0, "text": "d", "label": "x"}, "", None])
    assert texts(records) == ["a", ("b", "c"), "d", "", ""]
    assert records[2].id == 0
    frame = pd.DataFrame({"id": [5, 6], "review": ["a", None]})
    assert [(record.id, record.text) for record in read(frame)] == [(5, "a"), (6, "")]
    assert texts(read(frame["review"])) == ["a", ""]
    assert texts(read([{"text": "a", "pair": None}], pair=False)) == ["a"]
    assert capsys.readouterr().err == ""


def test_questions_and_passages():
    rows = [{"question": "q", "context": "c"}, {"question": "q", "id": "t"}, "q"]
    assert texts(read(rows, "qa")) == [("q", "c"), ("q", ""), ("q", "")]
    ranked = read([rows[0], {"text": "q", "pair": "c"}], "rank")
    assert [record.passage for record in ranked] == [True, False]


def test_tokens(file):
    for data in (
        [{"tokens": ["北", "京"]}],
        file("a.txt", "北 B-LOC\n京 I-LOC\n"),
        file("b.txt", "北 京\tB-LOC I-LOC\n"),
        file("c.txt", "北\x02京\n"),
    ):
        (record,) = read(data, "tag")
        assert (record.text, record.words) == ("北京", [(0, 1), (1, 2)])


@pytest.mark.parametrize(
    ("data", "pair", "message"),
    [
        (["a", ("b", "c")], False, "input 2: two texts"),
        (["a"], True, "input 1: one text"),
        ([{"txt": "a"}], None, "input 1: found no column for the text"),
        ([3], None, "input 1: expected a text"),
        (["a\ud800"], None, "half of a surrogate pair"),
        (["a" * (MAX_RECORD_CHARS + 1)], None, "has over"),
        ([("a" * MAX_RECORD_CHARS, "b")], None, "has over"),
        ({"text": "a"}, None, "a list of records"),
    ],
    ids=range(8),
)
def test_faults_are_named(data, pair, message):
    with pytest.raises(BernieError, match=message):
        read(data, pair=pair)


def test_another_field_does_not_stand_in_for_a_missing_text(file):
    with pytest.raises(BernieError, match="line 2: the field 'text' is missing"):
        read(file("a.jsonl", '{"text": "a", "title": "t"}\n{"title": "t"}\n'))


def test_a_missing_file_fails_before_the_first_record_is_asked_for():
    with pytest.raises(BernieError, match="no such file"):
        read_inputs("no.txt", ReadOptions(), "classify")


def test_an_endless_iterable_streams():
    assert next(read_inputs(itertools.repeat("a"), ReadOptions(), None)).text == "a"


@pytest.mark.parametrize(
    ("name", "line"), [("a.txt", "{}"), ("a.csv", "{},1"), ("a.jsonl", '{{"text": "{}"}}')]
)
def test_memory_stays_flat(file, name, line):
    path = file(name, (line.format("word " * 200) + "\n") * 5000)
    tracemalloc.start()
    count = sum(1 for _ in read_inputs(path, ReadOptions(), "classify"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 5000
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    "keys", [("question", "passage"), ("query", "context"), ("问题", "上下文")]
)
def test_a_passage_is_known_by_any_usual_name(keys):
    assert read([dict(zip(keys, "qc", strict=True))], "rank")[0].passage


def test_a_misnamed_context_is_refused(file):
    with pytest.raises(BernieError, match=r"input 1: .* 'article' is not used"):
        read([{"question": "q", "article": "c"}], "qa")
    lines = '{"question": "q", "context": "c"}\n{"question": "q", "contxt": "c"}\n'
    with pytest.raises(BernieError, match=r"line 2: .* 'contxt' is not used"):
        read(file("a.jsonl", lines), "qa")


def test_tokens_never_replace_the_text(file):
    for data in (
        file("a.csv", "id,text,words\n1,张三住在北京,6\n"),
        [{"text": "张三住在北京", "words": 6}],
    ):
        assert [(r.text, r.words) for r in read(data, "tag")] == [("张三住在北京", None)]
    for tokens in (["Hi", ",", "Bob"], "Hi , Bob", [{"text": t} for t in ("Hi", ",", "Bob")]):
        (record,) = read([{"text": "Hi,  Bob", "tokens": tokens}], "tag")
        assert (record.text, record.words) == ("Hi,  Bob", [(0, 2), (2, 3), (5, 8)])
    with pytest.raises(BernieError, match="do not spell the text"):
        read([{"text": "Hi Bob", "tokens": ["hi", "bob"]}], "tag")


def test_a_header_is_taken_or_said_to_be_missing(file, capsys):
    titled = file("a.csv", "Hotel reviews\ntext\n很好\n太差\n")
    assert texts(read(titled, text_column="text")) == ["很好", "太差"]
    path = file("a.csv", "评价\n很好\n太差\n")
    assert texts(read(path, text_column="评价")) == ["很好", "太差"]
    assert "no header" not in capsys.readouterr().err
    assert len(read(path)) == 3
    assert "line 1 is read as data, since no header was found" in capsys.readouterr().err


def test_ids(file):
    path = file("a.csv", "user_id,label_id,reviewId,key,text\nu,1,a,k,好\nu,2,b,l,差\n")
    assert [record.id for record in read(path)] == ["a", "b"]
    assert [record.id for record in read(path, id_column="key")] == ["k", "l"]
    rows = [{"id": None, "text": "a"}, {"id": 2, "text": "b"}]
    assert [record.id for record in read(rows)] == ["", 2]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.tsv", "texts"])
@pytest.mark.parametrize("task", ["classify", "tag", None])
@pytest.mark.parametrize(
    "lines",
    [
        ["Vitamin B", "Vitamin E", "Type O", "Size M"],
        ["Type O", "Boeing B-52", "Type O"],
        ["good film", "bad film", "text", "nice"],
        ["quality", "price"],
        ["AC/DC TCP/IP", "and/or either/or", "km/h m/s"],
        ["Text 1", "Text 2", "Text 3"],
    ],
)
def test_texts_that_resemble_a_layout(file, name, task, lines):
    assert texts(read(file(name, "\n".join(lines)), task)) == lines


def test_tags_without_types_are_read_where_the_ending_says_so(file):
    assert texts(read(file("a.bmes", "北 B\n京 E\n\n好 S\n"), "tag")) == ["北京", "好"]


def test_words_with_the_models_tags_are_tokens(file):
    path = file("a.txt", "Ann/PER left/O\n" * 3)
    assert texts(read(path, "tag", labels=("O", "B-PER", "I-PER"))) == ["Ann left"] * 3


def test_only_the_first_row_is_a_header(file):
    pairs = [("is it so", "it is so"), ("text", "pair"), ("why not", "no reason")]
    content = "".join(f"{a},{b}\n" for a, b in pairs)
    assert texts(read(file("a.csv", content), pair=True)) == pairs
    assert texts(read(file("a.csv", "text,pair\n" + content), pair=True)) == pairs
    assert texts(read(file("a.csv", "n,text\n1,text\n"))) == ["text"]


def test_a_title_above_a_table_needs_an_option(file):
    path = file("a.csv", "Reviews,\nid,text\n1,good\n")
    with pytest.raises(BernieError, match=r"(?s)line 2 looks like the header.*--text-column"):
        read(path)
    assert texts(read(path, text_column="text")) == ["good"]


def test_the_models_labels_are_neither_a_header_nor_a_text(file):
    path = file("a.csv", "why so,question\nit is so,statement\n")
    assert texts(read(path, labels=("question", "statement"))) == ["why so", "it is so"]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("".join(f"Room {n} was lovely, thanks\n" for n in range(4)), 1),
        ("".join(f"房间{n}很好,{end}\n" for n, end in enumerate(["谢谢", "推荐"] * 2)), 1),
        ("".join(f"Well,room {n} was lovely\n" for n in range(4)), 1),
        ("Good, I think\nBad, on the whole\n", 1),
        ("text,\n" + "fine,\n" * 300 + "good, really\n", 302),
        ("fine\n" * 300 + "good, really\n", 301),
    ],
    ids=range(6),
)
def test_no_part_of_a_text_is_lost_to_a_comma(file, content, line):
    with pytest.raises(BernieError, match=rf"(?s)line {line}: .*double quotes"):
        read(file("a.csv", content), labels=("pos", "neg"))


def test_one_json_line_is_one_record_whatever_lists_it_holds(file):
    assert texts(read(file("a.jsonl", '{"said": "a", "spans": []}\n'))) == ["a"]
