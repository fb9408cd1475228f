"""A run's output folder: who may write to it, its metrics, and its resume state."""

import json
import pickle
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, cast

import filelock
import torch

from bernie.checkpoint.files import RUN_FILE, SPEC_FILE, WEIGHT_FILES, ModelFiles
from bernie.checkpoint.publish import flush_to_disk, require_writable
from bernie.data.text import StrPath
from bernie.errors import BernieError, is_first_process, needs_extra, note
from bernie.options import RunOptions, TrainOptions
from bernie.predictor import Predictor, load
from bernie.training.world import World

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
    RUN_FILE,
)


class RunFolder:
    """Nothing is written before `begin`, and an earlier model stays until the new one is saved."""

    def __init__(self, out: StrPath, options: TrainOptions) -> None:
        self.path = Path(out).expanduser()
        self.options = options
        self.states = self.path / "resume"
        self.settings = self.states / "settings.json"
        self.record = self.path / RUN_FILE  # the settings, once the run has finished
        self.metrics = self.path / "metrics.jsonl"
        self._lock = filelock.FileLock(self.path / _LOCK)
        self._board: Any = None
        self.writes = is_first_process()
        if self.writes:
            self._check_free()
        if options.tensorboard:
            _board_writer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if self._board:
            self._board.close()
        begun = self._lock.is_locked  # after which files are written, not read
        self._lock.release()
        if begun and isinstance(error, OSError):
            raise BernieError(
                f"Cannot write to {self.path}: is the disk full? ({error.strerror or error})\n"
                "Make room, then repeat the command with --resume."
            ) from error

    @property
    def finished(self) -> bool:
        return (self.path / SPEC_FILE).exists() and not self.settings.exists()

    def _check_free(self) -> None:
        require_writable(self.path)
        ours = self.settings.exists() or self.finished
        if self.options.resume and (ours or self._is_empty()):
            return
        if self.options.overwrite:
            if self.finished and ModelFiles(self.path).json(SPEC_FILE).get("runtime") in (
                "onnx",
                "openvino",
            ):
                raise BernieError(
                    f"{self.path} holds an exported or compressed model. Give another --out."
                )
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

    def begin(self, identity: dict[str, Any]) -> None:
        """Take the folder, for a new run or for the one that is to be resumed."""
        if not self.writes:
            return
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except filelock.Timeout:
            raise BernieError(
                f"Another run is writing to {self.path}. Give another --out."
            ) from None
        self._check_free()
        if self.options.resume and self.settings.exists():
            self.require_same(identity)
            return
        self._drop_states()
        self.states.mkdir(exist_ok=True)
        draft = self.settings.with_suffix(".tmp")
        draft.write_text(json.dumps({"format_version": STATE_VERSION} | identity, indent=2))
        draft.replace(self.settings)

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

    def shards(self, step: int) -> Path:
        return self.states / f"step-{step:09}.shards"

    def states_newest_first(self, world: World) -> Iterator[dict[str, Any]]:
        """Only the first process reads them, so the others need not see the folder."""
        for path in reversed(world.from_first(self._saved_states())):
            state = None
            try:
                if self.writes:
                    state = torch.load(path, map_location="cpu", weights_only=True)
            except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
                note(f"{path} is damaged, so the run goes back to the state before it.")
            if state := world.from_first(state):
                yield state

    def rewind(self, step: int, metrics_bytes: int) -> None:
        """Lines written after the state that the run goes on from are about to be written again."""
        if self.writes:
            with self.metrics.open("ab") as file:
                file.truncate(min(file.tell(), metrics_bytes))
            if self.options.tensorboard:
                self._board = _board_writer()(self.path / "tensorboard", purge_step=step + 1)

    @contextmanager
    def saving(self, step: int) -> Iterator[dict[str, Any]]:
        """Yields a state to fill. It counts once its file has its name, and older ones then go."""
        path, draft = self.shards(step).with_suffix(".pt"), self.states / "step.tmp"
        state: dict[str, Any] = {}
        try:
            yield state
            if not self.writes:
                return
            flush_to_disk(self.metrics)
            torch.save(state | {"metrics_bytes": self.metrics.stat().st_size}, draft)
            flush_to_disk(draft)
        except (OSError, RuntimeError) as error:
            if not state and isinstance(error, RuntimeError):  # not from writing a file
                raise
            draft.unlink(missing_ok=True)
            raise OSError(f"{path.name} is incomplete") from error
        draft.replace(path)
        for old in [saved for saved in self._saved_states() if saved <= path][:-KEPT_STATES]:
            old.unlink()
            shutil.rmtree(old.with_suffix(".shards"), ignore_errors=True)

    def finish(self) -> None:
        self.settings.replace(self.record)
        self._drop_states()

    def _drop_states(self) -> None:
        """Only what a run wrote: the user may have a folder of that name."""
        for path in [self.settings, *self._saved_states(), self.states / "step.tmp"]:
            path.unlink(missing_ok=True)
        for shards in self.states.glob("step-*.shards"):
            shutil.rmtree(shards)
        if self.states.exists() and not any(self.states.iterdir()):
            self.states.rmdir()

    def log(self, line: dict[str, Any]) -> None:
        if not self.writes:
            return
        with self.metrics.open("a") as file:
            file.write(json.dumps(line) + "\n")
        if self._board:
            group = "held_out" if "held_out" in line else "train"
            for name, value in line.get("held_out", line).items():
                if name != "step":
                    self._board.add_scalar(f"{group}/{name}", value, line["step"])

    def read_metrics(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.metrics.read_text().splitlines()]


def trained_model(folder: RunFolder, running: RunOptions) -> Predictor:
    """None in all but the first process: the folder may be on another host."""
    return load(folder.path, **vars(running)) if folder.writes else cast(Predictor, None)


def _board_writer() -> Any:
    with needs_extra("tensorboard"):
        import tensorboard  # noqa: F401  (torch's own message names no remedy)
    from torch.utils.tensorboard import SummaryWriter

    return SummaryWriter
