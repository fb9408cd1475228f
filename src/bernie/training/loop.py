"""The one training loop, for every job and any number of processes."""

import math
import time
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bernie.accel.process import onednn_only_for
from bernie.backends.build import build
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.save import write_checkpoint
from bernie.errors import BernieError, note
from bernie.nn.hardware import Hardware
from bernie.options import RunOptions, TrainOptions
from bernie.report import write_report
from bernie.training.frozen_trunk import trunk_states
from bernie.training.interrupts import deferred_interrupts
from bernie.training.job import Job, warmup_steps
from bernie.training.local_start import start_locally
from bernie.training.progress import Progress
from bernie.training.run_folder import RunFolder
from bernie.training.sampled_softmax import SampledSoftmax
from bernie.training.step import Learner
from bernie.training.world import World, joined

SAVE_SECONDS = 600.0
MOST_SKIPPED_SHARE, SCALE_HALVINGS = 0.05, 16
STEPS_AHEAD = 50  # between two readings of the loss on a GPU, each of which waits for it


@dataclass
class Position:
    """How far a run has come. With the learner, it is all that resuming needs."""

    step: int = 0
    tokens: int = 0
    skipped: int = 0  # steps whose gradients were not finite
    skipped_in_a_row: int = 0
    sharpness: tuple[float, ...] = ()  # of the job's pooling, once it has been chosen
    best_step: int = 0
    best_sharpness: tuple[float, ...] = ()
    best_score: float = -math.inf
    best_weights: dict[str, Tensor] | None = None  # None while they are the current ones


def learning_rate(step: int, steps: int, peak: float) -> float:
    """Linear warm-up, then linear decay. No step has a rate of zero."""
    warmup = warmup_steps(steps)
    return peak * min((step + 1) / warmup, (steps - step) / (steps - warmup + 1))


def train(
    checkpoint: Checkpoint, job: Job, folder: RunFolder, options: TrainOptions, run: RunOptions
) -> None:
    """Train, validate and save the model and its report in the folder."""
    with joined(Hardware.choose(run)) as (world, hardware):
        identity = job.identity | {
            "model": checkpoint.fingerprint(),
            "steps": job.steps,
            "lr": job.lr,
            "seed": options.seed,
            "precision": hardware.precision,
            "sharded": options.shard,
        }
        if method := job.method.model_dump(exclude_defaults=True):
            identity["method"] = method
        if world.from_first(options.resume and folder.finished):
            if folder.writes:
                folder.require_same(identity)
            note(f"The run in {folder.path} has already finished.")
            return
        with torch.random.fork_rng([hardware.device] if hardware.device.type == "cuda" else []):
            _seed(options.seed)
            learner = new_learner(checkpoint, job, hardware, world, options.shard)
            folder.begin(identity)
            loop = _Loop(learner, job, folder, options, world)
            note(
                f"Training for {job.steps:,} steps on {hardware}"
                + f", in {world.size} processes" * (world.size > 1)
                + "."
            )
            interrupted = loop.run()
        at = loop.at
        if at.skipped:
            note(f"{at.skipped:,} of the steps were skipped: their gradients were not finite.")
        if at.best_weights is not None:
            note(f"Keeping step {at.best_step}, where {job.best_by} was {at.best_score:.4f}.")
        if job.pooling:
            job.pooling.sharpness = at.best_sharpness or at.sharpness
        weights = learner.weights() if at.best_weights is None else at.best_weights
        del learner, loop  # frees the optimizer's state
        if folder.writes:
            _publish(replace(checkpoint, weights=weights, fresh=()), job, folder, identity, run)
        world.total(0)  # so that every process finds the model when this returns
        if interrupted and not job.announced:  # further work would follow
            raise KeyboardInterrupt


def new_learner(
    checkpoint: Checkpoint, job: Job, hardware: Hardware, world: World, shard: bool
) -> Learner:
    if shard and (world.size == 1 or hardware.precision == "fp16"):
        raise BernieError("--shard needs several processes under torchrun, and bf16 or fp32.")
    network = build(checkpoint)
    checkpoint.weights.clear()  # the network owns them now, perhaps on another device
    network.embeddings.word.requires_grad_(not job.freeze_words)
    method, text = job.method, job.text_sample
    if method.local_start:
        start_locally(network, text, checkpoint.tokenizer.cls)
    if world.size > 1:
        from bernie.training.parallel import Replicated, Sharded  # slow to import

        kind = Sharded if shard else Replicated
        learner: Learner = kind(network, hardware, job.freeze_trunk, world, method)
    else:
        learner = Learner(network, hardware, job.freeze_trunk, method)
        if job.repeated:
            learner.trunk_states = trunk_states(network, hardware, job.repeated)
    learner.scale_head_rate(job.head_rate)
    if method.sampled_entries and text:
        learner.sampled_softmax = SampledSoftmax(text.frequencies, method.sampled_entries)
    return learner


def _publish(
    trained: Checkpoint, job: Job, folder: RunFolder, identity: dict[str, Any], run: RunOptions
) -> None:
    open_backend = cache(lambda: TorchBackend.for_prediction(trained, run))

    def write(draft: Path) -> None:
        write_checkpoint(job.finish(trained, open_backend), draft)
        findings = job.findings(open_backend)
        write_report(draft, folder.read_metrics(), identity | {"model": trained.name}, findings)

    folder.finish(write)
    if job.announced:
        note(f"Saved the model and report.html in {folder.path}.")


class _Loop:
    def __init__(
        self, learner: Learner, job: Job, folder: RunFolder, options: TrainOptions, world: World
    ) -> None:
        self.learner, self.job, self.folder = learner, job, folder
        self.options, self.world = options, world
        self.losses: list[Tensor] = []  # since the last log line
        self.lines: list[dict[str, Any]] = []  # whose losses are still on the device
        self.at = at = self._restore()
        learner.skipped += learner.skipped.new_tensor([at.skipped, at.skipped_in_a_row])
        self._use_sharpness(at.sharpness)

    def _use_sharpness(self, sharpness: tuple[float, ...]) -> None:
        if pooling := self.job.pooling:
            pooling.sharpness = sharpness or pooling.sharpness
            self.at.sharpness = self.learner.sharpness = pooling.sharpness

    def _restore(self) -> Position:
        for state in self.folder.states_newest_first(self.world):
            at = Position(**state["position"])
            try:
                self.learner.load(state["learner"], self.folder.shards(at.step))
            except OSError as error:
                note(f"{error}, so the run goes back to the state before it.")
                continue
            note(f"Resuming after step {at.step}.")
            self.folder.rewind(at.step, state["metrics_bytes"])
            return at
        self.folder.rewind(0, 0)
        return Position()

    def run(self) -> bool:
        """Returns whether a signal came too late to stop it."""
        job, at, options, world = self.job, self.at, self.options, self.world
        log_every = max(1, min(50, job.steps // 500))
        read_every = STEPS_AHEAD if self.learner.hardware.device.type == "cuda" else 1
        saved = time.monotonic()
        if at.step == 0 and 0 in job.validate_at:
            self._validate()
        precision = self.learner.hardware.precision
        progress = Progress(job.steps, at.step, at.tokens, job.advice_if_long)
        with deferred_interrupts() as stop, progress, onednn_only_for(precision):
            while at.step < job.steps:
                sequences = job.sequences(at.step)
                lr = learning_rate(at.step, job.steps, job.lr)
                _seed(options.seed, at.step + 1, world.rank)
                dropout = job.method.dropout * job.dropout(at.step)
                self.losses.append(self.learner.step(sequences, lr, dropout))
                at.step += 1
                at.tokens += sum(map(len, sequences))

                last = at.step == job.steps
                validating = last or at.step in job.validate_at
                planned = bool(options.save_every and at.step % options.save_every == 0)
                # Signals and clocks differ between processes, which must all act alike.
                stopping, overdue = world.total(
                    stop.is_set(), time.monotonic() - saved > SAVE_SECONDS
                )
                saving = (planned or stopping or overdue) and not last
                if validating or at.step % log_every == 0:
                    loss = torch.stack(self.losses).mean()
                    self.losses.clear()
                    self.lines += [{"step": at.step, "loss": loss, "tokens": at.tokens, "lr": lr}]
                if validating or saving or at.step % read_every == 0:
                    self._write_lines(progress)
                progress.foretell(at.step)
                if job.pooling and at.step in job.pooling.choose_at:
                    with self.learner.predicting() as backend:
                        self._use_sharpness(job.pooling.best(backend, final=False))
                if validating:
                    self._validate()
                if saving:
                    self._save()
                    saved = time.monotonic()
                    if stopping:
                        note(f"Stopped after step {at.step}. Add --resume to the command to go on.")
                        raise KeyboardInterrupt
        return stop.is_set()

    def _write_lines(self, progress: Progress) -> None:
        for line in self.lines:
            line["loss"] = self._finite(line["loss"].item(), line["step"])
        self._check_skipped()
        if self.lines and self.at.skipped:
            self.lines[-1]["skipped"] = self.at.skipped
        for line in self.lines:
            self.folder.log(line)
            progress.update(line["step"], line["tokens"], line["loss"])
        self.lines.clear()

    def _check_skipped(self) -> None:
        """A few skipped steps do no harm. Many would leave a model that has hardly learned."""
        at, steps = self.at, self.job.steps
        at.skipped, at.skipped_in_a_row = map(int, self.learner.skipped.tolist())
        # fp16 starts with a loss scale that is too high on purpose, and halves it at each skip.
        allowed = MOST_SKIPPED_SHARE * steps + self.learner.scaler.is_enabled() * SCALE_HALVINGS
        if at.skipped > min(allowed, steps / 2) or at.skipped_in_a_row > 2 * SCALE_HALVINGS:
            raise BernieError(
                f"The gradients were not finite in {at.skipped:,} of the first {at.step:,} steps, "
                "so training stopped. No model was saved.\nTry a lower --lr, or --precision fp32."
            )

    def _finite(self, own_loss: float, step: int) -> float:
        """The sum over ranks."""
        (loss,) = self.world.total(own_loss)
        if not math.isfinite(loss):
            raise BernieError(
                f"The loss became {loss} by step {step}, so training stopped. No model was "
                "saved, and the last good resume state is kept.\n"
                "Try a lower --lr, or --precision fp32."
            )
        return loss

    def _validate(self) -> None:
        job, at = self.job, self.at
        with self.learner.predicting() as backend:
            scores = self.world.from_first(job.validate(backend, at.step))
        self.folder.log({"step": at.step, "held_out": scores})
        shown = "  ".join(f"{name} {value:.4g}" for name, value in scores.items())
        note(f"Held out, step {at.step}: {shown}")
        # On a tie the later weights win: they have seen more, at a lower rate.
        if job.best_by and scores[job.best_by] >= at.best_score:
            at.best_step, at.best_score, at.best_weights = at.step, scores[job.best_by], None
            at.best_sharpness = at.sharpness
            if at.step < job.steps:
                at.best_weights = self.learner.weights()

    def _save(self) -> None:
        # A state that has diverged must not push out a good one.
        self._finite(float(sum(self.losses)), self.at.step)
        with self.folder.saving(self.at.step) as state:
            state["learner"] = self.learner.save(self.folder.shards(self.at.step))
            state["position"] = vars(self.at)


def _seed(seed: int, step: int = 0, rank: int = 0) -> None:
    """Dropout depends on these alone, so resuming needs no generator state."""
    number = int(np.random.SeedSequence([seed, step, rank]).generate_state(1)[0])
    torch.default_generator.manual_seed(number)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(number)
