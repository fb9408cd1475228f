import bz2
import gzip
import json

import pandas as pd
import pytest

from bernie.data.corpus import read_dialogues, read_documents, read_terms
from bernie.data.corpus.documents import MAX_DOCUMENT_CHARS
from bernie.data.corpus.sources import digest
from bernie.data.triples import read_triples
from bernie.errors import BernieError
from bernie.options import ReadOptions


def read(sources, reader=read_documents, **options):
    return list(reader(sources, ReadOptions(**options)))


def write(folder, name, text, encoding="utf-8"):
    data = text.encode(encoding)
    compress = {"gz": gzip.compress, "bz2": bz2.compress}.get(name.split(".")[-1], bytes)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(compress(data))
    return folder / name


DOCUMENTS = ["一。\n二。", "三。"]
JSONL = "".join(json.dumps({"title": "x", "text": text}) + "\n" for text in DOCUMENTS)
WIKI = '<doc id="1" title="a & b">\n一。\n\n二。\n</doc>\n<doc id="2">\n三。\n</doc>\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeff\n一。\r\n二。\r\n \r\n\r\n三。"),
        ("a.txt.gz", "一。\n二。\n\n三。\n"),
        ("a.jsonl", JSONL),
        ("a.jsonl.gz", JSONL),
        ("wiki_00", JSONL),
        ("wiki_00", WIKI),
        ("wiki_00.bz2", WIKI),
        ("a.jsonl", JSONL.replace('"text"', '"Text"')),
        ("a.jsonl", JSONL.replace('"text"', '"正文"')),
        ("a.jsonl", '{"text_a": "一。", "text_b": "二。"}\n{"text_a": "三。"}\n'),
        ("a.json", json.dumps([{"content": text} for text in DOCUMENTS], indent=1)),
        ("a.csv", 'label,text\n1,"一。\n二。"\n0,三。\n'),
    ],
)
def test_formats(tmp_path, name, text):
    assert read([write(tmp_path, name, text)]) == DOCUMENTS


def test_data_in_memory(capsys):
    assert read([{"text": text} for text in DOCUMENTS]) == DOCUMENTS
    assert read(pd.DataFrame({"正文": [*DOCUMENTS, None]}), text_column="正文") == DOCUMENTS
    assert "without text: 1 " in capsys.readouterr().err


def test_a_folder_has_a_document_in_each_file(tmp_path):
    for name, text in [("b", "三。"), ("a", "一。\n二。"), (".hidden", "x"), ("LICENSE", "x")]:
        write(tmp_path, name, text)
    assert read(tmp_path) == DOCUMENTS


def test_encoding(tmp_path):
    path = write(tmp_path, "a.txt", "一。\n二。\n\n三。", "gbk")
    assert read(path, encoding="gb18030") == DOCUMENTS
    with pytest.raises(BernieError, match=r"(?s)line 1.*gb18030"):
        read(path)


@pytest.mark.parametrize(
    ("text", "count", "said"),
    [
        ("很好。再来。\n" * 300, 300, "each line"),
        ("一句话。\n" * 100, 10, "every 10 lines"),
        ("书名\n\n" + "一句话。\n" * 3200, 105, "every 31 lines"),
        ("一句话。" * 5000, 6, "4,000 characters"),
    ],
    ids=["texts", "sentences", "title", "one-line"],
)
def test_a_file_without_blank_lines_is_parted(tmp_path, capsys, text, count, said):
    documents = read(write(tmp_path, "a.txt", text))
    assert len(documents) == count
    assert "".join(documents).replace("\n", "") == text.replace("\n", "")
    assert said in capsys.readouterr().err


def test_a_huge_document_is_cut_at_sentences(capsys):
    text = "这是一句话吧。" * 40_000
    parts = read([{"text": text}])
    assert "".join(parts) == text
    assert all(len(part) <= MAX_DOCUMENT_CHARS and part.endswith("。") for part in parts)
    assert "cut into" in capsys.readouterr().err


def test_wrapped_lines_are_joined(tmp_path):
    path = write(tmp_path, "a.txt", "It was a\ndark night.\nIt rained.\n\nlower case\nlines")
    assert read(path) == ["It was a dark night.\nIt rained.", "lower case\nlines"]


def test_web_noise():
    text = "&nbsp&nbsp;涨&nbsp5&gt;3 R&D ?a=1&copy=2\ud83d"
    assert read([{"text": text}]) == ["涨\xa05>3 R&D ?a=1&copy=2\ufffd"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", JSONL + '{"text": "x\n', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", JSONL + '{"other": "x"}\n', "line 3: found no column for the text"),
        ("a.jsonl", JSONL + '{"text": 5}\n', "line 3: expected text"),
        ("wiki", WIKI + "<doc id=3>\nx\n", "line 9: this <doc> has no </doc>"),
        ("wiki", WIKI + "x\n", "line 9: text outside"),
    ],
)
def test_a_bad_row_is_named(tmp_path, name, text, message):
    with pytest.raises(BernieError, match=message):
        read(write(tmp_path, name, text))


def test_missing_sources(tmp_path):
    for source, message in [(tmp_path / "x", "no such file"), (tmp_path, "no data files")]:
        with pytest.raises(BernieError, match=message):
            read([source])


CHAT = [("system", "Be kind"), ("user", "a"), ("user", "b"), ("assistant", "c")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "a b __eou__ c __eou__\n" * 2),
        ("a.txt", "a b\tc\n" * 2),
        ("a.txt", "a b\nc\n\n" * 2 + "alone\n"),
        ("a.jsonl", '{"turns": ["a\\nb", "c"]}\n' * 2),
        ("a.jsonl", '["a b", "c"]\n' * 2),
        ("a.txt", "A:\ta b\nB:\tc\n\n" * 2),
        ("a.txt", "甲：a\n甲：b\n乙：c\n\n" * 2),
        ("a.csv", "query,response\n" + "a b,c\n" * 2),
        ("a.csv", "id,query,response\n1,a b,c\n2,a b,c\n"),
        ("a.csv", "a b,c,\n" * 2),
        ("a.tsv", "query\tresponse\n" + "a b\tc\n" * 2),
        ("a.json", json.dumps([["a b", "c"]] * 2)),
        ("a.json", json.dumps([{"messages": [{"role": r, "content": t} for r, t in CHAT]}] * 2)),
    ],
)
def test_dialogue_formats(tmp_path, name, text):
    assert read(write(tmp_path, name, text), read_dialogues) == ["a b\nc"] * 2


def test_documents_are_not_dialogues(tmp_path):
    with pytest.raises(BernieError, match="line 1: not a dialogue"):
        read(write(tmp_path, "a.jsonl", JSONL), read_dialogues)


def test_terms(tmp_path):
    write(tmp_path, "a.txt", "\ufeff北京 \t 12\r上海\t3?\r\rApollo 11\n云计算 5 n\n")
    write(tmp_path, "b.csv", '"Yes, Minister",3\n')
    assert read_terms([tmp_path]) == ["北京", "上海", "Apollo 11", "云计算", "Yes, Minister"]
    with pytest.raises(BernieError, match="no terms"):
        read_terms([write(tmp_path, "c.txt", "\n")])


@pytest.mark.parametrize(
    ("folder", "count"),
    [("cctv-news", 16_478), ("sogou-news", 3980), ("wikipedia-zh", 64), ("wikipedia-en", 1321)],
)
def test_public_corpora(shared, capsys, folder, count):
    documents = read([shared / "data" / folder])
    blank = folder == "sogou-news"  # one row is only spaces
    assert len(documents) + blank == count
    assert ("without text: 1 " in capsys.readouterr().err) == blank
    assert not any("&nbsp" in text or "</doc>" in text for text in documents)


@pytest.mark.parametrize(
    ("folder", "count", "turns"), [("kdconv", 900, 19_058), ("dailydialog", 2000, 15_809)]
)
def test_public_dialogues(shared, folder, count, turns):
    dialogues = read(shared / "data" / folder, read_dialogues)
    assert (len(dialogues), sum(text.count("\n") + 1 for text in dialogues)) == (count, turns)


def test_public_lexicon(shared):
    terms = read_terms([shared / "data" / "thuocl"])
    assert len(terms) == 157_172
    assert {"字符串", "柴塔村", "丁香", "浙江省地质灾害防治管理办法"} <= set(terms)


def test_column_options_apply_to_every_table(tmp_path):
    path = write(tmp_path, "a.jsonl", '{"title": "甲。", "content": "乙。"}\n')
    assert read(path) == ["乙。"]
    assert read(path, text_column="title", pair_column="content") == ["甲。\n乙。"]
    write(tmp_path, "b.txt", "label\tcontent\n1\t丙。\n0\t丁。\n")
    write(tmp_path, "c.txt", "戊,己。\n庚,辛。\n")
    assert read(tmp_path, text_column="content") == ["乙。", "丙。", "丁。", "戊,己。\n庚,辛。"]


def test_linked_folders_are_read_once(tmp_path, capsys):
    folder = write(tmp_path, "notes/a.txt", "甲。").parent
    (folder / "more").symlink_to(write(tmp_path, "other/b.txt", "乙。").parent)
    (folder / "more" / "back").symlink_to(folder)
    (folder / "gone").symlink_to(tmp_path / "nothing")
    assert read(folder) == ["甲。", "乙。"]
    notes = capsys.readouterr().err
    assert "already read" in notes and "broken links" in notes


@pytest.mark.parametrize("mark", ["bernie.json", "resume/settings.json"])
def test_a_run_inside_a_corpus_is_left_out(tmp_path, capsys, mark):
    write(tmp_path, "a.txt", "甲。")
    before = digest(tmp_path)
    write(tmp_path, f"run/{mark}", "{}")
    write(tmp_path, "run/vocab.txt", "[PAD]")
    assert (read(tmp_path), digest(tmp_path)) == (["甲。"], before)
    assert "Bernie run or model: 1" in capsys.readouterr().err


def test_a_table_of_single_turns_is_refused(tmp_path):
    with pytest.raises(BernieError, match="a turn in each row"):
        read(write(tmp_path, "a.csv", "speaker,text\nA,你好\nB,你好啊\n"), read_dialogues)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "id,term\n1,阿司匹林\n2,布洛芬\n"),
        ("a.csv", ",term\n0,阿司匹林\n1,布洛芬\n"),
        ("a.csv", "term\n阿司匹林\n布洛芬\n"),
        ("a.csv", "1,阿司匹林\n2,布洛芬\n"),
        ("a.csv", "药名;次数\n阿司匹林;10\n布洛芬;5\n"),
        ("a.txt", "阿司匹林,10\n布洛芬,5\n"),
        ("a.txt", "阿司匹林，10\n布洛芬\u30005\n"),
        ("a.txt", "阿司匹林 nz\n布洛芬 3 n\n"),
        ("a.tsv", '"阿司匹林"\t3\n"布洛芬"\t4\n'),
        ("a.json", '["阿司匹林", "布洛芬"]'),
        ("a.jsonl", '{"id": 1, "词": "阿司匹林"}\n{"id": 2, "词": "布洛芬"}\n'),
    ],
)
def test_term_formats(tmp_path, capsys, name, text):
    assert read_terms(write(tmp_path, name, text)) == ["阿司匹林", "布洛芬"]
    assert "2 terms (first: '阿司匹林', '布洛芬')" in capsys.readouterr().err


def test_terms_that_resemble_columns_stay_whole(tmp_path):
    for terms in (
        ["text", "Apollo 11", "维生素 C", "维生素B12"],
        ["Paris, Texas", "Yes, Minister"],
    ):
        assert read_terms(write(tmp_path, "a.txt", "\n".join(terms))) == terms
    with pytest.raises(BernieError, match="no field for the term"):
        read_terms(write(tmp_path, "a.json", '{"阿司匹林": 10, "布洛芬": 5}'))
    with pytest.raises(BernieError, match=r"(?s)line 1: .*--encoding \S+a.txt=gb18030"):
        read_terms(write(tmp_path, "a.txt", "阿司匹林", "gbk"))


def test_triples_in_any_table(tmp_path):
    triple = ("电影", "类型", "喜剧, 爱情")
    frame = pd.DataFrame([triple], columns=["head", "relation", "tail"])
    frame[["tail", "head", "relation"]].to_csv(tmp_path / "a.csv")
    frame.to_csv(tmp_path / "b.csv", header=False, index=False)
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    assert [read_triples(path) for path in tmp_path.iterdir()] == [[triple]] * 4
