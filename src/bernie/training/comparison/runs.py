"""The runs of a comparison: each fine-tunes one model with one seed, and scores it."""

import gc
import math
import shutil
import time
from collections.abc import Iterable
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import torch

from bernie.backends.build import build
from bernie.checkpoint.load import Checkpoint
from bernie.data.records import LabelledSet
from bernie.errors import BernieError, note
from bernie.nn.hardware import Hardware
from bernie.options import TrainOptions
from bernie.predictor import load, predict_records
from bernie.tasks.base import Task
from bernie.training import loop
from bernie.training.comparison.folder import LOG_FILE, ComparisonFolder, Run
from bernie.training.comparison.intervals import jackknife_scores
from bernie.training.comparison.quiet import QuietLog
from bernie.training.comparison.split import Split
from bernie.training.dev_set import DevSet
from bernie.training.finetune import finetuning_job, starting_point
from bernie.training.fingerprints import records_fingerprint
from bernie.training.job import Job
from bernie.training.run_folder import RunFolder
from bernie.training.task_data import TaskData


@dataclass
class Experiment:
    """What all runs have in common."""

    data: TaskData
    split: Split
    blocks: list[int]  # of the test examples, for the jackknife
    training: TrainOptions
    freeze_trunk: bool

    def settings(self) -> dict[str, Any]:
        """All that decides a run's scores, but for its model and seed."""
        split, training = self.split, self.training
        # In the order of their blocks, since stored jackknife scores hold only for those blocks.
        test = [split.test[i] for i in sorted(range(len(split.test)), key=self.blocks.__getitem__)]
        return {
            "task": self.data.spec.name,
            "pooling": self.data.spec.settings.get("pooling", "cls"),
            "training data": records_fingerprint(split.train),
            "dev data": records_fingerprint(split.dev),
            "test data": records_fingerprint(test),
            "epochs": training.epochs,
            "steps": training.steps,
            "lr": training.lr,
            "batch size": training.batch_size,
            "max length": self.data.running.max_length,
            "precision": Hardware.choose(self.data.running).precision,
            "frozen trunk": self.freeze_trunk,
        }

    def rehearse(self, model: str, given: Iterable[LabelledSet]) -> tuple[str, bool]:
        """Do what a run does before its first step, so that a bad model is refused at once.

        `given` are the dev and test sets. Returns the model's fingerprint, and whether it has
        already been fine-tuned.
        """
        checkpoint, task = starting_point(model, self.data, self.freeze_trunk)
        found = checkpoint.fingerprint(), checkpoint.spec.task is not None
        try:
            task.require_readable(self.data.train.name, self.data.train.records)
            for labelled in given:
                task.check(labelled)
            task.encode(self.split.test)
            build(self._job(checkpoint, task, self.training)[0])
        except BernieError as error:
            raise BernieError(f"With {model}: {error}") from error
        return found

    def run_all(self, folder: ComparisonFolder, models: list[str], seeds: list[int]) -> None:
        """Seed by seed, so that a machine whose speed drifts slows all models alike."""
        plan = list(product(seeds, dict.fromkeys(models)))
        if done := sum(bool(folder.run(model, seed).scores) for seed, model in plan):
            note(f"{done} of the {len(plan)} runs have already finished.")
        for number, (seed, model) in enumerate(plan, 1):
            run, path = folder.run(model, seed), folder.run_path(model, seed)
            if not run.scores:
                title = f"Run {number} of {len(plan)}: {model}, seed {seed}"
                note(title)
                try:
                    with redirect_stderr(QuietLog(folder.path / LOG_FILE)):
                        note(title)
                        self._finetune(model, seed, path, run)
                        self._score(path, run)
                except BernieError as error:
                    raise BernieError(f"{model}, seed {seed}: {error}") from error
                except KeyboardInterrupt:
                    note("Stopped. Add --resume to the command to go on.")
                    raise
                finally:
                    folder.save()
                metric = self.data.spec.metric
                note(f"  {metric} {run.scores[metric]:.4f}, fine-tuned in {run.seconds:,.1f} s")
                if torch.cuda.is_initialized():
                    gc.collect()  # Python's collector does not see that a GPU's memory is short
            if path.exists():
                shutil.rmtree(path)

    def _job(
        self, checkpoint: Checkpoint, task: Task, options: TrainOptions
    ) -> tuple[Checkpoint, Job]:
        dev_set = DevSet(task, self.split.train, self.split.dev, "", whole_run=False)
        name = self.data.train.name
        checkpoint, job = finetuning_job(dev_set, name, checkpoint, options, self.freeze_trunk)
        return checkpoint, replace(job, announced=False, findings=lambda open_backend: None)

    def _finetune(self, model: str, seed: int, path: Path, run: Run) -> None:
        options = replace(self.training, seed=seed, resume=True, overwrite=False)
        started = time.monotonic()
        try:
            with RunFolder(path, options) as folder:
                start = starting_point(model, self.data, self.freeze_trunk)
                loop.train(*self._job(*start, options), folder, options, self.data.running)
        finally:
            run.seconds += time.monotonic() - started

    def _score(self, path: Path, run: Run) -> None:
        trained, test = load(path, **vars(self.data.running)), self.split.test
        task = trained.task_or(trained.spec.task_for(self.data.spec, trained.tokenizer, None))
        results = list(map(task.slimmed, test, predict_records(task, trained.backend, test)))
        run.jackknife = jackknife_scores(task, test, results, self.blocks)
        if not all(map(math.isfinite, run.jackknife)):
            raise BernieError(f"{task.metric} is not a number on the scored examples.")
        run.scores = {name: float(value) for name, value in task.score(test, results).items()}
