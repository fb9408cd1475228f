"""The output folder while `compress` works in it, and what lets an interrupted search go on."""

import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from bernie.backends.openvino import SECOND
from bernie.checkpoint.publish import require_free, require_writable
from bernie.data.text import StrPath
from bernie.errors import BernieError
from bernie.options import TrainOptions
from bernie.training.run_folder import RunFolder, read_record

T = TypeVar("T")


class CompressionRun(RunFolder):
    """Whatever depends on the clock is written down, so that a resumed search decides alike."""

    def __init__(self, out: StrPath, options: TrainOptions, seconds: float) -> None:
        self.seconds, self.started = seconds, time.monotonic()
        self.decisions: dict[str, tuple[Any, float]] = {}  # the answer, and seconds spent by then
        super().__init__(out, options)
        self.existed = self.path.exists()

    @property
    def _work(self) -> Path:
        return self.states / "search"

    def _check_free(self) -> None:
        require_writable(self.path)
        if not self.settings.exists():
            if not (self._is_empty() or (self.options.resume and self.finished)):
                require_free(self.path, self.options.overwrite, "openvino")
        elif not self._work.is_dir() and read_record(self.settings).get("command") != "compress":
            raise BernieError(f"{self.path} holds an unfinished training run. Give another --out.")
        elif not self.options.overwrite:
            super()._check_free()

    def begin(self, identity: dict[str, Any]) -> None:
        super().begin(identity)
        self._work.mkdir(exist_ok=True)
        if (journal := self._work / "decisions.json").exists():
            self.decisions = read_record(journal, dict[str, tuple[Any, float]])

    def _start_log(self) -> None:
        """It has no metrics of its own."""

    def _stale(self) -> list[str]:
        return [f"{SECOND}.xml", f"{SECOND}.bin"]  # an earlier cascade's

    @property
    def seconds_left(self) -> float:
        return self.seconds - (time.monotonic() - self.started)

    def decide(
        self, question: str, answer: Callable[[], T], redo: Callable[[T], None] = lambda _: None
    ) -> T:
        """The answer, as JSON values, that was given the first time. Repeated work is not timed."""
        if question in self.decisions:
            given, spent = self.decisions[question]
            redo(given)
            self.started = time.monotonic() - spent
            return given
        self.decisions[question] = (given := answer()), time.monotonic() - self.started
        draft = self._work / "decisions.tmp"
        draft.write_text(json.dumps(self.decisions))
        draft.replace(draft.with_suffix(".json"))
        return given

    def workspace(self, name: str) -> Path:
        return self._work / name

    def abandon(self) -> None:
        """Leave the folder as it was, since resuming would end no better."""
        self._drop_states()
        self._lock.release()
        if self._is_empty() and not self.existed:
            shutil.rmtree(self.path)

    def _drop_states(self) -> None:
        shutil.rmtree(self._work, ignore_errors=True)
        super()._drop_states()
