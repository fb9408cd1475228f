"""The `finetune` command."""

from typing import Literal

import bernie
from bernie.cli.shared import READING, RUNNING, TRAINING, Reading, Running, Training


def finetune(
    train: str,
    /,
    *,
    model: str,
    out: str,
    dev: str | None = None,
    unlabelled: str | None = None,
    task: str | None = None,
    pooling: Literal["cls", "pair"] = "cls",
    freeze_trunk: bool = False,
    errors: str | None = None,
    training: Training = TRAINING,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Train a model on a labelled file.

    Parameters
    ----------
    train
        The labelled file.
    model
        A Hugging Face name, an alias such as bert-base-chinese, or a folder.
    out
        The folder for the model, its metrics and its report.
    dev
        The file that picks the best checkpoint. Without it, a tenth of TRAIN is held out.
    unlabelled
        More text like TRAIN's, without labels. The model adapts to it first, for up to 30 minutes.
    task
        Such as classify, multilabel, regress, tag, extract, qa, rank, embed or generate, or
        FILE.py:Class for one of your own. It is inferred where the file leaves no doubt.
    pooling
        Judge a pair by its first token, or by the mean of its second text's vectors.
    freeze_trunk
        Train only the tower of a model from the ernie-3.0 recipe.
    errors
        Write the wrong dev examples, with their text, to this .html or .csv file.
    """
    options = vars(training) | vars(reading) | vars(running)
    bernie.finetune(
        train,
        model=model,
        out=out,
        dev=dev,
        unlabelled=unlabelled,
        task=task,
        pooling=pooling,
        freeze_trunk=freeze_trunk,
        errors=errors,
        **options,
    )
