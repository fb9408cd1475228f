"""`bernie.compare`: checks the models and the data, does the runs, and writes the results."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from bernie.checkpoint.describe import Model
from bernie.data.examples import show_examples
from bernie.data.text import StrPath
from bernie.errors import BernieError, note
from bernie.options import ReadOptions, RunOptions, TrainOptions, require_positive, split_options
from bernie.report.comparison import comparison_page
from bernie.tasks.base import Task
from bernie.training.comparison.folder import PAGE_FILE, RESULT_FILE, ComparisonFolder
from bernie.training.comparison.intervals import deal_blocks
from bernie.training.comparison.runs import Experiment
from bernie.training.comparison.split import make_split, split_warnings
from bernie.training.comparison.summary import summarise
from bernie.training.finetune import starting_point
from bernie.training.fingerprints import model_fingerprint
from bernie.training.task_data import Pooling, TaskData, read_task_data


def compare(
    train: Any,
    *,
    model: Iterable[Model] = (),
    out: StrPath,
    dev: Any = None,
    test: Any = None,
    seeds: int = 3,
    task: str | type[Task] | None = None,
    pooling: Pooling = "cls",
    freeze_trunk: bool = False,
    models: Iterable[Model] = (),
    **options: Any,
) -> dict[str, Any]:
    """Fine-tune each model with each seed on one split, and compare the others with the first.

    `model` lists the models, and may also be spelled `models`. `test` is scored and `dev` picks
    the checkpoints; what is missing is held out from `train`. Other options are the command's
    flags, such as `epochs`. Returns the object that `bernie compare --json` prints.
    """
    reading, training, running = split_options(options, ReadOptions, TrainOptions, RunOptions)
    names = _names(model, models)
    require_positive(seeds=seeds)
    _refuse_unsupported(training)
    seed_list = list(range(training.seed, training.seed + seeds))
    with ComparisonFolder(out, training) as folder:
        data = read_task_data(train, task, pooling, reading, running)
        experiment, fingerprints, warnings = _prepare(
            names, data, dev, test, training, freeze_trunk
        )
        folder.begin(experiment.settings(), fingerprints)
        experiment.run_all(folder, names, seed_list)

        metric, split = data.spec.kind.metric, experiment.split
        runs = [[folder.run(name, seed) for seed in seed_list] for name in names]
        result = {
            "metric": metric,
            "models": [
                summarise(name, runs[i], runs[0] if i else None, metric)
                for i, name in enumerate(names)
            ],
            "task": data.spec.name,
            "seeds": seed_list,
            "interval_covers": ["seeds", "examples"] if seeds > 1 else ["examples"],
            "examples": {"train": len(split.train), "dev": len(split.dev), "test": len(split.test)},
            "split": split.description,
            "warnings": warnings,
        }
        folder.write(RESULT_FILE, json.dumps(result, indent=2).encode())
        page = comparison_page(folder.path.resolve().name, result, folder.state.settings)
        folder.write(PAGE_FILE, page)
    note(f"Saved {PAGE_FILE} and {RESULT_FILE} in {folder.path}.")
    return result


def _names(*given: Model | Iterable[Model]) -> list[str]:
    lists = [[own] if isinstance(own, str | os.PathLike) else list(own) for own in given]
    if all(lists):
        raise TypeError("Give model or models, not both.")
    names = [os.fspath(model) for own in lists for model in own]
    if len(names) < 2:
        raise BernieError(
            "A comparison needs at least two models.\n"
            "Repeat --model for each. The others are compared with the first."
        )
    return names


def _refuse_unsupported(training: TrainOptions) -> None:
    if training.shard or int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise BernieError("A comparison runs in one process. Start it without torchrun or --shard.")
    if training.tensorboard:
        raise BernieError("A comparison keeps no training logs. Leave out --tensorboard.")


def _prepare(
    names: list[str],
    data: TaskData,
    dev: Any,
    test: Any,
    training: TrainOptions,
    freeze_trunk: bool,
) -> tuple[Experiment, dict[str, str], list[str]]:
    """The experiment, each model's fingerprint and any warnings, once all is known to be sound."""
    dev, test = data.read(dev), data.read(test)
    show_examples(data.train)
    experiment, fingerprints, warnings = None, {}, []
    for name in dict.fromkeys(names):
        checkpoint, task = starting_point(name, data, freeze_trunk)
        with _naming(name):
            for labelled in filter(None, (dev, test)):
                task.check(labelled)
        if experiment is None:  # any model's task gives the same split: it reads no tokens
            split = make_split(task, data.train, dev, test)
            note(split.description)
            warnings += split_warnings(task, split)
            blocks = deal_blocks(task, split.test)
            experiment = Experiment(data, split, blocks, training, freeze_trunk)
        if checkpoint.spec.task and not (dev or test):
            warnings.append(
                f"{name} is already fine-tuned. If that was on {data.train.name}, it has seen the "
                "scored examples: give --test."
            )
        fingerprints[name] = model_fingerprint(checkpoint)
        note(f"{name}:")
        with _naming(name):
            experiment.rehearse(checkpoint, task)
    for warning in warnings:
        note(f"Warning: {warning}")
    assert experiment
    return experiment, fingerprints, warnings


@contextmanager
def _naming(model: str) -> Iterator[None]:
    """Among several models, a message has to say which one it is about."""
    try:
        yield
    except BernieError as error:
        raise BernieError(f"With {model}: {error}") from error
