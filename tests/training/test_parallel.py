"""Two processes against one."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import filler, matches, reviews, save_tiny
from training import jobs

from bernie.checkpoint.load import load_checkpoint
from bernie.data.batch import Sequence
from bernie.training.world import World

MODES = {"ddp": {}, "fsdp": {"shard": True}}
JOBS = ["classify", "one-row-batches", "long-texts", "ernie-1.0", "ernie-2.0", "ernie-3.0"]
JOBS += ["new", "extract", "embed"]
RESUMED = ["classify", "ernie-3.0", "new"]


def start_two(work, todo):
    """As torchrun would, without its own start-up time."""
    (work / "jobs.json").write_text(json.dumps(todo))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    shared = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": port,
        "WORLD_SIZE": "2",
        "OMP_NUM_THREADS": "1",
    }
    command = [sys.executable, Path(jobs.__file__), work / "jobs.json"]
    ranks = [
        subprocess.Popen(
            command,
            env=os.environ | shared | {"RANK": rank, "LOCAL_RANK": rank},
            stderr=subprocess.PIPE if rank == "0" else None,
            text=True,
        )
        for rank in "01"
    ]
    try:
        notes = ranks[0].communicate(timeout=600)[1]
        return [rank.wait(60) for rank in ranks], notes
    finally:
        for rank in ranks:
            rank.kill()


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module")
def specs(work):
    generator = np.random.default_rng(0)
    model = str(save_tiny(work / "base", spread=0.05, dropout=0, attention_dropout=0))
    corpus = [
        {"text": "".join(f"{filler(generator)}。" for _ in range(n % 9 + 1))} for n in range(40)
    ]
    dialogues = [{"turns": [filler(generator, 2, 5) for _ in range(4)]} for _ in range(20)]
    (work / "dialogues.jsonl").write_text("\n".join(map(json.dumps, dialogues)))
    common = {
        "model": model,
        "steps": 8,
        "lr": 1e-3,
        "batch_size": 5,
        "device": "cpu",
        "precision": "fp32",
    }
    finetune = common | {"command": "finetune", "data": reviews(20), "dev": reviews(6, 1)[:5]}
    pretrain = common | {"command": "pretrain", "data": corpus, "max_length": 28}
    facts = [
        {"text": t, "triples": [[t[0], "is", t[-1]]]} for t in (r["text"] for r in reviews(20))
    ]
    return {
        "classify": finetune,
        "extract": finetune | {"data": facts, "dev": facts[:3], "batch_size": 1, "max_length": 20},
        "embed": finetune | {"data": matches(20), "dev": matches(5, 1), "max_length": 10},
        "one-row-batches": finetune | {"batch_size": 1},
        "long-texts": finetune | {"max_length": 8},
        "ernie-1.0": pretrain | {"recipe": "ernie-1.0", "dialogues": str(work / "dialogues.jsonl")},
        "ernie-2.0": pretrain | {"recipe": "ernie-2.0"},
        "ernie-3.0": pretrain | {"recipe": "ernie-3.0"},
        "new": pretrain | {"model": None, "size": "tiny", "lr": 2e-4},
    }


@pytest.fixture(scope="module")
def together(work, specs):
    todo = []
    for mode, options in MODES.items():
        todo += [specs[name] | options | {"out": str(work / mode / name)} for name in JOBS]
        for name in RESUMED:
            job = specs[name] | options | {"out": str(work / mode / f"{name}-resumed")}
            todo += [job | {"signal_at": 5}, job | {"resume": True}]
    codes, notes = start_two(work, todo)
    assert codes == [0, 0], notes
    assert notes.count("Resuming after step 5") == len(MODES) * len(RESUMED)


def metrics(folder):
    lines = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [line.get("held_out", line) for line in lines]


@pytest.mark.parametrize("name", JOBS)
def test_two_processes_match_one(work, specs, together, name):
    jobs.run(specs[name] | {"out": work / name})
    expected = load_checkpoint(work / name).weights
    for mode in MODES:
        torch.testing.assert_close(
            load_checkpoint(work / mode / name).weights, expected, atol=2e-5, rtol=0
        )
        assert metrics(work / mode / name) == [
            pytest.approx(line, abs=1e-4) for line in metrics(work / name)
        ]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", RESUMED)
def test_a_signal_to_one_process_stops_both_and_resuming_is_exact(work, together, mode, name):
    unbroken, resumed = (work / mode / n / "model.safetensors" for n in (name, f"{name}-resumed"))
    assert resumed.read_bytes() == unbroken.read_bytes()


def test_a_killed_process_gives_a_message_and_a_run_that_can_go_on(work, specs, capsys):
    job = specs["classify"] | {"out": str(work / "killed"), "save_every": 2}
    codes, notes = start_two(work, [job | {"signal_at": 5, "signal": signal.SIGKILL}])
    assert codes == [1, -signal.SIGKILL]
    assert "Another process of this run has stopped" in notes
    jobs.run(job | {"resume": True})
    assert "Resuming after step 4" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(5))
def test_ranks_get_each_sequence_once_and_about_equal_tokens(seed):
    lengths = np.random.default_rng(seed).integers(1, 128, size=64)
    shares = World(0, 4).share([Sequence(np.zeros(n), np.zeros(n)) for n in lengths])
    assert sorted(i for share in shares for i in share) == list(range(64))
    assert np.ptp([lengths[share].sum() for share in shares]) < 0.02 * lengths.sum() / 4
