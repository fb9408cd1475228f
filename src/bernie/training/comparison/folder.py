"""A comparison's output folder: its settings, the scores of its finished runs, and its results."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any, Self

import filelock
from pydantic import BaseModel

from bernie.checkpoint.publish import flush_to_disk, require_writable
from bernie.data.folders import output_path
from bernie.data.text import StrPath
from bernie.errors import BernieError
from bernie.options import TrainOptions
from bernie.training.run_folder import read_record

FORMAT_VERSION = 1
STATE_FILE, RESULT_FILE, PAGE_FILE = "compare-runs.json", "comparison.json", "report.html"
LOG_FILE = "compare.log"
_LOCK, _DRAFT, _RUN_PREFIX = ".lock", ".compare-draft", ".compare-run-"


class Run(BaseModel):
    """One fine-tuning. It holds numbers only, so that the folder can be shared."""

    seconds: float = 0.0
    scores: dict[str, float] = {}  # on the test set; empty until the run has finished
    jackknife: list[float] = []  # the main score with each block of the test set left out


class ModelRuns(BaseModel):
    fingerprint: str
    runs: dict[int, Run] = {}  # by seed


class State(BaseModel):
    format_version: int = FORMAT_VERSION
    settings: dict[str, Any]
    models: dict[str, ModelRuns] = {}  # by name, as given


class ComparisonFolder:
    """Nothing is written before `begin`, and files of other names are never touched."""

    def __init__(self, out: StrPath, options: TrainOptions) -> None:
        self.path, self.options = output_path(out), options
        self.state = State(settings={})
        self._lock = filelock.FileLock(self.path / _LOCK)
        self._check_free()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _check_free(self) -> None:
        require_writable(self.path)
        held = {entry.name for entry in self.path.glob("*")} - {_LOCK, _DRAFT}
        if STATE_FILE in held:
            if not (self.options.resume or self.options.overwrite):
                raise BernieError(
                    f"{self.path} holds a comparison.\nGive --resume to go on with it or add to "
                    "it, --overwrite to replace it, or another --out."
                )
        elif clashes := held & {RESULT_FILE, PAGE_FILE, LOG_FILE}:
            raise BernieError(
                f"{self.path} holds no comparison, and one would overwrite its {min(clashes)}.\n"
                "Give another --out."
            )
        elif held and not self.options.overwrite:
            raise BernieError(
                f"{self.path} is not empty, and holds no comparison.\n"
                "Give another --out, or --overwrite to write beside the files in it."
            )

    def begin(self, settings: dict[str, Any], fingerprints: dict[str, str]) -> None:
        """Take the folder. `fingerprints` are those of the models, by name."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except filelock.Timeout:
            raise BernieError(
                f"Another comparison is writing to {self.path}. Give another --out."
            ) from None
        self._check_free()
        if self.options.resume and (self.path / STATE_FILE).exists():
            self.state = self._read_state()
            self._require_same(settings, fingerprints)
        else:
            self.state = State(settings=settings)
            for unfinished in self.path.glob(f"{_RUN_PREFIX}*"):
                shutil.rmtree(unfinished)
            (self.path / LOG_FILE).unlink(missing_ok=True)
        for name, fingerprint in fingerprints.items():
            self.state.models.setdefault(name, ModelRuns(fingerprint=fingerprint))
        self.save()

    def _read_state(self) -> State:
        file = self.path / STATE_FILE
        version = read_record(file).get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise BernieError(
                f"A newer Bernie began the comparison in {self.path}. Upgrade to resume it."
            )
        return State.model_validate(read_record(file, State))

    def _require_same(self, settings: dict[str, Any], fingerprints: dict[str, str]) -> None:
        saved = self.state.settings
        changes = [
            f"{name} was {_shown(saved.get(name))} and is now {_shown(settings.get(name))}"
            for name in saved | settings
            if saved.get(name) != settings.get(name)
        ]
        changes += [
            f"the model {name} has changed"
            for name, model in self.state.models.items()
            if fingerprints.get(name, model.fingerprint) != model.fingerprint
        ]
        if changes:
            raise BernieError(
                f"Cannot resume {self.path}: {'; '.join(changes)}.\n"
                "Repeat the first command's data and settings, or start again with --overwrite."
            )

    def run(self, model: str, seed: int) -> Run:
        return self.state.models[model].runs.setdefault(seed, Run())

    def run_path(self, model: str, seed: int) -> Path:
        """Where a run keeps its resume states and its model, until it has been scored."""
        digest = hashlib.sha256(ascii(model).encode()).hexdigest()[:12]
        return self.path / f"{_RUN_PREFIX}{digest}-{seed}"

    def save(self) -> None:
        self.write(STATE_FILE, json.dumps(self.state.model_dump()).encode())

    def write(self, name: str, content: bytes) -> None:
        """A crash leaves the old file or the new one, whole."""
        draft = self.path / _DRAFT
        draft.write_bytes(content)
        flush_to_disk(draft)
        draft.replace(self.path / name)


def _shown(setting: object) -> object:
    return "the default" if setting is None else setting
