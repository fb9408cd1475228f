"""A run's output folder: who may write to it, its metrics, and its resume state."""

import json
import os
import pickle
from pathlib import Path
from typing import Any, Self

import filelock
import torch

from bernie.checkpoint.files import SPEC_FILE, WEIGHT_FILES
from bernie.checkpoint.publish import flush_to_disk, require_writable
from bernie.errors import BernieError, note
from bernie.options import TrainOptions

STATE_VERSION = 1
KEPT_STATES = 2
_LOCK = ".lock"
_WRITTEN = (
    "config.json",
    "vocab.txt",
    "tokenizer.json",
    "tokenizer_config.json",
    "metrics.jsonl",
    "report.html",
    "run.json",
)


class RunFolder:
    """Nothing is written before `begin`, and an earlier model stays until the new one is saved."""

    def __init__(self, out: str | os.PathLike[str], options: TrainOptions) -> None:
        self.path = Path(out).expanduser()
        self.options = options
        self.states = self.path / "resume"
        self.settings = self.states / "settings.json"
        self.record = self.path / "run.json"  # the settings, once the run has finished
        self.metrics = self.path / "metrics.jsonl"
        self._lock = filelock.FileLock(self.path / _LOCK)
        self._check_free()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    @property
    def finished(self) -> bool:
        return (self.path / SPEC_FILE).exists() and not self.settings.exists()

    def _check_free(self) -> None:
        require_writable(self.path)
        ours = self.settings.exists() or self.finished
        if self.options.resume and (ours or self._is_empty()):
            return
        if self.options.overwrite:
            holds_model = ours or any((self.path / name).exists() for name in WEIGHT_FILES)
            clashes = [name for name in _WRITTEN if (self.path / name).exists()]
            if clashes and not holds_model:
                raise BernieError(
                    f"{self.path} holds no model to replace, but a run would overwrite its "
                    f"{clashes[0]}.\nGive another --out."
                )
            return
        if self.settings.exists():
            raise BernieError(
                f"{self.path} holds an unfinished run.\n"
                "Give --resume to go on with it, --overwrite to replace it, or another --out."
            )
        if not self._is_empty():
            raise BernieError(
                f"{self.path} is not empty. Give another --out, or --overwrite to replace the "
                "model in it."
            )

    def _is_empty(self) -> bool:
        """Or as good as: a run that was killed as it began leaves these."""
        traces = {self.path / _LOCK, self.states, self.settings.with_suffix(".tmp")}
        return all(entry in traces for entry in self.path.rglob("*"))

    def begin(self, identity: dict[str, Any]) -> dict[str, Any] | None:
        """Take the folder. Returns the state to go on from, if there is one."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except filelock.Timeout:
            raise BernieError(
                f"Another run is writing to {self.path}. Give another --out."
            ) from None
        self._check_free()
        state = None
        if self.options.resume and self.settings.exists():
            self.require_same(identity)
            state = self._newest_state()
        else:
            self._drop_states()
            self.states.mkdir(exist_ok=True)
            draft = self.settings.with_suffix(".tmp")
            draft.write_text(json.dumps({"format_version": STATE_VERSION} | identity, indent=2))
            draft.replace(self.settings)
        # Lines written after that state are about to be written again.
        with self.metrics.open("ab") as file:
            file.truncate(min(file.tell(), state["metrics_bytes"]) if state else 0)
        return state

    def require_same(self, identity: dict[str, Any]) -> None:
        source = self.record if self.finished else self.settings
        if not source.exists():
            raise BernieError(f"{self.path} holds a model, but no run to resume.")
        saved, settings = json.loads(source.read_bytes()), json.loads(json.dumps(identity))
        if saved.pop("format_version") > STATE_VERSION:
            raise BernieError(f"A newer Bernie began the run in {self.path}. Upgrade to resume it.")
        if changed := [name for name in saved | settings if saved.get(name) != settings.get(name)]:
            differences = "; ".join(
                f"{name} was {str(saved.get(name))[:60]} and is now {str(settings.get(name))[:60]}"
                for name in changed
            )
            raise BernieError(
                f"Cannot resume {self.path}: {differences}.\n"
                "Repeat the first command's data and settings, or start again with --overwrite."
            )

    def _saved_states(self) -> list[Path]:
        return sorted(self.states.glob("step-*.pt"))

    def _newest_state(self) -> dict[str, Any] | None:
        for path in reversed(self._saved_states()):
            try:
                return torch.load(path, map_location="cpu", weights_only=True)
            except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
                note(f"{path} is damaged, so the run goes back to the state before it.")
        return None

    def save_state(self, step: int, state: dict[str, Any]) -> None:
        path = self.states / f"step-{step:09}.pt"
        draft = self.states / "step.tmp"
        flush_to_disk(self.metrics)
        try:
            torch.save(state | {"metrics_bytes": self.metrics.stat().st_size}, draft)
            flush_to_disk(draft)
        except (OSError, RuntimeError) as error:
            draft.unlink(missing_ok=True)
            raise BernieError(
                f"Cannot write resume state to {self.states}: is the disk full?\n"
                "Make room, then repeat the command with --resume."
            ) from error
        draft.replace(path)
        for old in [saved for saved in self._saved_states() if saved <= path][:-KEPT_STATES]:
            old.unlink()

    def finish(self) -> None:
        self.settings.replace(self.record)
        self._drop_states()

    def _drop_states(self) -> None:
        """Only what a run wrote: the user may have a folder of that name."""
        for path in [self.settings, *self._saved_states(), self.states / "step.tmp"]:
            path.unlink(missing_ok=True)
        if self.states.exists() and not any(self.states.iterdir()):
            self.states.rmdir()

    def log(self, line: dict[str, Any]) -> None:
        with self.metrics.open("a") as file:
            file.write(json.dumps(line) + "\n")

    def read_metrics(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.metrics.read_text().splitlines()]
