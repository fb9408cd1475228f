"""`bernie compare`: one split, runs that equal `finetune`'s, resuming, and a careful folder."""

import json
import shutil
import signal
from pathlib import Path

import filelock
import numpy as np
import pytest
from helpers import filler, reviews, save_tiny

import bernie
from bernie import BernieError
from bernie.checkpoint.config import TowersConfig
from bernie.cli import main
from bernie.data.batch import LM, Head
from bernie.report.comparison import comparison_text
from bernie.training import loop
from bernie.training.comparison import quiet, runs
from bernie.training.step import Learner

TRAIN, DEV, TEST = reviews(32), reviews(10, seed=1), reviews(60, seed=2)
QUICK = {"steps": 3, "lr": 1e-2, "precision": "fp32"}
VOTES = Path(__file__).parents[2] / "examples/own_task/votes.py"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Two folders with one base name."""
    root = tmp_path_factory.mktemp("models")
    return [
        str(save_tiny(root / name / "model", layers=1, spread=spread))
        for name, spread in [("a", 0.1), ("<b>", 0.3)]
    ]


@pytest.fixture
def compare(models, tmp_path):
    def compare(train=TRAIN, out="out", **options):
        options = {"model": models, "test": TEST, "seeds": 1} | QUICK | options
        return bernie.compare(train, out=tmp_path / out, **options)

    return compare


@pytest.fixture
def trainings(monkeypatch):
    """The job of each fine-tuning that has begun."""
    jobs, real = [], loop.train

    def train(checkpoint, job, *rest):
        jobs.append(job)
        real(checkpoint, job, *rest)

    monkeypatch.setattr(loop, "train", train)
    return jobs


def timeless(result):
    return result | {"models": [entry | {"seconds": None} for entry in result["models"]]}


def test_the_command(models, tmp_path, capsys, trainings):
    for name, rows in {"train": TRAIN, "dev": DEV, "test": TEST}.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    out, order = tmp_path / "out", [*models, models[0]]
    command = ["compare", f"{tmp_path}/train.jsonl", *(f"--model={model}" for model in order)]
    command += [f"--{name}={tmp_path}/{name}.jsonl" for name in ("dev", "test")]
    command += [f"--{k}={v}" for k, v in (QUICK | {"out": out, "seed": 4, "seeds": 2}).items()]
    main([*command, "--json"])
    printed, notes = capsys.readouterr()
    result = json.loads(printed)
    first, second, again = result["models"]
    assert result == json.loads((out / "comparison.json").read_bytes())
    assert (result["metric"], result["seeds"], len(trainings)) == ("accuracy", [4, 5], 4)
    assert [entry["model"] for entry in result["models"]] == order
    assert second["difference"] == pytest.approx(np.mean(second["scores"]) - first["mean"])
    assert second["interval"][0] < second["difference"] < second["interval"][1]
    assert (again["interval"], again["verdict"]) == ([0, 0], "within noise")
    assert first["seconds"] > 0
    assert "Held out, step" not in notes and "Held out, step" in (out / "compare.log").read_text()

    alone = bernie.finetune(TRAIN, dev=DEV, model=models[1], out=tmp_path / "one", seed=5, **QUICK)
    assert alone.evaluate(TEST)["accuracy"] == second["scores"][1]

    main([*command, "--resume"])
    assert f"between {models[0]} and {models[0]} is within noise" in capsys.readouterr().out
    page = (out / "report.html").read_text("utf-8")
    assert "<svg" in page and "&lt;b&gt;" in page
    assert not any(mark in page for mark in ("<script", "<b>", "src=", "href="))
    kept = "".join(path.read_text("utf-8") for path in out.iterdir())  # and no model's folder
    for text in (row["text"] for row in TRAIN + DEV + TEST):
        assert text not in kept and json.dumps(text) not in kept


def test_a_clear_gain_is_called_one_unless_there_is_one_seed(compare, monkeypatch):
    """Predictions are made up: the first model gets half right, and the second all."""
    calls = iter(range(99))

    def predict(task, backend, records):
        good = next(calls) % 2
        labels = (record.label if good else "pos" for record in records)
        return ({"label": label, "scores": {"pos": 1, "neg": 1}} for label in labels)

    monkeypatch.setattr(runs, "predict_records", predict)
    one = compare(steps=1)
    assert (one["models"][1]["verdict"], one["interval_covers"]) == (
        "needs more seeds",
        ["examples"],
    )
    assert "With one seed" in comparison_text(one)
    two = compare(steps=1, seeds=2, resume=True)
    assert "is better than" in comparison_text(two)
    names = [entry["model"] for entry in two["models"]]
    turned = compare(steps=1, seeds=2, resume=True, model=names[::-1])["models"][1]
    assert (turned["verdict"], turned["difference"]) == ("worse", -0.5)


@pytest.mark.parametrize(
    ("dev", "test", "sizes"),
    [(None, None, [23, 3, 6]), (DEV, None, [29, 3, 10]), (None, TEST, [29, 3, 60])],
)
def test_all_runs_share_a_split_whose_scored_part_picks_nothing(
    compare, trainings, dev, test, sizes
):
    result = compare(dev=dev, test=test, steps=1)
    compare(dev=dev, test=test, steps=1, seed=7, resume=True)  # which refuses another split
    assert list(result["examples"].values()) == sizes
    assert (
        len({(job.identity["training data"], job.identity["dev data"]) for job in trainings}) == 1
    )
    assert not any("also occur" in warning for warning in result["warnings"])
    assert any("rough" in warning for warning in result["warnings"]) == (test is None)


def test_scored_examples_that_a_run_has_seen_are_warned_of(compare, capsys):
    result = compare(dev=DEV, test=TEST + TRAIN[:3] + DEV[:2], steps=1)
    trained, picked = result["warnings"]
    assert "3 of the 65" in trained and "training data" in trained
    assert "2 of the 65" in picked and "dev set" in picked
    assert trained in capsys.readouterr().err


def rows_for(task):
    generator = np.random.default_rng(0)
    for i in range(24):
        text, word = filler(generator), "好差"[i % 2]
        answers = {"text": [word], "answer_start": [len(text)]}
        yield {
            "multilabel": {"text": text + word, "labels": ["a", "b", "c"][i % 3 :]},
            "regress": {"text": text + word, "label": i / 7},
            "tag": {"tokens": [*text, word], "tags": ["O"] * len(text) + ["B-X"]},
            "extract": {"text": text + word, "triples": [[text[0], "is", word]]},
            "qa": {"question": "在哪里", "context": text + word, "answers": answers},
            "rank": {"question": f"谁{i // 2}", "sentence": text + word, "label": str(i % 2)},
            "generate": {"text": text, "target": word},
        }.get(task, {"text": text + word, "votes": {"happy": 1 + i % 2, "angry": 1}})


@pytest.mark.parametrize(
    "task", ["multilabel", "regress", "tag", "extract", "qa", "rank", "generate", f"{VOTES}:Votes"]
)
def test_every_task(compare, models, task, tmp_path):
    if task == "generate":
        shape = {"layers": 1, "width": 32, "attention_heads": 4, "ffn_width": 64}
        towers = {"heads": {LM: Head("next")}, "towers": TowersConfig(chunk=32, memory=8, **shape)}
        models = [save_tiny(tmp_path / n, relative=True, **towers, **shape) for n in "ab"]
    result = compare(list(rows_for(task)), test=None, task=task, model=models, steps=1)
    entry = result["models"][1]
    assert entry["mean"] == entry["metrics"][result["metric"]]
    assert entry["interval"][0] <= entry["difference"] <= entry["interval"][1]


def test_resuming_goes_on_within_the_interrupted_run(compare, monkeypatch, tmp_path, capsys):
    whole, steps, real = compare(out="whole"), [], Learner.step

    def step(self, *arguments):
        steps.append(None)
        if len(steps) == 5:
            signal.raise_signal(signal.SIGINT)
        return real(self, *arguments)

    monkeypatch.setattr(Learner, "step", step)
    with pytest.raises(KeyboardInterrupt):
        compare()
    assert "Add --resume" in capsys.readouterr().err
    with pytest.raises(BernieError, match="holds a comparison"):
        compare()
    assert timeless(compare(resume=True)) == timeless(whole)
    assert len(steps) == 6
    assert not any(path.is_dir() for path in (tmp_path / "out").iterdir())


def test_resuming_adds_models_and_refuses_changes(compare, models, tmp_path, trainings):
    before = compare()
    third = shutil.copytree(models[1], tmp_path / "third")
    after = compare(model=(), models=[*models, third], resume=True)
    assert (after["models"][:2], len(trainings)) == (before["models"], 3)

    save_tiny(third, layers=1)
    for changed, message in [
        ({"lr": 0.5}, "lr was 0.01 and is now 0.5"),
        ({"batch_size": 4}, "batch size was the default and is now 4"),
        ({"test": TEST[1:]}, "test data was 60"),
        ({"train": reviews(32, seed=9)}, "training data was"),
        ({"model": [models[0], third]}, "third has changed"),
    ]:
        with pytest.raises(BernieError, match=message):
            compare(resume=True, **changed)
    for content, message in [
        ("{", "damaged"),
        ("{}", "damaged"),
        ('{"format_version": 2}', "newer"),
    ]:
        (tmp_path / "out/compare-runs.json").write_text(content)
        with pytest.raises(BernieError, match=message):
            compare(resume=True)
    assert len(trainings) == 3


def test_the_users_files_are_left_alone(compare, models, tmp_path, trainings):
    own = tmp_path / "out/runs/notes.txt"
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    with pytest.raises(BernieError, match="not empty"):
        compare()
    compare(overwrite=True, steps=1)
    compare(overwrite=True, steps=2)
    assert (own.read_text(), len(trainings)) == ("mine", 4)
    with filelock.FileLock(tmp_path / "out/.lock"), pytest.raises(BernieError, match="Another"):
        compare(overwrite=True)
    (own.parent / "report.html").write_text("mine")
    with pytest.raises(BernieError, match=r"would overwrite its report\.html"):
        compare(out="out/runs", overwrite=True)


def test_mistakes_are_refused_before_any_training(compare, models, tmp_path, trainings):
    broken = shutil.copytree(models[0], tmp_path / "broken")
    (broken / "model.safetensors").write_bytes(b"")
    for options, message in [
        ({"model": [*models, broken]}, "broken"),
        ({"model": [*models, tmp_path / "absent"]}, "absent"),
        ({"model": models[0]}, "at least two"),
        ({"seeds": 0}, "--seeds must be above 0"),
        ({"test": [*TEST, {"text": "好", "label": "meh"}]}, "'meh' never occurs"),
        ({"test": TEST[:1]}, "only one independent example"),
        ({"train": TRAIN[:2]}, "both --dev and --test"),
        ({"freeze_trunk": True}, "plain encoder"),
        ({"shard": True}, "one process"),
    ]:
        with pytest.raises(BernieError, match=message):
            compare(**options)
    assert not trainings and not (tmp_path / "out").exists()


def test_a_long_run_still_shows_progress(tmp_path, capsys):
    log = quiet.QuietLog(tmp_path / "log")
    print("one", file=log)
    log.last_shown -= quiet.LINE_SECONDS
    print("two\nthree", file=log)
    assert capsys.readouterr().err == "  two\n"
    assert (tmp_path / "log").read_text() == "one\ntwo\nthree\n"
