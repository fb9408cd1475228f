import csv
import io
import json

import pytest

from bernie.data.writers import write_csv, write_jsonl
from bernie.errors import BernieError


def written(write, results):
    write(results, stream := io.StringIO(newline=""))
    return stream.getvalue()


def table(results):
    """Without the last column, which says whether a record is unreadable."""
    return [row[:-1] for row in csv.reader(io.StringIO(written(write_csv, results), newline=""))]


def test_jsonl_keeps_chinese_readable():
    assert (
        written(write_jsonl, [{"label": "好"}, {"value": 1}]) == '{"label": "好"}\n{"value": 1}\n'
    )


def test_scores_become_columns_and_lists_json():
    header, row = table([{"score": 0.75, "scores": {"score": 0.75, "好": 0.25}, "labels": ["好"]}])
    assert header == ["score", "scores.score", "scores.好", "labels"]
    assert row[:3] == ["0.75", "0.75", "0.25"]
    assert json.loads(row[3]) == ["好"]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"])
def test_no_live_formulas(text):
    assert table([{text: text}]) == [["'" + text], ["'" + text]]


def test_negative_numbers_stay_numbers():
    assert table([{"value": -1.5, "label": "-1", "start": None}])[1] == ["-1.5", "-1", ""]


def test_a_line_break_starts_no_row():
    assert table([{"answer": "a\r=1"}, {"answer": "b\n=1"}])[1:] == [["a\r=1"], ["b\n=1"]]


def test_any_result_may_be_unreadable():
    results = [{"label": "a"}, {"unreadable": True, "label": "b"}]
    assert written(write_csv, results) == "label,unreadable\r\na,False\r\nb,True\r\n"


def test_a_late_field_is_not_dropped():
    with pytest.raises(BernieError, match="Result 2 has 'id'"):
        table([{"label": "a"}, {"id": 1, "label": "b"}])


@pytest.mark.parametrize("write", [write_csv, write_jsonl])
def test_results_are_written_as_they_come(write):
    def results():
        yield {"label": "first"}
        assert "first" in stream.getvalue()

    write(results(), stream := io.StringIO())
