"""Nothing of a corpus stays on disk, unless the user names a folder for it."""

import tempfile

import numpy as np
import pytest
from helpers import filler

import bernie
from bernie.cli import main
from bernie.training.step import Learner

GENERATOR = np.random.default_rng(0)
ROWS = [{"text": "。".join(filler(GENERATOR) for _ in range(4))} for _ in range(30)]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The only place, besides the output folder, where a run could leave anything."""
    (home := tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    monkeypatch.delenv("BERNIE_CACHE")
    return home


def files_in(folder):
    return {path.name for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("variable", [False, True])
def test_a_run_has_no_copy_that_a_kill_would_leave(home, tiny_model, monkeypatch, variable):
    if variable:
        monkeypatch.setenv("BERNIE_CACHE", str(home / "scratch"))
    out, real, seen = home.parent / "out", Learner.step, set()

    def step(self, *arguments):
        seen.update(files_in(home.parent))
        return real(self, *arguments)

    monkeypatch.setattr(Learner, "step", step)
    bernie.pretrain(ROWS, model=tiny_model, out=out, steps=3)
    assert seen - {".lock"} == {"settings.json", "metrics.jsonl"}
    bernie.inspect(ROWS, model=tiny_model, objective="token-mask")
    assert not files_in(home)
    assert files_in(out) - files_in(tiny_model) - {".lock"} == {
        "metrics.jsonl",
        "report.html",
        "run.json",
    }


def test_a_named_folder_keeps_it_for_the_next_command(home, tiny_model, tmp_path, capsys):
    (corpus := tmp_path / "a.txt").write_text("\n\n".join(row["text"] for row in ROWS), "utf-8")
    shared = [str(corpus), "--model", str(tiny_model), "--corpus-cache", str(tmp_path / "kept")]
    main(["inspect", *shared, "--objective", "token-mask"])
    main(["pretrain", *shared, "--steps", "3", "--out", str(tmp_path / "out")])
    assert capsys.readouterr().err.count("Preparing") == 1
    assert "ids" in files_in(tmp_path / "kept")
    assert not files_in(home)
