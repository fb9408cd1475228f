"""Whole runs from scratch: their defaults, their time budget, and resuming them."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from objectives.toy import as_texts, make_documents
from training import jobs

import bernie
from bernie import BernieError
from bernie.checkpoint.load import load_checkpoint
from bernie.training import pretraining_defaults, pretraining_job, progress, time_budget
from bernie.training.method import BERT
from bernie.training.step import Learner

ROWS = [{"text": text} for text in as_texts(make_documents())]
NEW = {"size": "tiny", "batch_size": 4, "max_length": 32, "precision": "fp32"}


def run(out, **options):
    jobs.run({"command": "pretrain", "data": ROWS, "out": out} | NEW | options)


def same_weights(one, other):
    weights = (load_checkpoint(folder).weights for folder in (one, other))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def steps_of(out):
    return json.loads((out / "metrics.jsonl").read_text().splitlines()[-1])["step"]


@pytest.fixture
def clock(monkeypatch):
    """Time passes only in steps, each of which takes `step_seconds`."""
    clock, real = SimpleNamespace(now=0.0, step_seconds=2.0), Learner.step

    def step(*arguments):
        clock.now += clock.step_seconds
        return real(*arguments)

    monkeypatch.setattr(jobs, "REAL_STEP", step)
    monkeypatch.setattr(Learner, "step", step)
    for module in (time_budget, progress):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.mark.parametrize(("recipe", "score"), [(None, "masked_loss"), ("ernie-3.0", "perplexity")])
def test_it_learns_sooner_than_by_berts_method(tmp_path, monkeypatch, recipe, score):
    rng = np.random.default_rng(0)
    words = ["".join(map(chr, rng.integers(0x4E00, 0x4F00, 3))) for _ in range(40)]
    rows = [{"text": "".join(rng.choice(words, 9)) + "。"} for _ in range(600)]

    def loss(name, **options):
        model = bernie.pretrain(rows, out=tmp_path / name, recipe=recipe, steps=30, **options | NEW)
        return model.evaluate(rows[:60])[score]

    ours = loss("ours")
    monkeypatch.setattr(pretraining_defaults, "method", lambda *_: BERT)
    assert ours < 0.85 * loss("bert", lr=1e-3)


@pytest.mark.parametrize("recipe", ["ernie-2.0", "ernie-3.0"])
def test_shrinking_the_embeddings_changes_no_score(tmp_path, monkeypatch, recipe):
    def scores(name):
        run(tmp_path / name, recipe=recipe, steps=8)
        return bernie.load(tmp_path / name, precision="fp32").evaluate(ROWS[:5])

    shrunk = scores("shrunk")
    assert load_checkpoint(tmp_path / "shrunk").weights["embeddings.word.weight"].std() < 0.025
    monkeypatch.setattr(pretraining_job, "with_usual_embeddings", lambda trained: trained)
    assert scores("plain") == pytest.approx(shrunk, rel=1e-4)


def test_a_stopped_run_keeps_the_defaults_that_it_began_with(tmp_path, monkeypatch):
    run(tmp_path / "unbroken", steps=6)
    run(tmp_path / "stopped", steps=6, signal_at=3)
    for name in ("method", "recipe", "learning_rate"):
        monkeypatch.delattr(pretraining_defaults, name)
    run(tmp_path / "stopped", resume=True)
    same_weights(tmp_path / "stopped", tmp_path / "unbroken")


def test_a_budget_is_used_and_kept_and_changes_nothing_else(tmp_path, clock):
    run(tmp_path / "timed", time_budget=1)
    assert 45 < clock.now <= 60
    run(tmp_path / "counted", steps=steps_of(tmp_path / "timed"))
    same_weights(tmp_path / "timed", tmp_path / "counted")

    run(tmp_path / "stopped", time_budget=1, signal_at=12)
    clock.step_seconds = 0.5
    run(tmp_path / "stopped", time_budget=1, resume=True)
    same_weights(tmp_path / "stopped", tmp_path / "timed")


def test_a_budget_never_adds_to_the_steps_asked_for(tmp_path, clock):
    run(tmp_path, time_budget=1, steps=3)
    assert steps_of(tmp_path) == 3


def test_a_budget_without_room_for_a_step_is_refused(tmp_path, clock):
    with pytest.raises(BernieError, match="leaves no time to train"):
        run(tmp_path / "run", time_budget=0.1)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("steps", "said"), [(90, "about 3 min."), (9000, "about 5.0 hours. To end sooner, start")]
)
def test_the_expected_time_is_printed_within_half_a_minute(tmp_path, clock, capsys, steps, said):
    run(tmp_path, steps=steps, signal_at=5)
    assert capsys.readouterr().err.count(f"Expected time: {said}") == 1
