"""Progress on standard error: a live bar in a terminal or notebook, and plain lines in a log."""

import math
import time
from datetime import timedelta
from importlib.util import find_spec
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from bernie.errors import is_first_process, note

LINE_SECONDS, FORETELL_AFTER, LONG_SECONDS = 30.0, 8.0, 3600.0


class Progress:
    def __init__(self, steps: int, done: int, tokens: int, advice_if_long: str = "") -> None:
        self.steps, self.first_step, self.first_tokens = steps, done, tokens
        self.advice_if_long, self.foretold = advice_if_long, False
        self.started = time.monotonic()
        self.next_line = self.started + 5
        console = Console(stderr=True)
        # In a notebook, rich draws its bar as a widget.
        drawn = bool(find_spec("ipywidgets")) if console.is_jupyter else console.is_terminal
        self.live = is_first_process() and drawn
        columns = BarColumn(20), TextColumn("{task.description}")
        self.bar = Bar(*columns, console=console, refresh_per_second=2, redirect_stdout=False)
        self.task = self.bar.add_task("starting", total=steps, completed=done)

    def __enter__(self) -> Self:
        if self.live:
            self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.live:
            self.bar.stop()

    def _seconds_left(self, step: int) -> float:
        return (time.monotonic() - self.started) / (step - self.first_step) * (self.steps - step)

    def foretell(self, step: int) -> None:
        """Once, after the first few seconds, how long the run will take."""
        if self.foretold or time.monotonic() - self.started < FORETELL_AFTER:
            return
        self.foretold, left = True, self._seconds_left(step)
        if left >= LONG_SECONDS:
            note(f"Expected time: about {left / 3600:,.1f} hours. {self.advice_if_long}".strip())
        elif step < self.steps:
            note(f"Expected time: about {math.ceil(left / 60)} min.")

    def update(self, step: int, tokens: int, loss: float) -> None:
        now = time.monotonic()
        elapsed = max(now - self.started, 1e-9)
        left = timedelta(seconds=round(self._seconds_left(step)))
        speed = (tokens - self.first_tokens) / elapsed
        text = f"step {step}/{self.steps}  loss {loss:.4f}  {speed:,.0f} tokens/s  {left} left"
        if self.live:
            self.bar.update(self.task, completed=step, description=text)
        elif now >= self.next_line or step == self.steps:
            note(text)
            self.next_line = now + LINE_SECONDS
