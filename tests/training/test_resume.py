"""A run's folder: resuming exactly, and never losing what is already there."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import filelock
import pytest
import torch
from helpers import reviews

import bernie
from bernie import BernieError
from bernie.training.resume_states import ResumeStates
from bernie.training.step import Learner
from bernie.training.world import World

ROWS, DEV = reviews(10), reviews(6, seed=1)


@pytest.fixture
def run(tiny_model, tmp_path, monkeypatch):
    """Trains for 12 steps. `at` maps a number of steps taken in this call to what then happens."""
    real = Learner.step

    def run(out="out", at=None, rows=ROWS, **options):
        calls = iter(range(1, 99))

        def step(self, *arguments):
            loss = real(self, *arguments)
            outcome = (at or {}).get(next(calls), lambda: None)()
            return loss if outcome is None else outcome

        monkeypatch.setattr(Learner, "step", step)
        options = {"steps": 12, "batch_size": 2, "lr": 1e-2} | options
        bernie.finetune(rows, dev=DEV, model=tiny_model, out=tmp_path / out, **options)
        return contents(tmp_path / out)

    return run


def contents(folder):
    return {name: (folder / name).read_bytes() for name in ("model.safetensors", "metrics.jsonl")}


def stop(number):
    return lambda: signal.raise_signal(number)


def crash():
    raise SystemError


def test_stopped_at_3_and_5_equals_an_unbroken_run(run, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(at={3: stop(signal.SIGINT)})
    with pytest.raises(BernieError, match="did not finish"):
        bernie.load(tmp_path / "out")
    with pytest.raises(KeyboardInterrupt):
        run(at={2: stop(signal.SIGTERM)}, resume=True)
    assert run(at={8: crash}, resume=True) == run("unbroken") != run("other", seed=1)
    assert not (tmp_path / "out" / "resume").exists()


def test_a_crash_and_a_cut_off_state_lose_nothing(run, tmp_path, capsys):
    with pytest.raises(SystemError):
        run(at={10: crash}, save_every=2)
    older, newest = sorted((tmp_path / "out" / "resume").glob("*.pt"))
    os.truncate(newest, 1000)
    assert run(resume=True) == run("unbroken")
    notes = capsys.readouterr().err
    assert f"{newest.name} is damaged" in notes
    assert (older.name, "Resuming after step 6" in notes) == ("step-000000006.pt", True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lr": 0.5}, "lr was 0.01 and is now 0.5"),
        ({"rows": reviews(10, seed=2)}, "training data was"),
        ({"resume": False}, "unfinished run"),
    ],
)
def test_another_run_cannot_take_over_an_unfinished_one(run, change, message):
    with pytest.raises(KeyboardInterrupt):
        run(at={1: stop(signal.SIGINT)})
    with pytest.raises(BernieError, match=message):
        run(**{"resume": True} | change)


def test_a_finished_run_is_replaced_only_when_asked_and_only_on_success(run, tmp_path):
    first = run()
    (tmp_path / "out" / "notes.txt").write_text("mine")
    with pytest.raises(BernieError, match="--overwrite"):
        run(seed=1)
    assert run(resume=True, at={1: crash}) == first
    with pytest.raises(BernieError, match="steps was 12 and is now 20"):
        run(resume=True, steps=20)
    with pytest.raises(SystemError):
        run(seed=1, overwrite=True, at={4: crash})
    assert contents(tmp_path / "out")["model.safetensors"] == first["model.safetensors"]
    assert run(seed=1, overwrite=True) == run("other", seed=1)
    assert (tmp_path / "out" / "notes.txt").read_text() == "mine"


def everything_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("failure", [crash, stop(signal.SIGINT)], ids=["crash", "interrupt"])
def test_the_old_run_stays_whole_until_the_new_one_replaces_it(run, tmp_path, failure):
    run(tensorboard=True)
    old, new = everything_in(out := tmp_path / "out"), {"seed": 1, "tensorboard": True}
    with pytest.raises((SystemError, KeyboardInterrupt)):
        run(overwrite=True, at={5: failure}, save_every=2, **new)
    assert old.items() <= everything_in(out).items()
    assert run(resume=True, **new) == run("unbroken", seed=1)
    logs = {path.relative_to(out) for path in out.glob("tensorboard/*")}
    assert logs and logs.isdisjoint(old)
    run(overwrite=True)
    assert everything_in(out).keys() == everything_in(tmp_path / "unbroken").keys()
    assert not (out / "tensorboard").exists()


def test_a_first_run_can_be_watched_in_its_folder(run, tmp_path):
    seen = []
    run(at={3: lambda: seen.extend((tmp_path / "out" / "metrics.jsonl").read_text().splitlines())})
    assert [json.loads(line)["step"] for line in seen] == [1, 2]


def test_a_state_with_a_flipped_bit_is_passed_over(run, tmp_path, capsys):
    with pytest.raises(SystemError):
        run(at={10: crash}, save_every=2)
    newest = max((tmp_path / "out" / "resume").glob("*.pt"))
    data = bytearray(newest.read_bytes())
    weights = torch.load(newest)["learner"]["network"]["pooler.weight"]
    data[data.index(weights.numpy().tobytes()) + 2] ^= 64
    newest.write_bytes(data)
    assert run(resume=True) == run("unbroken")
    assert f"{newest.name} is damaged" in capsys.readouterr().err


def test_so_is_one_with_a_damaged_shard(tmp_path):
    states = ResumeStates(tmp_path)
    for step in (1, 2):
        states.shards(step).mkdir()
        (states.shards(step) / "0.distcp").write_bytes(b"weights")
        states.write(step, {"step": step})
    (states.shards(2) / "0.distcp").write_bytes(b"wei\0\0\0\0")
    assert [state["step"] for state in states.newest_first(World())] == [1]


@pytest.mark.parametrize("name", ["run.json", "resume/settings.json"])
def test_damaged_settings_are_named_and_can_be_overwritten(run, tmp_path, name):
    first = run(steps=1)
    (path := tmp_path / "out" / name).parent.mkdir(exist_ok=True)
    for content in [b"[]", b"{", b"", b"{}", b"\xff", b'{"format_version": "1"}']:
        path.write_bytes(content)
        with pytest.raises(BernieError, match=f"{path.name} is damaged"):
            run(steps=1, resume=True)
    (tmp_path / "out" / "bernie.json").write_text("[]")
    assert run(steps=1, overwrite=True) == first


def test_a_damaged_line_of_metrics_does_not_stop_a_resumed_run(run, tmp_path, capsys):
    with pytest.raises(KeyboardInterrupt):
        run(at={3: stop(signal.SIGINT)})
    with (tmp_path / "out" / "metrics.jsonl").open("r+b") as file:
        file.write(b"[]\n")
    run(resume=True)
    assert "metrics.jsonl, line 1 is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["overwrite", "resume"])
def test_a_folder_without_a_model_keeps_its_own_files(run, tmp_path, option):
    (tmp_path / "out" / "resume").mkdir(parents=True)
    (tmp_path / "out" / "config.json").write_text("mine")
    with pytest.raises(BernieError, match="another --out"):
        run(**{option: True})
    assert (tmp_path / "out" / "config.json").read_text() == "mine"


def test_a_model_that_diverged_on_its_last_step_is_not_saved(run, tmp_path):
    with pytest.raises(BernieError, match="not finite"):
        run(steps=1, lr=1e30)
    assert not (tmp_path / "out" / "model.safetensors").exists()


def test_two_runs_cannot_share_a_folder(run, tmp_path):
    (tmp_path / "out").mkdir()
    with filelock.FileLock(tmp_path / "out" / ".lock"), pytest.raises(BernieError, match="Another"):
        run()


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_good_state(run, tmp_path):
    with pytest.raises(BernieError, match="became nan by step 4"):
        run(at={4: lambda: torch.tensor(torch.nan)}, save_every=1)
    assert max((tmp_path / "out" / "resume").glob("*.pt")).name == "step-000000003.pt"


def test_training_leaves_the_callers_random_state_alone(run):
    before = torch.get_rng_state()
    run(steps=1)
    assert torch.get_rng_state().equal(before)


@pytest.mark.parametrize(
    ("step", "room"), [(5, 100), (5, 50_000), (12, 50_000)], ids=["metrics", "state", "model"]
)
def test_a_full_disk_gives_a_message_and_a_run_that_can_go_on(run, capsys, step, room):
    """The kernel refuses the writes, as it would on a full disk."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))

    try:
        with pytest.raises(BernieError, match="is the disk full"):
            run(at={step: fill_disk}, save_every=2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert run(resume=True, at={9: crash}) == run("unbroken")


def test_tensorboard_gets_what_the_metrics_file_gets(run, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    lines = map(json.loads, run(tensorboard=True)["metrics.jsonl"].splitlines())
    events = EventAccumulator(str(tmp_path / "out" / "tensorboard")).Reload()
    losses = {event.step: event.value for event in events.Scalars("train/loss")}
    assert losses == pytest.approx({line["step"]: line["loss"] for line in lines if "loss" in line})
    assert events.Scalars("held_out/accuracy")[-1].step == 12


def test_sigkill_at_random_moments_loses_nothing():
    script = Path(__file__).parents[2] / "benchmarks" / "faults.py"
    output = subprocess.check_output(
        [sys.executable, script, "ernie-3.0", "--kills", "2"], text=True
    )
    assert "identical after 2 kills" in output


def test_a_failure_while_reporting_leaves_the_old_model_too(run, tmp_path, monkeypatch):
    run()
    old = everything_in(tmp_path / "out")
    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr("bernie.training.loop.write_report", lambda *_, **__: crash())
        run(seed=1, overwrite=True)
    assert old.items() <= everything_in(tmp_path / "out").items()
    assert run(seed=1, resume=True) == run("unbroken", seed=1)
