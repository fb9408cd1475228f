"""Fine-tuning: from a labelled file to a job for the loop."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import torch

from bernie.checkpoint.describe import Model
from bernie.checkpoint.load import Checkpoint
from bernie.data.backend import Backend
from bernie.data.batch import LM, TASK, Ints, Sequence
from bernie.data.readers import read_labelled
from bernie.data.records import LabelledSet, Record
from bernie.data.text import StrPath
from bernie.errors import BernieError, note
from bernie.options import (
    ReadOptions,
    RunOptions,
    TaskName,
    TrainOptions,
    require_choice,
    split_options,
)
from bernie.predictor import Predictor, predict_records
from bernie.tasks import TASKS
from bernie.tasks.base import Result, Task, TaskSpec
from bernie.tasks.whole_text import WholeText
from bernie.training import defaults, loop, start, towers
from bernie.training.fingerprints import records_fingerprint
from bernie.training.holdout import hold_out
from bernie.training.job import Job
from bernie.training.report import Findings
from bernie.training.report.checks import check_data
from bernie.training.run_folder import RunFolder, trained_model

MOST_VALIDATIONS = 10
MOST_STEPS_UNSEEN = 2000


def finetune(
    train: Any,
    *,
    model: Model,
    out: StrPath,
    dev: Any = None,
    task: TaskName | None = None,
    pooling: Literal["cls", "pair"] = "cls",
    freeze_trunk: bool = False,
    **options: Any,
) -> Predictor:
    """Train `model` on labelled data, keep its best weights in `out`, and return it.

    `train` and `dev` are paths, lists of dicts, DataFrames or `datasets.Dataset`s. Without `dev`,
    a tenth of `train` is held out. Other options are the command's flags, such as `epochs`.
    """
    reading, training, running = split_options(options, ReadOptions, TrainOptions, RunOptions)
    with RunFolder(out, training) as folder:
        data = read_labelled(train, reading, task)
        spec = _with_pooling(TASKS[data.task].describe(data), pooling)
        given = (
            None
            if dev is None
            else read_labelled(dev, reading, data.task, pair=spec.pair, labels=spec.labels)
        )

        if training.shard and TASKS[spec.name].head_name == LM:
            raise BernieError("--shard cannot be used with --task generate, which has to decode.")

        checkpoint = start.from_model(model)
        checkpoint = _with_tower(checkpoint, spec, freeze_trunk, running.max_length)
        window = checkpoint.spec.window(running.max_length)
        learned = TASKS[spec.name](spec, checkpoint.tokenizer, window)
        if given:
            learned.check(given)
            records, held = data.records, given.records
        else:
            records, held = hold_out(data, learned, training.seed)
            note(f"Holding out {len(held):,} of {len(data.records):,} examples as the dev set.")
        checkpoint = _with_head(checkpoint, learned, records)
        job = _job(
            learned, replace(data, records=records), held, checkpoint, training, freeze_trunk
        )
        loop.train(checkpoint, job, folder, training, running)
    return trained_model(folder, running)


def _with_pooling(spec: TaskSpec, pooling: Literal["cls", "pair"]) -> TaskSpec:
    require_choice("pooling", pooling, ("cls", "pair"))
    if pooling == "pair" and not (spec.pair and issubclass(TASKS[spec.name], WholeText)):
        raise BernieError("--pooling pair needs a task that gives one result for a pair of texts.")
    return replace(spec, pooling=pooling)


def _with_tower(
    checkpoint: Checkpoint, spec: TaskSpec, freeze_trunk: bool, max_length: int | None
) -> Checkpoint:
    """Of two towers, the one that the task trains is kept: the other would go stale."""
    generates = TASKS[spec.name].head_name == LM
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


def _with_head(checkpoint: Checkpoint, task: Task, records: list[Record]) -> Checkpoint:
    """A head that was trained for the same labels is kept. Any other is replaced."""
    spec, known = task.spec, checkpoint.spec.task
    head, names = task.head(spec), [f"heads.{TASK}.weight", f"heads.{TASK}.bias"]
    reusable = checkpoint.spec.heads.get(TASK) == head and checkpoint.spec.encoder.pooler != "relu"
    same = known is not None and (known.name, set(known.labels)) == (spec.name, set(spec.labels))
    keep = reusable and same and head.loss != "squared"  # whose scale is the old data's
    if known and keep:
        order = [known.labels.index(label) for label in spec.labels] or slice(None)
        checkpoint.weights.update({name: checkpoint.weights[name][order] for name in names})
    elif task.head_name == TASK:
        if known:
            note(f"The {known.name} head of {checkpoint.name} is replaced by a new one.")
        checkpoint = start.adapt(checkpoint, heads={})
    types = 2 if spec.pair or task.head_name == LM else 1
    checkpoint = start.adapt(
        checkpoint, heads={task.head_name: head}, types=types, task=spec, max_length=task.window
    )
    if not keep and (bias := task.initial_bias(records)) is not None:
        checkpoint.weights[names[1]] = torch.tensor(bias, dtype=torch.float32)
    return checkpoint


def _job(
    task: Task,
    data: LabelledSet,
    dev: list[Record],
    checkpoint: Checkpoint,
    options: TrainOptions,
    freeze_trunk: bool,
) -> Job:
    encoded = task.encode(data.records, labelled=True)
    examples = [item.sequences for item in encoded if item.sequences]
    if unused := [r for r, item in zip(data.records, encoded, strict=True) if not item.sequences]:
        problem = f"no text, or no answer in their context (first: {unused[0].where})"
        if not examples:
            raise BernieError(f"All examples of {data.name} have {problem}.")
        note(f"{len(unused):,} examples are not trained on: they have {problem}.")
    task.encode(dev)  # so that a dev record that cannot be read stops the run now

    batch = min(len(examples), options.batch_size or defaults.batch_size(len(examples)))
    per_epoch = math.ceil(len(examples) / batch)
    epochs = options.epochs or defaults.epochs(len(examples), batch, checkpoint.spec)
    steps = options.steps or math.ceil(epochs * per_epoch)
    lr = options.lr or defaults.learning_rate(task.base_lr, checkpoint.spec)
    note(
        f"{len(examples):,} examples, {steps / per_epoch:.3g} epochs, batch size {batch}, "
        f"learning rate {lr:g}, windows of {task.window} tokens."
    )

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
    judge = _Judge(task, data.records, dev, whole_run=not options.resume)
    return Job(
        steps=steps,
        lr=lr,
        sequences=sequences,
        validate=judge.validate,
        validate_at=set(range(every, steps, every)),
        best_by=task.metric,
        identity={
            "task": task.spec.name,
            "pooling": task.spec.pooling,
            "training data": records_fingerprint(data.records),
            "dev data": records_fingerprint(dev),
            "batch size": batch,
            "max length": task.window,
            "frozen trunk": freeze_trunk,
        },
        freeze_trunk=freeze_trunk,
        repeated=[sequence for example in examples for sequence in example] if reuse else [],
        finish=_unscale,
        findings=judge.findings,
    )


class _Judge:
    """Scores the dev set, and remembers the best results to spare the report a further pass."""

    def __init__(self, task: Task, train: list[Record], dev: list[Record], whole_run: bool) -> None:
        self.task, self.train, self.dev, self.whole_run = task, train, dev, whole_run
        self.best = -math.inf
        self.results: list[Result] = []

    def validate(self, backend: Backend, step: int) -> dict[str, float]:
        results = list(predict_records(self.task, backend, self.dev))
        scores = self.task.score(self.dev, results)
        if scores[self.task.metric] >= self.best:
            self.best, self.results = scores[self.task.metric], results
        return scores

    def findings(self, open_backend: Callable[[], Backend]) -> Findings:
        task, dev = self.task, self.dev
        results = (
            self.results if self.whole_run else list(predict_records(task, open_backend(), dev))
        )
        scores = {"examples": len(dev)} | task.score(dev, results)
        return Findings(scores, task.review(dev, results), check_data(task, self.train, dev))


def _unscale(checkpoint: Checkpoint) -> Checkpoint:
    """Fold a regression's standardisation into its head, so that any library reads real values."""
    task, weights = checkpoint.spec.task, checkpoint.weights
    if task is None or (task.center, task.spread) == (0.0, 1.0):
        return checkpoint
    weight, bias = f"heads.{TASK}.weight", f"heads.{TASK}.bias"
    folded = {
        weight: weights[weight] * task.spread,
        bias: weights[bias] * task.spread + task.center,
    }
    spec = checkpoint.spec.model_copy(update={"task": replace(task, center=0.0, spread=1.0)})
    return replace(checkpoint, spec=spec, weights=weights | folded)
