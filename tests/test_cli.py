"""The commands, as a user types them."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from helpers import reviews, save_tiny

import bernie
from bernie.cli import main
from bernie.data.vocabulary import train_vocabulary
from bernie.tasks import TASKS

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def command(capsys):
    def command(*arguments):
        main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return command


@pytest.fixture(scope="module")
def work(tmp_path_factory, tiny_model):
    work = tmp_path_factory.mktemp("work")
    rows = "".join(f"{row['label']}\t{row['text']}\n" for row in reviews(200))
    (work / "train.tsv").write_text(f"label\ttext\n{rows}", "utf-8")
    (work / "gbk.tsv").write_text(f"label\ttext\n{rows}", "gbk")
    (work / "empty.tsv").touch()
    (work / "old.csv").touch()
    options = ["--steps", "80", "--lr", "3e-3", "--batch-size", "16"]
    main(
        ["finetune", f"{work}/train.tsv", f"--model={tiny_model}", f"--out={work}/model", *options]
    )
    return work


def objects(output):
    return [json.loads(line) for line in output.splitlines()]


def test_evaluate(command, work):
    (scores,) = objects(command("evaluate", work / "model", work / "train.tsv", "--json"))
    assert (scores["examples"], scores["accuracy"]) == (200, 1)
    assert "accuracy     1.0000" in command(
        "evaluate", work / "model", work / "gbk.tsv", "--encoding", "gb18030"
    )


@pytest.mark.parametrize(
    "text",
    ["他好的", "-好-", "123", '["好"]', "", "-h", "--help", "--version", "--", "--text", "--top-k"],
)
def test_predict_equals_python_and_a_text_stays_text(command, work, text):
    expected = bernie.load(work / "model").predict([text])
    assert objects(command("predict", work / "model", "--text", text)) == expected


def test_predict_writes_csv_without_formulas(command, work, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"id": "=1+1", "text": "他好的"}\n', "utf-8")
    output = command("predict", work / "model", tmp_path / "in.jsonl", "--format", "csv")
    (row,) = csv.DictReader(io.StringIO(output))
    assert (row["id"], row["label"]) == ("'=1+1", "pos")


def test_out_holds_what_is_printed(command, work, tiny_model, tmp_path):
    for name, model in [("predict", work / "model"), ("embed", tiny_model)]:
        arguments, out = (name, model, work / "train.tsv"), tmp_path / f"{name}.parquet"
        expected = [result | {"unreadable": False} for result in objects(command(*arguments))]
        assert command(*arguments, "--out", out) == ""
        assert command(*arguments, "--out", out, "--overwrite") == ""
        table = pq.read_table(out)
        assert (table.drop_columns("text") if name == "embed" else table).to_pylist() == expected


def test_predict_reads_standard_input_and_prints_only_results(work):
    arguments = [sys.executable, "-m", "bernie", "predict", work / "model", "-"]
    done = subprocess.run(
        arguments, input="他好的\n\n我差了\n".encode(), capture_output=True, check=True
    )
    labels = [result["label"] for result in objects(done.stdout)]
    assert (len(labels), labels[0], labels[2]) == (3, "pos", "neg")


def test_embed_and_fill_mask(command, tiny_model):
    model = bernie.load(tiny_model)
    (result,) = objects(command("embed", tiny_model, "--text", "北京"))
    assert result["embedding"] == model.embed(["北京"])[0].tolist()
    assert objects(command("fill-mask", tiny_model, "--text", "北[MASK]")) == [
        model.fill_mask("北[MASK]")
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("finetune missing.tsv --model model --out new", "missing.tsv"),
        ("finetune empty.tsv --model model --out new", "empty.tsv is empty"),
        ("finetune gbk.tsv --model model --out new", "--encoding gb18030"),
        ("finetune train.tsv --model no-such-model --out new", "Unknown model"),
        ("finetune train.tsv --model model --out model", "--overwrite"),
        ("finetune train.tsv --model model --out train.tsv/x", "is a file"),
        ("finetune train.tsv --model model --out new --epochs 0", "--epochs"),
        ("predict model", "FILE"),
        ("predict model train.tsv --out new", ".jsonl, .parquet, .xlsx, .csv"),
        ("predict model train.tsv --out new.xlsx --format csv", "Leave out --format"),
        ("predict model train.tsv --out old.csv", "--overwrite"),
        ("embed model old.csv --out ./old.csv --overwrite", "is the input"),
        ("predict model train.tsv --out train.tsv/new.csv", "cannot be written"),
        ("predict model --text a --pair b", "single texts"),
        ("predict train.tsv --text a", "is a file"),
        ("fill-mask model --text [MASK]", "no masked-LM head"),
    ],
)
def test_a_mistake_gets_a_short_message(work, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(work)
    with pytest.raises(SystemExit) as stop:
        main(arguments.split())
    output, errors = capsys.readouterr()
    assert (stop.value.code, output) == (1, "")
    assert message in errors
    assert len(errors.splitlines()) <= 4
    assert not (work / "new").exists()


def test_help_imports_nothing_heavy():
    code = "import sys, bernie.cli; print(*{'torch', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_the_shipped_example_trains(command, tmp_path):
    train, out = EXAMPLES / "reviews.tsv", tmp_path / "out"
    base = save_tiny(tmp_path / "base", tokenizer=train_vocabulary([train.read_text("utf-8")], 900))
    command("finetune", train, "--model", base, "--out", out, "--steps", 2)
    results = objects(command("predict", out, EXAMPLES / "new-reviews.txt"))
    assert [set(result["scores"]) for result in results] == [{"好评", "差评"}] * 4


def test_every_task_can_be_asked_for():
    names = {"classify", "multilabel", "regress", "tag", "extract", "qa", "rank", "generate"}
    assert set(TASKS.built_in()) >= names
