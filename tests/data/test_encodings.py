"""--encoding NAME covers every data file, and FILE=NAME one."""

from pathlib import Path

import pytest

from bernie.cli import app
from bernie.data.corpus import read_documents, read_terms
from bernie.data.corpus.dialogues import read_dialogues
from bernie.data.readers import read_labelled
from bernie.data.triples import read_triples
from bernie.errors import BernieError
from bernie.options import ReadOptions


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus").mkdir()
    for name, text, encoding in [
        ("train.tsv", "很好\t1\n太差\t0\n", "gbk"),
        ("dev=1.tsv", "很好\t1\n太差\t0\n", "utf-8"),
        ("corpus/a.txt", "北京。", "gbk"),
        ("corpus/b.txt", "上海。", "utf-16"),
        ("talk.txt", "你好\n再见\n", "gbk"),
        ("facts.tsv", "张三\t住\t北京\n", "gbk"),
    ]:
        Path(name).write_text(text, encoding)


@pytest.mark.parametrize(
    "encoding",
    [
        ["gb18030", "dev=1.tsv=utf-8"],
        ("./dev=1.tsv=utf-8", "gb18030"),
        "corpus/../train.tsv=gb18030",
        {Path("train.tsv"): "gb18030"},
    ],
)
def test_each_file_has_its_own(encoding):
    options = ReadOptions(encoding=ReadOptions(encoding=encoding).encoding)
    for path in ("train.tsv", Path("dev=1.tsv").absolute()):
        assert [record.text for record in read_labelled(path, options).records] == ["很好", "太差"]


def test_the_flag_may_be_repeated():
    given = app.parse_args(
        ["predict", "m", "f", "--encoding", "gbk", "--encoding", "talk.txt=big5"]
    )[1]
    assert given.arguments["reading"].encoding == ("gbk", "talk.txt=big5")


@pytest.mark.parametrize("rest", ["gbk", "corpus=gbk"])
def test_a_file_inside_a_corpus_folder(rest):
    options = ReadOptions(encoding=[rest, "corpus/b.txt=utf-16"])
    assert list(read_documents("corpus", options)) == ["北京。", "上海。"]


def test_dialogues_triples_and_terms():
    options = ReadOptions(encoding=["utf-16", "talk.txt=gbk", "facts.tsv=gbk"])
    assert list(read_dialogues("talk.txt", options)) == ["你好\n再见"]
    assert read_triples("facts.tsv", options.encoding) == [("张三", "住", "北京")]
    assert read_terms(["talk.txt", "dev=1.tsv"], options.encoding) == [
        "你好",
        "再见",
        "很好",
        "太差",
    ]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("trian.tsv=gbk", "there is no file 'trian.tsv'"),
        ("=gbk", "there is no file ''"),
        ("train.tsv", "Give NAME or FILE=NAME"),
        ("train.tsv=", "Unknown --encoding ''"),
        (["gbk", "utf-8"], "both gbk and utf-8 for all files"),
        (["train.tsv=gbk", "./train.tsv=big5"], "both gbk and big5 for ./train.tsv"),
    ],
)
def test_mistakes(encoding, message):
    with pytest.raises(BernieError, match=message):
        ReadOptions(encoding=encoding)
