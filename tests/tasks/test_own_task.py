"""A user's own task, loss and layout: the example in examples/own_task."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import filler, reviews, save_tiny

import bernie
from bernie import parts
from bernie.cli import main
from bernie.data.readers import read_labelled
from bernie.errors import BernieError
from bernie.options import ReadOptions
from bernie.report.errors import errors_command
from bernie.tasks import TASKS, TaskSpec
from bernie.tasks.classify import Classify

EXAMPLE = Path(__file__).parents[2] / "examples/own_task"
VOTES, ARROWS = str(EXAMPLE / "votes.py"), str(EXAMPLE / "arrows.py")
SHARES = {"好": {"happy": 3, "angry": 1}, "差": {"angry": 4}}


def votes(count, longest=12):
    generator = np.random.default_rng(count)
    return [
        {"text": filler(generator, high=longest) + word, "votes": SHARES[word]}
        for word in "好差" * (count // 2)
    ]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("own") / "base", layers=1)


@pytest.fixture(scope="module")
def trained(base):
    train, out = write(base.parent / "train.jsonl", votes(80)), base.parent / "votes"
    flags = f"--task {VOTES}:Votes --steps 60 --lr 3e-3".split()
    main(["finetune", train, "--model", str(base), "--out", str(out), *flags])
    return out


def test_it_learns_the_shares_and_is_scored(trained, tmp_path, capsys):
    main(["predict", str(trained), "--text", "我的好", "--parts", VOTES])
    shares = json.loads(capsys.readouterr().out)["shares"]
    assert shares == pytest.approx({"happy": 0.75, "angry": 0.25}, abs=0.1)
    test = write(tmp_path / "test.jsonl", votes(10))
    main(["evaluate", str(trained), test, "--json", "--parts", VOTES])
    assert json.loads(capsys.readouterr().out)["overlap"] > 0.9


def test_the_reports_command_for_errors_gives_the_parts():
    command = errors_command("out", "a.tsv", ReadOptions(), ["my/votes.py", Cautious])
    assert "--parts my/votes.py --parts test_own_task.py --errors" in command


def test_its_export_gives_the_same_shares(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    runtime = pytest.importorskip("onnxruntime")
    main(["export", str(trained), "--out", str(tmp_path / "onnx"), "--parts", VOTES])
    model = bernie.load(trained, parts=VOTES, precision="fp32")
    ids = model.tokenizer.join([model.tokenizer.encode(["我的好"])[0].ids]).ids[None].astype(int)
    inputs = {"input_ids": ids, "token_type_ids": 0 * ids, "attention_mask": 0 * ids + 1}
    (logits,) = runtime.InferenceSession(tmp_path / "onnx/model.onnx").run(None, inputs)
    (exported,) = model.task.results(logits)
    assert exported["shares"] == pytest.approx(model.predict(["我的好"])[0]["shares"], abs=1e-4)


@pytest.mark.parametrize(
    "command",
    [
        "predict {model} --text 好",
        "evaluate {model} {train}",
        "serve {model} --port 0",
        "compress {model} {train} --out {out}",
        "export {model} --out {out}",
        "finetune {labelled} --model {model} --out {out}",
    ],
)
def test_each_call_must_supply_the_parts_itself(trained, tmp_path, capsys, command):
    """Training has supplied them to this process already."""
    files = {"train": trained.parent / "train.jsonl", "labelled": write(tmp_path / "a", reviews(8))}
    with pytest.raises(SystemExit):
        main(command.format(model=trained, out=tmp_path / "out", **files).split())
    message = capsys.readouterr().err
    assert "votes.py:SoftCrossEntropy, votes.py:Votes" in message and "--parts votes.py" in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("source", ["votes.py", "votes", "{folder}/votes.py"])
def test_opening_a_model_runs_no_code(trained, tmp_path, monkeypatch, source):
    folder = shutil.copytree(trained, tmp_path / "model")
    (folder / "votes.py").write_text("open('ran', 'w').close()")
    spec, name = folder / "bernie.json", f"{source.format(folder=folder.as_posix())}:"
    spec.write_text(spec.read_text("utf-8").replace("votes.py:", name), "utf-8")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    with pytest.raises(BernieError, match="never runs its code"):
        bernie.load(folder)
    assert not (folder / "ran").exists()


def test_the_class_itself_trains_on_long_texts_and_goes_on_from_its_head(trained, tmp_path, capsys):
    task = TASKS[parts.chosen(f"{VOTES}:Votes")]
    options = {"out": tmp_path / "out", "steps": 2, "max_length": 16}
    model = bernie.finetune(votes(40, longest=60), model=trained, task=task, **options)
    assert "replaced" not in capsys.readouterr().err
    assert model.evaluate(votes(10, longest=5))["overlap"] > 0.8


def test_its_gold_is_read_from_a_table_and_a_mistake_is_placed(tmp_path):
    name = parts.chosen(f"{VOTES}:Votes")
    fields, path = TASKS[name].fields(name), tmp_path / "a.tsv"
    path.write_text('text\tvotes\nfine\t{"a": 1, "b": 3}\n')
    assert read_labelled(path, ReadOptions(), fields).records[0].gold == {"a": 0.25, "b": 0.75}
    path.write_text('text\tvotes\nfine\t{"a": 1}\nbad\tmany\n')
    with pytest.raises(BernieError, match="line 3: 'many' is no count"):
        read_labelled(path, ReadOptions(), fields)


def test_a_layout_applies_only_to_the_call_that_supplies_it(base, tmp_path):
    moods, out = EXAMPLE / "moods.txt", tmp_path / "out"
    model = bernie.finetune(moods, model=base, out=out, steps=1, parts=ARROWS)
    assert model.spec.task.labels == ("angry", "happy", "neutral")
    texts = [line.split(" => ")[0] for line in moods.read_text().splitlines()]
    assert model.predict(moods) == model.predict(texts)
    assert bernie.load(out).predict(moods) == model.predict(moods.read_text().splitlines())


class Cautious(Classify):
    class Settings(Classify.Settings):
        threshold: float = 0.5

    @classmethod
    def describe(cls, data):
        return super().describe(data).with_settings(threshold=0.9)


def test_a_tasks_own_settings_are_saved(base, tmp_path):
    bernie.finetune(reviews(20), model=base, out=tmp_path / "out", task=Cautious, steps=1)
    assert bernie.load(tmp_path / "out", parts=Cautious).task.settings.threshold == 0.9
    with pytest.raises(ValueError, match="threshold"):
        TaskSpec("classify", ("a", "b"), threshold=0.9)
