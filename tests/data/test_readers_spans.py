"""Tags in other spellings, and offsets that were counted in other ways."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labelled_files import mentions, reader

from bernie.data.readers.offsets import Counting
from bernie.data.tag_schemes import spell
from bernie.errors import BernieError

WORDS = ["Ann", "Lee", "flew", "to", "Rome"]
SPELLINGS = ["B-PER I-PER - - B-LOC", "PER PER O O LOC", "PER PER - - LOC", "B-PER I-PER _ _ B-LOC"]


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def token_lines(tags, separator):
    return "".join(f"{word}{separator}{tag}\n" for word, tag in zip(WORDS, tags, strict=True))


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("form", ["tabs", "spaces", "lists", "token rows"])
def test_other_outside_tags_and_bare_types(read, spelling, form):
    tags = spelling.split()
    numbered = (f"{n},{line}" for n in (1, 2) for line in token_lines(tags, ",").splitlines(True))
    data = {
        "tabs": lambda: read((token_lines(tags, "\t") + "\n") * 2),
        "spaces": lambda: read((token_lines(tags, " ") + "\n") * 2),
        "lists": lambda: read([{"tokens": WORDS, "tags": tags}] * 2),
        "token rows": lambda: read("sentence_id,word,tag\n" + "".join(numbered), "a.csv"),
    }[form]()
    assert mentions(data) == [("PER", "Ann Lee"), ("LOC", "Rome")] * 2
    assert spell(data.records[0].spans, data.records[0].words, data.scheme) == tags


@pytest.mark.parametrize("spelling", SPELLINGS[:3])
def test_the_same_in_one_cell(read, spelling):
    data = read(f"{' '.join(WORDS)}\t{spelling}\n" * 2)
    assert mentions(data) == [("PER", "Ann Lee"), ("LOC", "Rome")] * 2


def test_without_an_outside_tag_each_token_stands_alone(read):
    data = read("Dr\tTITLE\nbig\tADJ\nred\tADJ\n.\tPUNCT\n\nGo\tVERB\n!\tPUNCT\n")
    assert mentions(data)[:3] == [("TITLE", "Dr"), ("ADJ", "big"), ("ADJ", "red")]


def test_words_with_classes_are_not_tokens(read):
    assert read("good\t+\nbad\t-\nvile\t-\n\nfine\t+\ngrim\t-\n").task == "classify"
    assert read("cat\tpet\ndog\tpet\n\nvan\tcar\nbus\tcar\n").task == "classify"
    with pytest.raises(BernieError, match="--task tag, or --task classify"):
        read("cat\tpet\nvan\tcar\n\ndog\tpet\nbus\tcar\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ann PER\nand O\nBo B-PER\nor O\nCy PER\nleft O\n", "line 3: 'B-PER' is not a tag"),
        ("Ann B-PER\nand O\nthen -\nBo B-PER\n", "line 3: '-' is not a tag"),
        ("word,tag\n" + "in,-\nto,-\nRome,B-LOC\n" * 2, "every sentence has one token"),
        (
            "text\tlabel\n" + '去苏州\t[[1, 3, "L"]]\n' * 2 + "你好\t无\n",
            "line 4: '无' is not a tag",
        ),
        ("text,n,label\n" + "in,a,-\nto,b,-\nRome,c,LOC\n" * 2, "every sentence has one token"),
        ("text,class\n" + "in,-\nto,-\nRome,LOC\n" * 2, "a token with its tag"),
        ([{"tokens": ["Ann", "Lee"], "tags": ["b-per", "i-per"]}], "'b-per' is not a tag"),
    ],
)
def test_mixed_spellings_are_refused(read, content, message):
    with pytest.raises(BernieError, match=message):
        read(content)


def test_weibo_places_are_not_text(read):
    (record,) = read("去0\tO\n苏0\tB-GPE.NAM\n州1\tI-GPE.NAM\n10\tO\n21\tO\n天0\tO\n").records
    assert (record.text, record.spans) == ("去苏州12天", [("GPE.NAM", 1, 3)])
    assert read("A1 O\nB2 B-X\n").records[0].text == "A1 B2"


def test_spans_are_trimmed(read, capsys):
    data = read(
        [{"text": "to  Rome\u3000now", "label": [[2, 9, "LOC"], [4, 8, "LOC"], [2, 3, "X"]]}]
    )
    assert data.records[0].spans == [("LOC", 4, 8)]
    assert "hold only spaces: 1" in capsys.readouterr().err


@pytest.mark.parametrize("mention", ["New York", "New \\nYork"])
def test_a_mention_may_have_its_spaces_collapsed(read, mention):
    span = {"start": 3, "end": 12, "text": mention, "labels": ["LOC"]}
    assert mentions(read([{"text": "in New \nYork", "label": [span]}])) == [("LOC", "New \nYork")]


CHINESE = [("{0}{0}我们搬到", "南京", "居住很久了"), ("你好{0}他在", "武汉", "读书三年")]
ENGLISH = [("Hi{0}{0}we love ", "Lisbon", " in spring"), ("Well{0}go to ", "Oslo", " with them")]


def counted(parts, written, count):
    """Rows whose texts hold `written`, and whose offsets count it as `count` characters."""
    starts = [len(before.format("x" * count)) for before, _, _ in parts]
    return [
        {"text": before.format(written) + name + after, "label": [[at, at + len(name), "LOC"]]}
        for (before, name, after), at in zip(parts, starts, strict=True)
    ]


@pytest.mark.parametrize("parts", [CHINESE, ENGLISH])
@pytest.mark.parametrize("written", ["🦩", "\r\n", "\n"])
@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("separator", [None, ",", "\t"])
def test_the_spans_show_how_offsets_count(read, parts, written, count, separator):
    content = counted(parts, written, count)
    if separator:
        lines = [("text", "label"), *((row["text"], json.dumps(row["label"])) for row in content)]
        csv.writer(out := io.StringIO(), delimiter=separator).writerows(lines)
        content = out.getvalue()
    assert mentions(read(content, "a.csv")) == [("LOC", name) for _, name, _ in parts]


def test_offsets_in_doubt_ask_for_the_option(read):
    rows = [{"text": "🦩🦩 a b c", "label": [[5, 6, "X"]]}]
    with pytest.raises(BernieError, match=r"(?s)line 1: .*UTF-16.*--offsets utf-16"):
        read(rows)
    assert mentions(read(rows, offsets="utf-16")) == [("X", "a")]
    assert mentions(read(rows, offsets="characters")) == [("X", "b")]
    rows = [{"text": "🦩🦩 a b c", "label": [{"start": 5, "end": 6, "type": "X", "text": "a"}]}]
    assert mentions(read(rows)) == [("X", "a")]


def test_one_bad_offset_does_not_move_the_others(read):
    rows = [*counted(ENGLISH, "\n", 1), {"text": "in\nRome", "label": [[4, 8, "LOC"]]}]
    with pytest.raises(BernieError, match="line 3: 'LOC' at 4-8 is no entity"):
        read(rows)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(["a", "京", "🦩", "\n", "\r\n"])), st.sampled_from([1, 2]))
def test_counting_agrees_with_encoding_the_text(pieces, line_break):
    index = Counting(True, line_break).converter("".join(pieces))
    for end in range(len(pieces) + 1):
        before = "".join(pieces[:end])
        saved = before.replace("\r\n", "\n").replace("\n", "x" * line_break)
        assert index(len(saved.encode("utf-16-le")) // 2) == len(before)
