"""Keeps the notes of many fine-tunings from drowning the answer."""

import io
import sys
import time
from pathlib import Path

from bernie.training.progress import LINE_SECONDS


class QuietLog(io.TextIOBase):
    """Stands in for standard error. A file gets every line, and the screen one now and then."""

    def __init__(self, path: Path) -> None:
        self.path, self.screen = path, sys.stderr
        self.unfinished = ""
        self.last_shown = time.monotonic()

    def write(self, text: str) -> int:
        *lines, self.unfinished = (self.unfinished + text).split("\n")
        for line in lines:
            with self.path.open("a", encoding="utf-8", errors="backslashreplace") as log:
                print(line, file=log)
            if time.monotonic() - self.last_shown >= LINE_SECONDS:
                print(f"  {line}", file=self.screen, flush=True)
                self.last_shown = time.monotonic()
        return len(text)
