"""Tagging data: tokens become a text, and tags or offsets become character spans."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labelled_files import read_labelled

from bernie.data.tag_schemes import spell
from bernie.errors import BernieError
from bernie.options import ReadOptions


@pytest.fixture
def read(tmp_path):
    def read(data, task=None, **options):
        if isinstance(data, str):
            (path := tmp_path / "a.txt").write_bytes(data.encode())
            data = path
        return read_labelled(data, ReadOptions(**options), task).records

    return read


@pytest.mark.parametrize(
    "data",
    [
        "在 O\n北 B-LOC\n京 I-LOC\n",
        "\ufeff在\tO\r\n北\tI-LOC\r\n京\tI-LOC\r\n\r\n\r\n",
        "-DOCSTART- -X- O O\n\n# id = 1\n在 P O\n北 N B-LOC\n京 N E-LOC",
        "word\ttag\n在\tO\n北\tB_LOC\n京\tM_LOC\n",
        "1 在 O\n2 北 B-LOC\n3 京 L-LOC\n",
        "0\t在\x02北\x02京\tO\x02B-LOC\x02I-LOC\n",
        "text_a\tlabel\n在\x02北\x02京\tO\x02B-LOC\x02I-LOC\n",
        "在 北 京\tO B-LOC I-LOC\n",
        "在北京\tO B-LOC I-LOC\n",
        "tokens,ner_tags\n\"['在', '北京']\",\"['O', 'S-LOC']\"\n",
        [{"tokens": ["在", "北京"], "tags": ["O", "B-LOC"]}],
        [{"text": "在北京", "label": {"LOC": {"北京": [[1, 2]]}}}],
        [{"text": "在北京", "label": [[1, 3, "LOC"]]}],
        [{"text": "在北京", "entities": [{"start_offset": 1, "end_offset": 3, "label": "LOC"}]}],
        [{"text": "在北京", "spans": [{"start": 1, "end": 2, "type": "LOC", "text": "北京"}]}],
    ],
)
def test_every_layout_gives_the_same_spans(read, data):
    (record,) = read(data)
    assert (record.text, record.spans) == ("在北京", [("LOC", 1, 3)])


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (list("3月用CT"), "3月用CT"),
        (["New", "York", "."], "New York ."),
        (["我", "用", "iPhone", "15", "拍照"], "我用iPhone 15拍照"),
        (["a", "b"], "a b"),
    ],
)
def test_tokens_are_joined_as_they_were_written(read, tokens, text):
    assert read([{"tokens": tokens, "tags": ["O"] * len(tokens)}])[0].text == text


def test_spaces_and_hashes_can_be_tokens(read):
    assert read("好 O\n  O\n\u3000 O\n# O\n京 S-LOC\n")[0].text == "好 \u3000#京"


def test_a_conll_column_can_be_chosen(read):
    (record,) = read("Rome B-NP B-LOC\nfell B-VP O\n", label_column="2")
    assert [span.type for span in record.spans] == ["NP", "VP"]


def test_conll_columns_by_name(read):
    data = "word chunk ner\nRome B-NP B-LOC\nfell B-VP O\n"
    (record,) = read(data, text_column="word", label_column="chunk")
    assert (record.text, [span.type for span in record.spans]) == ("Rome fell", ["NP", "VP"])
    for option, message in [("0", "not there"), ("other", "not there"), ("3", "both the tokens")]:
        with pytest.raises(BernieError, match=message):
            read(data, text_column=option)


def test_offsets_index_the_text_beside_the_tokens(read):
    (record,) = read([{"text": "(Bob)", "tokens": ["(", "Bob", ")"], "tags": ["O", "B-PER", "O"]}])
    assert (record.text, record.spans) == ("(Bob)", [("PER", 1, 4)])


@pytest.mark.parametrize("tags", ["BES", "BME", "BIB"])
def test_tags_without_a_type_are_spelled_as_given(tags):
    data = read_labelled([{"tokens": list("北京好"), "tags": list(tags)}], ReadOptions(), "tag")
    assert spell(data.records[0].spans, data.records[0].words, data.scheme) == list(tags)


def test_a_text_without_entities_is_kept(read):
    rows = [{"text": "好", "label": []}, {"text": "在北京", "label": [[1, 3, "LOC"]]}]
    assert [record.spans for record in read(rows)] == [[], [("LOC", 1, 3)]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("在 O\n北 B-LOC\n京 I-LOC\n了\n", "line 4: expected a token and its tag"),
        ("在 O\n北 B-LOC\n京 LOC\n了 O\n", "line 3: 'LOC' is not a tag"),
        ("word,tag\n" + "in,O\nRome,B-LOC\n" * 3, "every sentence has one token"),
        ([{"tokens": ["a", "b"], "tags": ["O"]}], "record 1: 2 tokens but 1 tags"),
        ([{"tokens": ["a"], "ner_tags": [0]}], "Replace the numbers by their names"),
        ([{"text": "北京", "label": [[1, 3, "LOC"]]}], "text of 2 characters"),
        ([{"text": "在北京", "label": {"LOC": {"北京": [[0, 1]]}}}], "'北京' is not at 0-1"),
        ([{"text": "北京", "label": [[0, 2]]}], "cannot read the entities"),
    ],
)
def test_faults_are_named(read, data, message):
    with pytest.raises(BernieError, match=message):
        read(data)


TAGS = ["O", *(f"{prefix}-{kind}" for prefix in "BIMES" for kind in ("X", "Y-Z"))]
TOKENS = st.text("aZ9北京，🦩", min_size=1, max_size=3)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.tuples(TOKENS, st.sampled_from(TAGS)), min_size=1, max_size=10))
def test_spans_agree_with_seqeval(sentence):
    from seqeval.metrics.sequence_labeling import get_entities

    tokens, tags = map(list, zip(*sentence, strict=True))
    (record,) = read_labelled([{"tokens": tokens, "tags": tags}], ReadOptions(), "tag").records
    assert [record.text[start:end] for start, end in record.words] == tokens
    assert record.spans == [
        (kind, record.words[first][0], record.words[last][1])
        for kind, first, last in get_entities([tag.replace("M-", "I-") for tag in tags])
    ]
