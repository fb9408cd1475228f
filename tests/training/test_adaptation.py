"""`finetune --unlabelled`."""

import pytest
import torch
from helpers import reviews
from training import jobs

import bernie
from bernie import BernieError
from bernie.checkpoint.load import load_checkpoint
from bernie.cli import main
from bernie.data.writers import write_jsonl
from bernie.training.time_budget import SAMPLED_STEPS, WARM_STEPS

TRAIN, DEV = reviews(12), reviews(6, 1)
FURTHER = [row["text"] for row in reviews(20, 2)]
QUICK = {"dev": DEV, "steps": 4, "precision": "fp32"}


def same_weights(one, other):
    weights = (load_checkpoint(folder).weights for folder in (one, other))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


@pytest.fixture(scope="module")
def whole(tiny_model, tmp_path_factory):
    out = tmp_path_factory.mktemp("whole")
    bernie.finetune(TRAIN, model=tiny_model, out=out, unlabelled=FURTHER, **QUICK)
    return out


def test_it_equals_pretrain_and_then_finetune(tiny_model, whole, tmp_path):
    rows = TRAIN + [{"text": text} for text in FURTHER]
    bernie.pretrain(rows, model=tiny_model, out=tmp_path / "a", time_budget=30, precision="fp32")
    bernie.finetune(TRAIN, model=tmp_path / "a", out=tmp_path / "b", **QUICK)
    same_weights(tmp_path / "a", whole / "adapted")
    same_weights(tmp_path / "b", whole)


def test_dev_texts_and_copies_are_not_adapted_to(tiny_model, whole, tmp_path, capsys):
    for name, rows in (("train", TRAIN), ("dev", DEV)):
        with (tmp_path / f"{name}.jsonl").open("w") as file:
            write_jsonl(rows, file)
    (tmp_path / "more.txt").write_text("\n".join(2 * FURTHER + [row["text"] for row in DEV]))
    files = f"{tmp_path}/train.jsonl --dev {tmp_path}/dev.jsonl --unlabelled {tmp_path}/more.txt"
    flags = f"--model {tiny_model} --out {tmp_path}/run --steps 4 --precision fp32"
    main(f"finetune {files} {flags}".split())
    assert "6 texts are in the dev set too" in capsys.readouterr().err
    same_weights(tmp_path / "run", whole)


def test_it_resumes_from_either_half(tiny_model, whole, tmp_path, capsys):
    job = {"command": "finetune", "data": TRAIN, "model": tiny_model, "out": tmp_path} | QUICK
    job |= {"unlabelled": FURTHER}
    jobs.run(job | {"signal_at": WARM_STEPS + SAMPLED_STEPS + 2})
    assert (tmp_path / "adapted" / "resume").exists()
    with pytest.raises(BernieError, match="holds an unfinished run"):
        jobs.run(job)
    adapting = len((whole / "adapted" / "metrics.jsonl").read_text().split('"lr"')) - 1
    jobs.run(job | {"resume": True, "signal_at": adapting})
    assert (tmp_path / "resume").exists()
    jobs.run(job | {"resume": True})
    assert capsys.readouterr().err.count("Resuming after step 2") == 2
    same_weights(tmp_path, whole)


def test_a_folder_of_the_users_own_is_not_taken(tiny_model, tmp_path):
    (tmp_path / "adapted").mkdir()
    (tmp_path / "adapted" / "notes.txt").write_text("mine")
    with pytest.raises(BernieError, match="is not empty"):
        bernie.finetune(TRAIN, model=tiny_model, out=tmp_path, unlabelled=FURTHER, **QUICK)
