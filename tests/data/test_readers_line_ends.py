import pytest
from labelled_files import read_inputs

from bernie.data.corpus import read_documents
from bernie.options import ReadOptions


@pytest.fixture(params=[("a.csv", ","), ("a.tsv", "\t")], ids=["csv", "tsv"])
def table(request, tmp_path):
    name, mark = request.param
    rows = [f"id{mark}text", f'1{mark}"一\r\n\r\n二\n三\r四"', f"2{mark}五", ""]
    (tmp_path / name).write_bytes("\r\n".join(rows).encode())
    return tmp_path / name


def test_a_quoted_cell_keeps_its_line_ends(table):
    records = list(read_inputs(table, ReadOptions(), "tag"))
    assert [record.text for record in records] == ["一\r\n\r\n二\n三\r四", "五"]


def test_a_corpus_has_only_line_feeds(table):
    assert list(read_documents(table, ReadOptions())) == ["一\n\n二\n三\n四", "五"]
