"""The states that a stopped run goes on from: written whole, and checked before they are used."""

import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from bernie.checkpoint import checksums
from bernie.checkpoint.files import as_damage
from bernie.checkpoint.publish import flush_to_disk
from bernie.errors import BernieError, is_first_process, note
from bernie.training.world import World

KEPT_STATES = 2


class ResumeStates:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._draft = folder / "step.tmp"

    def _saved(self) -> list[Path]:
        return sorted(self.folder.glob("step-*.pt"))

    def shards(self, step: int) -> Path:
        return self.folder / f"step-{step:09}.shards"

    def newest_first(self, world: World) -> Iterator[dict[str, Any]]:
        """Only the first process reads them, so the others need not see the folder."""
        for path in reversed(world.from_first(self._saved())):
            state = _read(path) if is_first_process() else None
            if state is None:
                note(f"{path} is damaged, so the run goes back to the state before it.")
            if state := world.from_first(state):
                yield state

    def write(self, step: int, state: dict[str, Any]) -> None:
        """It counts once its file has its name, and older ones then go."""
        path = self.shards(step).with_suffix(".pt")
        try:
            torch.save(state | {"shard_checksums": _shard_checksums(path)}, self._draft)
            flush_to_disk(self._draft)
            self._draft.replace(path)
        finally:
            self._draft.unlink(missing_ok=True)
        for old in [saved for saved in self._saved() if saved <= path][:-KEPT_STATES]:
            old.unlink()
            shutil.rmtree(old.with_suffix(".shards"), ignore_errors=True)

    def delete(self) -> None:
        for path in [*self._saved(), self._draft]:
            path.unlink(missing_ok=True)
        for shards in self.folder.glob("step-*.shards"):
            shutil.rmtree(shards)


def _read(path: Path) -> dict[str, Any] | None:
    """None if it is damaged."""
    try:
        with as_damage(path):
            # torch writes a zip file with a CRC for each tensor, but does not check them.
            with zipfile.ZipFile(path) as archive:
                if archive.testzip():
                    return None
            state = torch.load(path, map_location="cpu", weights_only=True, mmap=False)
            expected = state.get("shard_checksums")  # older states have none
            return None if expected and expected != _shard_checksums(path) else state
    except BernieError:
        return None


def _shard_checksums(state: Path) -> dict[str, str]:
    return {path.name: checksums.of_file(path) for path in state.with_suffix(".shards").glob("*")}
