"""The `compress` and `export` commands."""

import bernie
from bernie.cli.shared import READING, RUNNING, Reading, Running


def compress(
    model: str,
    train: str,
    /,
    *,
    out: str,
    dev: str | None = None,
    max_drop: float = 0.01,
    time_budget: float = 30,
    unlabelled: str | None = None,
    int8_only: bool = False,
    steps: int | None = None,
    seed: int = 0,
    save_every: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Make a fine-tuned model faster on CPUs, within an accuracy budget.

    Parameters
    ----------
    model
        The fine-tuned model.
    train
        Its labelled training file.
    out
        The folder for the compressed model.
    dev
        The labelled file on which the budget is held. Without it, the part of TRAIN that
        fine-tuning held out.
    max_drop
        The most that the dev score may fall, as a fraction.
    time_budget
        Minutes to spend, roughly.
    unlabelled
        Further text for the smaller model to learn from.
    int8_only
        Quantize, and keep every weight.
    steps
        Optimizer steps for each student, in place of --time-budget.
    seed
        Seed of every random choice.
    save_every
        Save resume state every so many steps, besides every ten minutes and on Ctrl-C.
    resume
        Go on with the interrupted run in --out.
    overwrite
        Replace an earlier compressed model in --out.
    """
    bernie.compress(
        model,
        train,
        dev=dev,
        out=out,
        max_drop=max_drop,
        time_budget=time_budget,
        unlabelled=unlabelled,
        int8_only=int8_only,
        steps=steps,
        seed=seed,
        save_every=save_every,
        resume=resume,
        overwrite=overwrite,
        **vars(reading) | vars(running),
    )


def export(
    model: str, /, *, out: str, overwrite: bool = False, parts: tuple[str, ...] = ()
) -> None:
    """Write a model as ONNX, for use without Bernie.

    Parameters
    ----------
    model
        A folder, an alias or a Hugging Face name.
    out
        The folder for model.onnx, the tokenizer and the labels.
    overwrite
        Replace an earlier export in --out.
    parts
        A Python file with the model's own task, head, loss or family. It may be repeated.
    """
    bernie.export(model, out=out, overwrite=overwrite, parts=parts)
