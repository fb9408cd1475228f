"""The option groups, as flags."""

import time
from importlib import import_module
from typing import Annotated

from cyclopts import Group, Parameter

from bernie.options import DecodeOptions, ReadOptions, RunOptions, TrainOptions

Reading = Annotated[ReadOptions, Parameter(name="*", group=Group("Reading files", sort_key=2))]
Training = Annotated[TrainOptions, Parameter(name="*", group=Group("Training", sort_key=1))]
Running = Annotated[RunOptions, Parameter(name="*", group=Group("Running the model", sort_key=3))]
Decoding = Annotated[DecodeOptions, Parameter(name="*", group=Group("Decoding", sort_key=1))]
# A text may well start with a hyphen, and "-" names standard input.
Text = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
TEXT_FLAGS = ("--text", "--pair", "--head", "--tail")

READING, TRAINING, RUNNING = ReadOptions(), TrainOptions(), RunOptions()
DECODING = DecodeOptions()


def left_after_imports(minutes: float | None) -> float | None:
    """A time budget is for the whole command, and importing torch takes seconds of it."""
    if minutes is None or not minutes > 0:
        return minutes
    began = time.monotonic()
    import_module("bernie.training.loop")
    return max(minutes - (time.monotonic() - began) / 60, 1e-9)
