"""Tables of every format give the same records, or a message that names the cause."""

import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labelled_files import read_labelled

from bernie.data.records import MAX_RECORD_CHARS
from bernie.errors import BernieError
from bernie.options import ReadOptions

ROWS = [("房间很干净", "1"), ('Loud, and "cheap"', "0"), ("NA", "1"), ("007", "0")]
HEADER = ("text", "label")


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.tsv", task=None, pair=None, **options):
        (path := tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
        return read_labelled(path, ReadOptions(**options), task, pair=pair)

    return read


def rows(data):
    return [(record.text, record.label) for record in data.records]


def table(lines, separator=",", **dialect):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **{"lineterminator": "\n", **dialect}).writerows(lines)
    return out.getvalue()


def workbook(*sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for lines in sheets:
        sheet = book.create_sheet()
        for line in lines:
            sheet.append(line)
    book.save(out)
    return out.getvalue()


LAYOUTS = {
    "clean": [HEADER, *ROWS],
    "capitals": [(" TEXT", "Label "), *ROWS],
    "chinese": [("评论内容", "标签"), *ROWS],
    "swapped": [row[::-1] for row in [HEADER, *ROWS]],
    "empty rows": [(), HEADER, (), ROWS[0], ("", ""), *ROWS[1:], ()],
    "title": [("Reviews",), ("Exported", "2024-01-01"), (), HEADER, *ROWS],
    "empty column": [(*row, "") for row in [HEADER, *ROWS]],
    "index": [("", *HEADER), *[(str(i), *row) for i, row in enumerate(ROWS)]],
    "header twice": [HEADER, *ROWS[:2], HEADER, *ROWS[2:]],
    "no header": ROWS,
    "unusual header": [("Verbatim", "Happy"), *ROWS],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("separator", ",\t;|")
def test_layouts_and_separators(read, layout, separator):
    assert rows(read(table(LAYOUTS[layout], separator), "a.csv")) == ROWS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_spreadsheet_layouts(read, layout):
    lines = [[int(c) if c in ("0", "1") else c or None for c in row] for row in LAYOUTS[layout]]
    assert rows(read(workbook(lines), "a.xlsx")) == ROWS


def test_the_sheet_with_a_header_is_read(read, capsys):
    assert rows(read(workbook([["About this file"]], [HEADER, *ROWS]), "a.xlsx")) == ROWS
    assert "has 2 sheets" in capsys.readouterr().err


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize("separator", ",\t")
def test_bom_line_ends_and_quoting(read, ending, separator):
    text = table([HEADER, *ROWS], separator, lineterminator=ending, quoting=csv.QUOTE_ALL)
    assert rows(read("\ufeff" + text, "A.TXT")) == ROWS


def test_excel_hint_and_padded_commas(read):
    assert rows(read("sep=;\n" + table([HEADER, *ROWS], ";"), "a.csv")) == ROWS
    assert rows(read('label, text\n1, "a, b"\n0, c\n', "a.csv")) == [("a, b", "1"), ("c", "0")]


def test_json_forms(read):
    items = [{"Text": text, "LABEL": int(label)} for text, label in ROWS]
    lines = "\ufeff" + "\r\n\r\n".join(map(json.dumps, items))
    indented = "\n".join(json.dumps(item, indent=1) for item in items)
    for name in ("a.json", "a.jsonl", "a.txt"):
        for text in (lines, indented, json.dumps(items), json.dumps({"data": items}, indent=1)):
            assert rows(read(text, name)) == ROWS


def test_archives(read):
    text, out = table([HEADER, *ROWS]), io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("inner/a.csv", text)
    assert rows(read(gzip.compress(text.encode()), "a.csv.gz")) == ROWS
    assert rows(read(out.getvalue(), "a.zip")) == ROWS


def test_missing_cells_of_typed_sources_are_counted_and_never_text(read, capsys):
    frame = pd.DataFrame([*[(t, int(v)) for t, v in ROWS], (None, 1), ("x", None)], columns=HEADER)
    for data in (frame, frame.convert_dtypes(), frame.to_dict("records")):
        assert rows(read_labelled(data, ReadOptions())) == ROWS
    assert rows(read(frame.to_parquet(), "a.parquet")) == ROWS
    notes = capsys.readouterr().err
    assert "want of a text: 1 (first: the DataFrame, row 5)" in notes
    assert "want of a label: 1 (first: the list, record 6)" in notes


def test_a_stray_quote_swallows_nothing(read):
    data = read('"太差了\t0\n还行\t1\n很好"\t1\n')
    assert rows(data) == [('"太差了', "0"), ("还行", "1"), ('很好"', "1")]


def test_a_quoted_tsv_cell_is_unquoted(read):
    lines = [HEADER, ('他说"好"', "1"), ("a\tb", "0"), ("one\n\ntwo", "1"), ("end", "0")]
    data = read(table(lines, "\t"))
    assert rows(data) == lines[1:]
    assert data.records[-1].where.endswith("a.tsv, line 7")
    assert rows(read(table([line[::-1] for line in lines], "\t"))) == lines[1:]


def test_a_bom_makes_no_phantom_class(read):
    assert rows(read("\ufefflabel\ttext\r\n1\t好\r\n")) == [("好", "1")]


def test_gbk_is_an_error_until_it_is_named(read):
    text = "text\tlabel\n" + "fine\t1\n" * 5000 + "很好\t0\n"
    with pytest.raises(BernieError, match=r"(?s)a.tsv, line 5002.*--encoding gb18030"):
        read(text.encode("gbk"))
    assert rows(read(text.encode("gbk"), encoding="gb18030")) == rows(read(text))


def test_data_that_resembles_a_header_is_kept(read):
    assert rows(read("content\tpos\nawful film\tneg\ngreat film\tpos\n"))[0] == ("content", "pos")
    assert len(read("why so\tquestion\nit is so\tstatement\nhow so\tquestion\n").records) == 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "", "is empty"),
        ("a.csv", "text,label\n\n", "is empty"),
        ("a.json", "[]", "is empty"),
        ("a.txt", "\n \n", "is empty"),
        ("a.csv", "text,day\ngood,2024-01-01\nbad,2024-01-01\n", "no column for the label"),
        ("a.csv", "text,label\ngood,\n", "no row has both"),
        ("a.csv", "text\ngood, really\n", "line 2: 2 cells, but the header has 1"),
        ("a.csv", "text,label\ngood,1\nbad, really,0\n", "line 3: 3 cells, but the header has 2"),
        ("a.tsv", "好\t1\n差\t0\n还行\n", "line 3: 1 cell, but other rows have 2"),
        ("a.csv", 'text,label\ngood,1\n"bad,0\nfine,1\n', "line 3: a quoted cell is not closed"),
        ("a.txt", "good\nbad\n", "There is one column"),
        ("a.tsv", "好\tn/a\n差\t0.5\n行\t1.5\n", "line 1: 'n/a' is not a number"),
        ("a.csv", "Said,Mood\n" + "good stay,up\nbad stay,down\n" * 2, "line 1 may be a header"),
        ("a.jsonl", '{"text": "a", "label": 1}\n{"text": \n', "line 2: not valid JSON"),
        ("a.json", '[\n{"text": "a",\n "label" 1}]', "line 3: not valid JSON"),
        ("a.jsonl", '{"text": "a\\ud83d", "label": 1}', "line 1: character 2 is half of a surr"),
        ("a.jsonl", '{"text": ["a"], "label": 1}', "line 1: expected a text"),
        ("a.jsonl", "[" * 100_000, "line 1: not valid JSON"),
        ("a.tsv", "text\tlabel".encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.xlsx", "text,label", "cannot be read as a spreadsheet"),
        ("a.parquet", "text,label", "cannot be read as Parquet"),
        ("a.csv.gz", "text,label", "damaged"),
        ("a.zip", "text,label", "cannot be opened"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(read, name, content, message):
    with pytest.raises(BernieError, match=message):
        read(content, name)


def test_bad_paths_and_encodings(tmp_path, read):
    for path, message in [(tmp_path, "folder"), ("no.csv", "no such"), ("no.xlsx", "no such")]:
        with pytest.raises(BernieError, match=message):
            read_labelled(path, ReadOptions())
    with pytest.raises(BernieError, match="Unknown --encoding"):
        read("a\t1", encoding="chinese-ish")


@pytest.mark.parametrize("separator", ",\t")
def test_the_size_limit(read, separator):
    def content(size):
        return table([HEADER, ("short", "0"), ("a" * size, "1")], separator)

    assert len(read(content(MAX_RECORD_CHARS)).records[1].text) == MAX_RECORD_CHARS
    for size in (MAX_RECORD_CHARS + 1, 17 * MAX_RECORD_CHARS):
        with pytest.raises(BernieError, match=r"line 3: the \w+ has over"):
            read(content(size))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(
        st.text("ab好 ,;|\"'\t\n\u2028", min_size=1).filter(str.strip), min_size=1, max_size=6
    ),
    st.sampled_from(",;\t"),
)
def test_what_a_csv_writer_writes_comes_back(tmp_path_factory, texts, separator):
    if separator == "\t":  # with both, a cell cannot be told from rows with stray quotes
        texts = [text.replace("\t", " ") if "\n" in text else text for text in texts]
    lines = [(text, str(i % 2)) for i, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_bytes(table([HEADER, *lines], separator).encode())
    assert rows(read_labelled(path, ReadOptions())) == lines


@pytest.mark.parametrize(
    ("header", "options"),
    [("text", {}), ("text", {"text_column": "text"}), ("mail", {"label_column": "spam"})],
)
def test_a_header_may_name_a_class(read, header, options):
    lines = [(f"hello there {i}", ["spam", "ham"][i % 2]) for i in range(8)]
    assert rows(read(table([(header, "spam"), *lines]), "a.csv", **options)) == lines


@pytest.mark.parametrize("classes", ["OBM", "OOOX"])
@pytest.mark.parametrize("text", ["it is {}", "房间很干净{}"])
def test_classes_that_resemble_tags(read, classes, text):
    lines = [(text.format(i), label) for i, label in enumerate(classes * 3)]
    assert rows(read(table([HEADER, *lines], "\t"))) == lines


def test_classes_are_printed_and_a_footer_stands_out(read, capsys):
    read(table([HEADER, *ROWS, ("合计", "4")], "\t"))
    notes = capsys.readouterr().err
    assert "3 labels: '1' (2), '0' (2), '4' (1)." in notes
    assert "line 6: no other row has the label '4'" in notes
