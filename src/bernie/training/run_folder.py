"""A run's output folder: who may write to it, its metrics, and its resume state."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, cast

import filelock
import pydantic

from bernie.checkpoint.files import RUN_FILE, SPEC_FILE, WEIGHT_FILES, ModelFiles
from bernie.checkpoint.publish import flush_to_disk, move_up, publish, require_writable
from bernie.data.folders import output_path
from bernie.data.text import StrPath
from bernie.errors import BernieError, is_first_process, note
from bernie.options import RunOptions, TrainOptions
from bernie.predictor import Predictor, load
from bernie.training.resume_states import ResumeStates
from bernie.training.run_log import EVENT_FILES, METRICS_FILE, RunLog, board_writer
from bernie.training.world import World

STATE_VERSION = 2
_LOCK = ".lock"
_WRITTEN = (
    "config.json",
    "vocab.txt",
    "tokenizer.json",
    "tokenizer_config.json",
    METRICS_FILE,
    "report.html",
    RUN_FILE,
)


class RunFolder:
    """Nothing is written before `begin`, and an earlier run stays whole until `finish`."""

    def __init__(self, out: StrPath, options: TrainOptions, inner: str | None = None) -> None:
        """`inner` names the folder of a run within this one, which guards it by itself."""
        self.path = output_path(out)
        self.options, self._inner = options, inner
        self.states = self.path / "resume"
        self.settings = self.states / "settings.json"
        self.record = self.path / RUN_FILE  # the settings, once the run has finished
        self._saved = ResumeStates(self.states)
        # A run that replaces another logs aside, until its files replace the old ones together.
        self._log, self._log_aside = RunLog(self.path), RunLog(self.states)
        self._lock = filelock.FileLock(self.path / _LOCK)
        self.writes = is_first_process()
        if self.writes:
            self._check_free()
        if options.tensorboard:
            board_writer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._log.close()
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

    def settings_to_resume(self, layout: Any = dict[str, Any]) -> Any:
        """What the run to resume began with, or None if there is no such run."""
        source = self.record if self.finished else self.settings
        return read_record(source, layout) if self.options.resume and source.exists() else None

    @property
    def first_format(self) -> bool:
        """Whether the run to resume has a state of version 1."""
        return (self.settings_to_resume() or {}).get("format_version") == 1

    @property
    def inferred_as_tag(self) -> str | None:
        """The task of the run to resume, if that is `tag`.

        Earlier releases inferred `tag` for files that now give `extract`.
        """
        return "tag" if (self.settings_to_resume() or {}).get("task") == "tag" else None

    def _check_free(self) -> None:
        require_writable(self.path)
        ours = self.settings.exists() or self.finished
        if self.options.resume and (ours or self._is_empty()):
            return
        if self.options.overwrite:
            if self.finished and self._holds_derived_model():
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

    def _holds_derived_model(self) -> bool:
        with suppress(BernieError):  # a damaged model may be replaced
            return ModelFiles(self.path).json(SPEC_FILE).get("runtime") in ("onnx", "openvino")
        return False

    def _is_empty(self) -> bool:
        """Or as good as: a run that was killed as it began leaves these."""
        traces = {self.path / _LOCK, self.states, self.settings.with_suffix(".tmp")}
        return all(
            entry in traces or entry.relative_to(self.path).parts[0] == self._inner
            for entry in self.path.rglob("*")
        )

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
        move_up(self.path)  # the files of a run that was killed as it finished
        self._check_free()
        if self.options.resume and self.settings.exists():
            self.require_same(identity)
        else:
            self._drop_states()
            self.states.mkdir(exist_ok=True)
            self._start_log()
            draft = self.settings.with_suffix(".tmp")
            draft.write_text(json.dumps({"format_version": STATE_VERSION} | identity, indent=2))
            draft.replace(self.settings)
        if self._log_aside.metrics.exists():
            self._log = self._log_aside
            note(f"The earlier run stays until this one ends. Metrics go to {self._log.metrics}.")

    def _start_log(self) -> None:
        if any((self.path / name).exists() for name in (METRICS_FILE, SPEC_FILE)):
            self._log_aside.metrics.touch()

    def require_same(self, identity: dict[str, Any]) -> None:
        source = self.record if self.finished else self.settings
        if not source.exists():
            raise BernieError(f"{self.path} holds a model, but no run to resume.")
        saved, settings = read_record(source), json.loads(json.dumps(identity))
        if not isinstance(version := saved.pop("format_version", None), int):
            raise _damaged(source, "it has no format_version")
        if version > STATE_VERSION:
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

    def shards(self, step: int) -> Path:
        return self._saved.shards(step)

    def states_newest_first(self, world: World) -> Iterator[dict[str, Any]]:
        return self._saved.newest_first(world)

    def rewind(self, step: int, metrics_bytes: int) -> None:
        """Lines written after the state that the run goes on from are about to be written again."""
        if self.writes:
            self._log.rewind(step, metrics_bytes, self.options.tensorboard)

    @contextmanager
    def saving(self, step: int) -> Iterator[dict[str, Any]]:
        """Yields a resume state to fill."""
        state: dict[str, Any] = {}
        try:
            yield state
            if self.writes:
                flush_to_disk(metrics := self._log.metrics)
                self._saved.write(step, state | {"metrics_bytes": metrics.stat().st_size})
        except (OSError, RuntimeError) as error:
            if not state and isinstance(error, RuntimeError):  # not from writing a file
                raise
            raise OSError(f"the state of step {step} is incomplete") from error

    def finish(self, write: Callable[[Path], None]) -> None:
        """`write` puts the results in a draft folder. They and the logs replace the old run."""
        self._log.close()

        def write_all(draft: Path) -> None:
            write(draft)
            # Copies, so that the run can still resume if the draft is lost.
            shutil.copyfile(self.settings, draft / RUN_FILE)
            if self._log is self._log_aside:
                self._log.copy_to(draft)

        publish(self.path, write_all, self._stale())
        self._drop_states()

    def _stale(self) -> list[str]:
        """Patterns of the earlier run's files that no new file of the same name may replace."""
        return [EVENT_FILES] if self._log is self._log_aside else []

    def _drop_states(self) -> None:
        """Only what a run wrote: the user may have a folder of that name."""
        self.settings.unlink(missing_ok=True)
        self._saved.delete()
        self._log_aside.delete()
        if self.states.exists() and not any(self.states.iterdir()):
            self.states.rmdir()

    def log(self, line: dict[str, Any]) -> None:
        if self.writes:
            self._log.add(line)

    def read_metrics(self) -> list[dict[str, Any]]:
        return self._log.read()


def read_record(path: Path, layout: Any = dict[str, Any]) -> dict[str, Any]:
    """A JSON file that a run wrote in order to resume."""
    try:
        return pydantic.TypeAdapter(layout).validate_python(json.loads(path.read_bytes()))
    except pydantic.ValidationError as error:
        raise _damaged(path, error.errors()[0]["msg"]) from None
    except ValueError as error:
        raise _damaged(path, str(error)) from None


def _damaged(path: Path, cause: str) -> BernieError:
    return BernieError(
        f"{path} is damaged: {cause}.\nRestore it from a copy, or start again with --overwrite."
    )


def trained_model(folder: RunFolder, running: RunOptions) -> Predictor:
    """None in all but the first process: the folder may be on another host."""
    return load(folder.path, **vars(running)) if folder.writes else cast(Predictor, None)
