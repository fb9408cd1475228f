"""Fine-tuning: from a labelled file to a job for the loop."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from bernie.checkpoint.describe import Model
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.own_parts import require_parts
from bernie.data.batch import LM, TASK, Ints, Sequence
from bernie.data.examples import show_examples
from bernie.data.text import StrPath
from bernie.ernie3 import starting_points as towers
from bernie.errors import BernieError, note
from bernie.options import ReadOptions, RunOptions, TrainOptions, split_options
from bernie.predictor import Predictor
from bernie.report.errors import check_errors_file, errors_command, write_errors
from bernie.tasks.base import Task, TaskSpec
from bernie.tasks.whole_text import WholeText
from bernie.training import adaptation, defaults, loop, start, task_head
from bernie.training.dev_set import DevSet
from bernie.training.fingerprints import records_fingerprint
from bernie.training.holdout import hold_out
from bernie.training.job import Job
from bernie.training.run_folder import RunFolder, trained_model
from bernie.training.task_data import Pooling, TaskData, read_task_data
from bernie.training.window_pooling import WindowPooling

MOST_VALIDATIONS = 10
MOST_STEPS_UNSEEN = 2000
NEW_HEAD_LR = 10.0  # times the encoder's: it starts from noise, on an encoder that is already good


def finetune(
    train: Any,
    *,
    model: Model,
    out: StrPath,
    dev: Any = None,
    unlabelled: Any = None,
    task: str | type[Task] | None = None,
    pooling: Pooling = "cls",
    freeze_trunk: bool = False,
    errors: StrPath | None = None,
    **options: Any,
) -> Predictor:
    """Train `model` on labelled data, keep its best weights in `out`, and return it.

    `train` and `dev` are paths, lists of dicts, DataFrames or `datasets.Dataset`s. Without `dev`,
    a tenth of `train` is held out. The model is first adapted to `unlabelled`, if that is given.
    `errors` is a file for the dev examples that the model gets wrong. A `task` of your own is its
    class, or "file.py:Class". Other options are the command's flags, such as `epochs`.
    """
    reading, training, running = split_options(options, ReadOptions, TrainOptions, RunOptions)
    inner = None if unlabelled is None else adaptation.FOLDER
    with RunFolder(out, training, inner) as folder:
        if errors is not None and folder.writes:
            check_errors_file(errors, training.overwrite, [train, dev])
        task = task or folder.inferred_as_tag
        task_data = read_task_data(train, task, pooling, reading, running, columns_of=model)
        data, given, running = task_data.train, task_data.read(dev), task_data.running
        if training.shard and task_data.spec.kind.head_name == LM:
            raise BernieError("--shard cannot be used with --task generate, which has to decode.")

        checkpoint, learned = starting_point(model, task_data, freeze_trunk, folder.first_format)
        for labelled in filter(None, (data, given)):
            show_examples(labelled)
        learned.require_readable(data.name, data.records)
        if given:
            learned.check(given)
            records, held = data.records, given.records
        else:
            records, held = hold_out(data, learned, training.seed)
            note(f"Holding out {len(held):,} of {len(data.records):,} examples as the dev set.")
            learned.note_unreachable(held)

        command = errors_command(out, train if dev is None else dev, reading, running.parts)
        dev_set = DevSet(learned, records, held, command, whole_run=not training.resume)
        if unlabelled is not None:
            del checkpoint  # frees its weights
            model = adaptation.adapt(model, unlabelled, task_data, dev_set, folder.path, training)
            checkpoint, _ = starting_point(model, task_data, freeze_trunk)
        checkpoint, job = finetuning_job(dev_set, data.name, checkpoint, training, freeze_trunk)
        checkpoint.spec = checkpoint.spec.model_copy(update={"columns": data.columns})
        loop.train(checkpoint, job, folder, training, running)
    trained = trained_model(folder, running)
    if errors is not None and folder.writes:
        results = dev_set.results or dev_set.predict(trained.task, trained.backend)
        write_errors(learned, held, results, errors, training.overwrite)
    return trained


def starting_point(
    model: Model, data: TaskData, freeze_trunk: bool, first_format: bool = False
) -> tuple[Checkpoint, Task]:
    """The model to fine-tune, and the task with that model's tokenizer and window."""
    spec, max_length = data.spec, data.running.max_length
    require_parts(model, data.running.parts)
    checkpoint = _with_tower(start.from_model(model, first_format), spec, freeze_trunk, max_length)
    return checkpoint, spec.kind(spec, checkpoint.tokenizer, checkpoint.spec.window(max_length))


def _with_tower(
    checkpoint: Checkpoint, spec: TaskSpec, freeze_trunk: bool, max_length: int | None
) -> Checkpoint:
    """Of two towers, the one that the task trains is kept: the other would go stale."""
    generates = spec.kind.head_name == LM
    if checkpoint.spec.towers:
        if generates:
            return towers.with_sides(
                checkpoint, ("generation",), chunk=checkpoint.spec.window(max_length)
            )
        return towers.with_sides(checkpoint, ("understanding",))
    if generates or freeze_trunk:
        raise BernieError(
            f"{'--task generate' if generates else '--freeze-trunk'} needs a trunk and towers, and "
            f"{checkpoint.name} is a plain encoder.\n"
            f"Give it towers with: bernie pretrain --recipe ernie-3.0 --model {checkpoint.name}"
        )
    return checkpoint


def finetuning_job(
    dev_set: DevSet, name: str, checkpoint: Checkpoint, options: TrainOptions, freeze_trunk: bool
) -> tuple[Checkpoint, Job]:
    """The model with its head, and the job that trains it."""
    records, kept = dev_set.train, task_head.kept_outputs(checkpoint, dev_set.task)
    task = task_head.with_sharpness(dev_set.task, checkpoint.spec.task, kept)
    encoded = task.encode(records, labelled=True)
    examples = [item.sequences for item in encoded if item.sequences]
    if unused := [r for r, item in zip(records, encoded, strict=True) if not item.sequences]:
        problem = f"no text, or no answer in their context (first: {unused[0].where})"
        if not examples:
            raise BernieError(f"All examples of {name} have {problem}.")
        note(f"{len(unused):,} examples are not trained on: they have {problem}.")
    task.encode(dev_set.dev)  # so that a dev record that cannot be read stops the run now

    batch = min(len(examples), options.batch_size or defaults.batch_size(len(examples)))
    per_epoch = math.ceil(len(examples) / batch)
    epochs = options.epochs or defaults.epochs(
        len(examples), batch, checkpoint.spec, task.least_steps
    )
    steps = options.steps or math.ceil(epochs * per_epoch)
    lr = options.lr or defaults.learning_rate(task.base_lr, checkpoint.spec)
    note(
        f"{len(examples):,} examples, {steps / per_epoch:.3g} epochs, batch size {batch}, "
        f"learning rate {lr:g}, windows of {task.window} tokens."
    )

    if isinstance(task, WholeText) and task.label_form:
        inherited = bool(kept and task_head.sharpness_of(checkpoint.spec.task))
        dev_set.pooling = WindowPooling(task, records, encoded, steps, steps / per_epoch, inherited)

    @lru_cache(maxsize=1)
    def order(epoch: int) -> Ints:
        return np.random.default_rng([options.seed, epoch]).permutation(len(examples))

    def sequences(step: int) -> list[Sequence]:
        epoch, index = divmod(step, per_epoch)
        # Equal shares, so that no last batch of one example gets a whole step.
        first, last = (i * len(examples) // per_epoch for i in (index, index + 1))
        return [sequence for i in order(epoch)[first:last] for sequence in examples[i]]

    every = min(MOST_STEPS_UNSEEN, per_epoch * math.ceil(steps / per_epoch / MOST_VALIDATIONS))
    reuse = freeze_trunk and steps > per_epoch and task.head_name == TASK
    job = Job(
        steps=steps,
        lr=lr,
        head_rate=1.0 if kept else NEW_HEAD_LR,
        pooling=dev_set.pooling,
        sequences=sequences,
        validate=dev_set.validate,
        validate_at=set(range(every, steps, every)),
        best_by=task.metric,
        identity={
            "task": task.spec.name,
            "pooling": task.spec.settings.get("pooling", "cls"),
            "training data": records_fingerprint(records),
            "dev data": records_fingerprint(dev_set.dev),
            "batch size": batch,
            "max length": task.window,
            "frozen trunk": freeze_trunk,
        },
        freeze_trunk=freeze_trunk,
        repeated=[sequence for example in examples for sequence in example] if reuse else [],
        finish=dev_set.finish,
        findings=dev_set.findings,
    )
    return task_head.with_head(checkpoint, task, records), job
