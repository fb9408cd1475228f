"""Workbooks, Parquet and archives."""

import io
import tracemalloc
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from labelled_files import read_inputs, read_labelled

from bernie.data.corpus import read_documents, read_terms
from bernie.errors import BernieError
from bernie.options import ReadOptions

DATA = [("text", "label"), ("房间很干净", "pos"), ("太差了", "neg")]
TEXTS = ["房间很干净", "太差了"]
LEGEND = [("label", "description"), ("pos", "The guest liked it"), ("neg", "The guest did not")]


@pytest.fixture
def workbook(tmp_path):
    def save(cells=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for place, value in dict(cells).items():
            sheet[place] = value
        book.save(path := tmp_path / "a.xlsx")
        return path

    return save


def inputs(path, **options):
    return [record.text for record in read_inputs(path, ReadOptions(**options), "classify")]


def examples(path, **options):
    return [record.text for record in read_labelled(path, ReadOptions(**options)).records]


def documents(path, **options):
    return list(read_documents(path, ReadOptions(**options)))


each_reader = pytest.mark.parametrize("read", [inputs, examples, documents])


@each_reader
def test_a_legend_is_not_the_data(workbook, read):
    assert read(workbook(Legend=LEGEND, Data=DATA)) == TEXTS
    assert read(workbook(Key=LEGEND, Data=DATA), text_column="text") == TEXTS


@each_reader
def test_sheets_that_could_all_be_the_data_are_named(workbook, read):
    path = workbook(First=LEGEND, Empty=[], Third=DATA)
    with pytest.raises(BernieError, match=r"(?s)'First', 'Third'\..*--sheet"):
        read(path)
    assert read(path, sheet="third") == read(path, sheet="3") == read(path, sheet=3) == TEXTS
    with pytest.raises(BernieError, match=r"--sheet Data is not there.*'Third'"):
        read(path, sheet="Data")


@each_reader
@pytest.mark.parametrize(("value", "shown"), [("#N/A", "#N/A"), ("=A2&A2", "a formula without")])
def test_a_cell_without_a_value_stops_only_a_column_that_is_read(workbook, read, value, shown):
    with pytest.raises(BernieError, match=f"row 3: the cell in column text holds {shown}"):
        read(workbook({"A3": value}, Data=DATA))
    assert read(workbook({"C1": "lookup", "C2": value, "C3": "found"}, Data=DATA)) == TEXTS


def test_an_error_value_is_no_label_and_no_term(workbook):
    with pytest.raises(BernieError, match="row 2: the cell in column label holds #REF!"):
        examples(workbook({"B2": "#REF!"}, Data=DATA))
    with pytest.raises(BernieError, match=r"row 2: .* holds #REF!"):
        read_terms(workbook(Data=[("阿司匹林",), ("#REF!",)]))


@pytest.mark.parametrize("place", ["A100000", "XFD100000", "XFD2"])
def test_a_space_in_a_far_cell_changes_nothing(workbook, place):
    assert inputs(workbook({place: " "}, Data=[row[:1] for row in DATA])) == TEXTS


def test_cells_are_read_as_they_show(workbook):
    path = workbook(
        Data=[("id", "text"), (date(2024, 1, 2), "a_x000D_\n_xD83E__xDDA9_"), (7, 0.5), (8, True)]
    )
    records = read_inputs(path, ReadOptions(), "classify")
    assert [(r.id, r.text) for r in records] == [
        ("2024-01-02", "a\r\n🦩"),
        ("7", "0.5"),
        ("8", "true"),
    ]


def test_a_workbook_whose_styles_openpyxl_refuses_still_opens(workbook, tmp_path):
    with (
        zipfile.ZipFile(workbook({"A3": "#N/A"}, Data=DATA)) as source,
        zipfile.ZipFile(path := tmp_path / "b.xlsx", "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"</fills>", b"<fill/></fills>"))
    with pytest.raises(TypeError):
        openpyxl.load_workbook(path)
    with pytest.raises(BernieError, match="row 3: the cell in column text holds #N/A"):
        inputs(path)


def parquet(**columns):
    table = pa.table({"text": TEXTS, "label": ["pos", "neg"]} | columns)
    pq.write_table(table, out := io.BytesIO())
    return out.getvalue()


@each_reader
def test_times_that_python_cannot_hold_do_no_harm(tmp_path, read):
    late = pa.array([2**60, 1], pa.timestamp("us"))
    content = parquet(seen=late, nested=pa.StructArray.from_arrays([late], ["at"]))
    (path := tmp_path / "a.parquet").write_bytes(content)
    assert read(path) == TEXTS


@pytest.mark.parametrize("kind", [np.float32, np.int64])
def test_unused_vectors_are_not_converted(tmp_path, kind):
    rows, width = 4000, 256
    vectors = pa.FixedSizeListArray.from_arrays(np.arange(rows * width, dtype=kind), width)
    content = parquet(v=vectors, text=TEXTS * (rows // 2), label=["pos", "neg"] * (rows // 2))
    (path := tmp_path / "a.parquet").write_bytes(content)
    tracemalloc.start()
    count = len(examples(path, text_column="1"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == rows
    assert peak < rows * width * 8  # a Python number takes 32 bytes


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a.xlsx", "a.parquet"])
def test_a_zipped_file_reads_as_it_does_unzipped(tmp_path, workbook, name):
    content = {
        "a.txt": b"id,text\n1,a\n",
        "a.csv": b'text\n"a, b"\n',
        "a.json": b'["a", "b"]',
        "a.xlsx": workbook(Data=DATA).read_bytes(),
        "a.parquet": parquet(),
    }[name]
    (tmp_path / name).write_bytes(content)
    with zipfile.ZipFile(tmp_path / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"folder/{name}", content)
    assert inputs(tmp_path / "data.zip") == inputs(tmp_path / name) != []


def test_a_zipped_line_has_the_same_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("bernie.data.readers.sources.MAX_LINE_CHARS", 100)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "short\n" + "a" * 200)
    with pytest.raises(BernieError, match="line 2: the line has over 100"):
        inputs(tmp_path / "a.zip")
