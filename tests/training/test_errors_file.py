"""The model's folder holds none of the user's text, and `--errors` writes it where it is asked."""

import csv
import html
import re
import shlex

import pytest
from helpers import reviews

import bernie
from bernie import BernieError
from bernie.cli import main

SECRET, SCRIPT = "患者用阿司匹林", "<script>alert(1)</script>"
OPTIONS = {"steps": 2, "batch_size": 4}


def classes(n):
    return {"text": f"{SECRET}🦩{n // 2}{SCRIPT}", "label": "ab"[n % 2] + "<b>"}


def entities(n):
    return {"text": f"{SECRET}{n}", "entities": [{"start": n % 3, "end": 7, "type": "X"}]}


def answers(n):
    return {
        "question": f"谁{SECRET}",
        "context": f"{n}在北京 {SECRET}",
        "answer": SECRET[n % 6 :][:2],
    }


@pytest.mark.parametrize("row", [classes, entities, answers])
def test_only_the_errors_file_has_the_text(tiny_model, tmp_path, row):
    rows, out, errors = [row(n) for n in range(20)], tmp_path / "out", tmp_path / "errors.html"
    bernie.finetune(rows, dev=rows[:9], model=tiny_model, out=out, errors=errors, **OPTIONS)
    report, page = (path.read_text("utf-8") for path in (out / "report.html", errors))
    assert "the list, record" in report
    for path in out.rglob("*"):
        assert not re.search("患者|匹林|🦩|alert".encode(), path.read_bytes()), path
    assert "匹林" in re.sub("<[^>]*>", "", page)
    assert not re.search("<script|<b>", report + page)
    assert (html.escape(SCRIPT) in page) == (row is classes)


def test_the_report_counts_overlap_and_conflicts(tiny_model, tmp_path):
    rows = reviews(40)
    dev = [rows[0], rows[1] | {"label": "pos"}, {"text": "好🦩好", "label": "neg"}]
    bernie.finetune(rows, dev=dev, model=tiny_model, out=tmp_path, **OPTIONS)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "2 of 3 dev examples are also in the training data" in page
    assert "1 texts occur with more than one label" in page
    assert "1 in the list, record 3" in page


def test_the_reports_command_writes_the_errors(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = "".join(f"=他{n // 2}好,x,{'ab'[n % 2]}\n" for n in range(40))
    (tmp_path / "my rows.csv").write_text("body,text,verdict\n" + lines, "gb18030")
    reading = {"encoding": "gb18030", "text_column": "body", "label_column": "verdict"}
    bernie.finetune("my rows.csv", model=tiny_model, out="out", **reading, **OPTIONS)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    _, *command, _ = shlex.split(html.unescape(re.search("<pre><code>(.*)</code>", page)[1]))
    main([*command, "errors.csv"])
    with (tmp_path / "errors.csv").open(encoding="utf-8-sig", newline="") as file:
        wrong = list(csv.DictReader(file))
    assert len(wrong) == 20  # each text is there with both labels
    for row in wrong:
        number = int(row["where"].removeprefix("my rows.csv, line ")) - 2
        assert (row["text"], row["gold"]) == (f"'=他{number // 2}好", "ab"[number % 2])
        assert row["predicted"] != row["gold"]


def test_an_errors_table_marks_unreadable_rows(tiny_model, tmp_path):
    model = bernie.finetune(reviews(20), model=tiny_model, out=tmp_path / "out", **OPTIONS)
    rows = [{"text": text, "label": y} for text in ("他的是好", "龘") for y in ("pos", "neg")]
    model.evaluate(rows, errors=tmp_path / "errors.csv")
    with (tmp_path / "errors.csv").open(encoding="utf-8-sig", newline="") as file:
        flags = {row["text"]: row["unreadable"] for row in csv.DictReader(file)}
    assert flags == {"他的是好": "False", "龘": "True"}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("there.html", {}, "exists"),
        ("train.csv", {"overwrite": True}, "is the input"),
        ("errors.pdf", {}, "end the name with .html"),
    ],
)
def test_a_bad_errors_file_is_refused_before_training(tiny_model, tmp_path, name, options, message):
    (train := tmp_path / "train.csv").write_text("text,label\n好,a\n差,b\n", "utf-8")
    (tmp_path / "there.html").touch()
    with pytest.raises(BernieError, match=message):
        bernie.finetune(
            train, model=tiny_model, out=tmp_path / "o", errors=tmp_path / name, **options
        )
    assert not (tmp_path / "o").exists()
