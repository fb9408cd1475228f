"""Fine-tuning: from a labelled file to a job for the loop."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from bernie.checkpoint.describe import Model
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.own_parts import require_parts
from bernie.data.batch import LM, TASK
from bernie.data.examples import show_examples
from bernie.data.text import StrPath
from bernie.ernie3 import starting_points as towers
from bernie.errors import BernieError, note
from bernie.options import ReadOptions, RunOptions, TrainOptions, split_options
from bernie.predictor import Predictor
from bernie.report.errors import check_errors_file, errors_command, write_errors
from bernie.tasks.base import Task, TaskSpec
from bernie.tasks.embed import Embed
from bernie.tasks.whole_text import WholeText
from bernie.training import adaptation, loop, start, task_head
from bernie.training.dev_set import DevSet
from bernie.training.feed import Feed
from bernie.training.fingerprints import records_fingerprint
from bernie.training.holdout import hold_out
from bernie.training.job import Job
from bernie.training.method import Method
from bernie.training.pair_feed import PairFeed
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
        results = dev_set.results or dev_set.predict(trained.task_or(learned), trained.backend)
        write_errors(learned, held, results, errors, training.overwrite)
    return trained


def starting_point(
    model: Model, data: TaskData, freeze_trunk: bool, first_format: bool = False
) -> tuple[Checkpoint, Task]:
    """The model to fine-tune, and the task with that model's tokenizer and window."""
    spec, max_length = data.spec, data.running.max_length
    require_parts(model, data.running.parts)
    checkpoint = _with_tower(start.from_model(model, first_format), spec, freeze_trunk, max_length)
    if issubclass(spec.kind, Embed):
        checkpoint.spec.embedding.require_supported(checkpoint.name)
    return checkpoint, checkpoint.spec.task_for(spec, checkpoint.tokenizer, max_length)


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
    feed = PairFeed(task, records, name) if isinstance(task, Embed) else Feed(task, records, name)
    task.encode(dev_set.dev)  # so that a dev record that cannot be read stops the run now

    batch = min(len(feed), options.batch_size or feed.usual_batch())
    per_epoch = math.ceil(len(feed) / batch)
    epochs = options.epochs or feed.usual_epochs(batch, checkpoint.spec)
    steps = options.steps or math.ceil(epochs * per_epoch)
    lr = options.lr or feed.usual_lr(checkpoint.spec)
    note(
        f"{len(feed):,} examples, {steps / per_epoch:.3g} epochs, batch size {batch}, "
        f"learning rate {lr:g}, windows of {task.window} tokens."
    )

    if isinstance(task, WholeText) and task.label_form:
        inherited = bool(kept and task_head.sharpness_of(checkpoint.spec.task))
        dev_set.pooling = WindowPooling(
            task, records, feed.encoded, steps, steps / per_epoch, inherited
        )

    every = min(MOST_STEPS_UNSEEN, per_epoch * math.ceil(steps / per_epoch / MOST_VALIDATIONS))
    reuse = freeze_trunk and steps > per_epoch and task.head_name == TASK and type(feed) is Feed
    job = Job(
        steps=steps,
        lr=lr,
        head_rate=1.0 if kept else NEW_HEAD_LR,
        pooling=dev_set.pooling,
        sequences=feed.steps(batch, options.seed),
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
        repeated=feed.sequences(np.arange(len(feed))) if reuse else [],
        finish=dev_set.finish,
        findings=dev_set.findings,
    )
    if isinstance(task, Embed):
        # Cached gradients are exact only without dropout. The word table is most of a
        # multilingual model, and would take most of the optimizer's time.
        job = replace(job, method=Method(dropout=0.0), freeze_words=True)
        job.validate_at.add(0)
    return task_head.with_head(checkpoint, task, records), job
