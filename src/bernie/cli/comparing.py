"""The `compare` command."""

from json import dumps
from typing import Literal

import bernie
from bernie.cli.shared import READING, RUNNING, TRAINING, Reading, Running, Training


def compare(
    train: str,
    /,
    *,
    model: list[str],
    out: str,
    dev: str | None = None,
    test: str | None = None,
    seeds: int = 3,
    json: bool = False,
    task: str | None = None,
    pooling: Literal["cls", "pair"] = "cls",
    freeze_trunk: bool = False,
    training: Training = TRAINING,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Fine-tune several models on one split, and tell whether they differ by more than noise.

    Parameters
    ----------
    train
        The labelled file.
    model
        A name, an alias or a folder. Repeat it for each model. The first is the baseline.
    out
        The folder for the scores and the report. The fine-tuned models are not kept.
    dev
        The file that picks each run's best checkpoint. Without --test, it is scored instead.
    test
        The file that is scored. Without it or --dev, a fifth of TRAIN is held out.
    seeds
        How many times each model is fine-tuned, with seeds from --seed upwards.
    json
        Print one JSON object.
    task
        As for finetune. It is inferred where the file leaves no doubt.
    pooling
        Judge a pair by its first token, or by the mean of its second text's vectors.
    freeze_trunk
        Train only the tower of each model, which must be from the ernie-3.0 recipe.
    """
    from bernie.report.comparison import comparison_text

    result = bernie.compare(
        train,
        model=model,
        out=out,
        dev=dev,
        test=test,
        seeds=seeds,
        task=task,
        pooling=pooling,
        freeze_trunk=freeze_trunk,
        **(vars(training) | vars(reading) | vars(running)),
    )
    print(dumps(result, ensure_ascii=False) if json else comparison_text(result))
