"""Results in a file: other programs read them rightly, and so does Bernie."""

import csv
import json
from datetime import date

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labelled_files import read_inputs, read_labelled

import bernie
from bernie.data.records import Span
from bernie.errors import BernieError
from bernie.options import ReadOptions

each_format = pytest.mark.parametrize("ending", [".jsonl", ".parquet", ".xlsx", ".csv"])
PIECES = ["好", "a", " ", ",", '"', "'", "=1", "-", "#N/A", "\r", "\n", "\x02", "_x0041", "_", "🦩"]
RESULTS = [
    {"label": "好评", "scores": {"好评": 0.75, "差评": 0.25}},
    {"id": "=1+1", "label": "差评", "scores": {"好评": 0.5, "差评": 0.5}, "unreadable": True},
]
HEADER = ["id", "label", "scores.好评", "scores.差评", "unreadable"]


@pytest.fixture
def write(tmp_path):
    def write(results, ending, **options):
        count = bernie.write_results(iter(results), path := tmp_path / f"out{ending}", **options)
        assert count == len(results)
        return path

    return write


def test_a_csv_has_the_mark_that_excel_needs(write):
    text = write(RESULTS, ".csv").read_text("utf-8")
    assert text[0] == "\ufeff"
    assert list(csv.reader(text[1:].splitlines())) == [
        HEADER,
        ["", "好评", "0.75", "0.25", "False"],
        ["'=1+1", "差评", "0.5", "0.5", "True"],
    ]


def test_a_workbook_has_texts_and_numbers_but_no_formulas(write):
    sheet = openpyxl.load_workbook(write([*RESULTS, {"id": 10**17 + 1}], ".xlsx")).active
    assert [list(row) for row in sheet.values] == [
        HEADER,
        [None, "好评", 0.75, 0.25, False],
        ["=1+1", "差评", 0.5, 0.5, True],
        ["100000000000000001", None, None, None, False],
    ]
    assert sheet["A3"].data_type == "s"


def test_jsonl_has_the_objects_as_they_are(write):
    lines = write(RESULTS, ".jsonl").read_text("utf-8").splitlines()
    assert list(map(json.loads, lines)) == RESULTS


@pytest.mark.parametrize("batch", [1, 1000])
def test_parquet_takes_its_types_from_all_results(write, monkeypatch, batch):
    monkeypatch.setattr("bernie.data.result_parquet._BATCH_VALUES", batch)
    monkeypatch.setattr("bernie.data.result_parquet._GROUP_BYTES", batch)
    found, vector = [{"type": "LOC", "start": 1}], np.float32([0.5, 1])
    results = [
        {"id": 7, "entities": [], "embedding": vector},
        {"id": "", "entities": found, "embedding": vector, "unreadable": True},
    ]
    table = pq.read_table(write(results, ".parquet"))
    assert table.to_pylist() == [
        {"id": "7", "entities": [], "embedding": [0.5, 1], "unreadable": False},
        {"id": "", "entities": found, "embedding": [0.5, 1], "unreadable": True},
    ]
    assert table["embedding"].type.value_type == "float"


@each_format
@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=4))
def test_bernie_reads_back_what_it_wrote(tmp_path_factory, ending, texts):
    path = tmp_path_factory.getbasetemp() / f"back{ending}"
    bernie.write_results([{"text": text} for text in texts], path, overwrite=True)
    assert [record.text for record in read_inputs(path, ReadOptions(), "classify")] == texts


@each_format
def test_results_with_their_texts_can_be_trained_on(write, ending):
    rows = [{"id": date(2024, 1, i), "text": f"-第{i}句"} | RESULTS[i % 2] for i in range(1, 7)]
    data = read_labelled(write(rows, ending), ReadOptions())
    assert data.task == "classify"
    assert [(r.text, r.label) for r in data.records] == [(r["text"], r["label"]) for r in rows]
    city = {"type": "LOC", "text": "北京", "start": 2, "end": 4, "score": 0.9}
    rows = [{"text": "没有", "entities": []}, {"text": "@在北京", "entities": [city]}]
    data = read_labelled(write(rows, ending, overwrite=True), ReadOptions())
    assert [record.spans for record in data.records] == [[], [Span("LOC", 2, 4)]]


@each_format
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, ending):
    def failing():
        yield RESULTS[0]
        raise KeyboardInterrupt

    (path := tmp_path / f"out{ending}").write_text("old")
    with pytest.raises(BernieError, match="--overwrite"):
        bernie.write_results(RESULTS, path)
    with pytest.raises(KeyboardInterrupt):
        bernie.write_results(failing(), path, overwrite=True)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    def results():
        path.write_text("theirs")
        yield RESULTS[0]

    with pytest.raises(BernieError, match="exists"):
        bernie.write_results(results(), path := tmp_path / "out.csv")
    assert path.read_text() == "theirs"


@pytest.mark.parametrize(
    ("results", "message"),
    [
        ([{"answer": "a" * 32_767}, {"answer": "🦩" * 16_384}], "result 2, whose answer has over"),
        ([{"scores": dict.fromkeys(map(str, range(16_384)), 0.0)}], "over 16,384 columns"),
        ([{"value": 1}] * 3, "over 2 results"),
    ],
)
def test_what_excel_cannot_hold_is_refused(write, monkeypatch, tmp_path, results, message):
    monkeypatch.setattr("bernie.data.result_xlsx.MAX_ROWS", 3)
    with pytest.raises(BernieError, match=message):
        write(results, ".xlsx")
    assert not list(tmp_path.iterdir())
