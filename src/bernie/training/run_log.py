"""A run's metrics.jsonl and TensorBoard logs."""

import json
import shutil
from pathlib import Path
from typing import Any

from bernie.errors import needs_extra, note

METRICS_FILE, BOARD = "metrics.jsonl", "tensorboard"
EVENT_FILES = f"{BOARD}/events.out.tfevents.*"


class RunLog:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.metrics = folder / METRICS_FILE
        self._board: Any = None

    def rewind(self, step: int, metrics_bytes: int, tensorboard: bool) -> None:
        with self.metrics.open("ab") as file:
            file.truncate(min(file.tell(), metrics_bytes))
        if tensorboard:
            self._board = board_writer()(self.folder / BOARD, purge_step=step + 1)

    def add(self, line: dict[str, Any]) -> None:
        with self.metrics.open("a") as file:
            file.write(json.dumps(line) + "\n")
        if self._board:
            group = "held_out" if "held_out" in line else "train"
            for name, value in line.get("held_out", line).items():
                if name != "step":
                    self._board.add_scalar(f"{group}/{name}", value, line["step"])

    def read(self) -> list[dict[str, Any]]:
        """A line that was damaged while the run was stopped must not cost it its model."""
        lines = []
        for number, text in enumerate(self.metrics.read_bytes().splitlines(), 1):
            if line := _parse(text):
                lines.append(line)
            else:
                note(f"{self.metrics}, line {number} is damaged, so the report leaves it out.")
        return lines

    def close(self) -> None:
        if self._board:
            self._board.close()
            self._board = None

    def copy_to(self, folder: Path) -> None:
        for path in [self.metrics, *self.folder.glob(EVENT_FILES)]:
            target = folder / path.relative_to(self.folder)
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, target)

    def delete(self) -> None:
        self.metrics.unlink(missing_ok=True)
        shutil.rmtree(self.folder / BOARD, ignore_errors=True)


def _parse(text: bytes) -> dict[str, Any] | None:
    try:
        line = json.loads(text)
        scores = line["held_out"].values() if "held_out" in line else [line["loss"], line["tokens"]]
        return line if all(isinstance(n, int | float) for n in [line["step"], *scores]) else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def board_writer() -> Any:
    with needs_extra("tensorboard"):
        import tensorboard  # noqa: F401  (torch's own message names no remedy)
    from torch.utils.tensorboard import SummaryWriter

    return SummaryWriter
