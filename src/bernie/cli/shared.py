"""The option groups, as flags."""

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
