"""`bernie.compare`: checks the models and the data, does the runs, and writes the results."""

import json
import os
from collections.abc import Iterable
from typing import Any

from bernie.checkpoint.describe import Model, describe
from bernie.checkpoint.files import ModelFiles
from bernie.checkpoint.own_parts import require_parts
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
from bernie.training.comparison.summary import summary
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
        given = data.read(dev), data.read(test)
        show_examples(data.train)
        any_task = _task_with(names[0], data)  # splitting reads no tokens, so any model's will do
        split = make_split(any_task, data.train, *given)
        note(split.description)
        blocks = deal_blocks(any_task, split.test)
        experiment = Experiment(data, split, blocks, training, freeze_trunk)

        fingerprints, warnings = {}, split_warnings(any_task, split)
        for name in dict.fromkeys(names):
            note(f"Checking {name}.")
            fingerprints[name], is_finetuned = experiment.rehearse(name, filter(None, given))
            if is_finetuned and not any(given):
                warnings.append(
                    f"{name} is already fine-tuned. If that was on {data.train.name}, it has seen "
                    "the scored examples: give --test."
                )
        for warning in warnings:
            note(f"Warning: {warning}")

        folder.begin(experiment.settings(), fingerprints)
        experiment.run_all(folder, names, seed_list)

        result = summary(experiment, folder, names, seed_list) | {"warnings": warnings}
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


def _task_with(model: str, data: TaskData) -> Task:
    """The task with this model's tokenizer. Its weights are not read."""
    require_parts(model, data.running.parts)
    spec, tokenizer = describe(ModelFiles(model))
    return data.spec.kind(data.spec, tokenizer, spec.window(data.running.max_length))
