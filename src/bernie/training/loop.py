"""The one training loop, for every job."""

import hashlib
import math
import time
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from bernie.backends.torch import TorchBackend
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.save import save_checkpoint
from bernie.errors import BernieError, note
from bernie.model.build import build
from bernie.model.hardware import Hardware
from bernie.options import RunOptions, TrainOptions
from bernie.training.frozen_trunk import trunk_states
from bernie.training.interrupts import deferred_interrupts
from bernie.training.job import Job, warmup_steps
from bernie.training.progress import Progress
from bernie.training.report import write_report
from bernie.training.run_folder import RunFolder
from bernie.training.step import Learner

SAVE_SECONDS = 600.0


@dataclass
class Position:
    """How far a run has come. With the learner, it is all that resuming needs."""

    step: int = 0
    tokens: int = 0
    best_step: int = 0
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
    hardware = Hardware.choose(run)
    identity = job.identity | {
        "model": _fingerprint(checkpoint),
        "steps": job.steps,
        "lr": job.lr,
        "seed": options.seed,
        "precision": hardware.precision,
    }
    if options.resume and folder.finished:
        folder.require_same(identity)
        note(f"The run in {folder.path} has already finished.")
        return
    with torch.random.fork_rng([hardware.device] if hardware.device.type == "cuda" else []):
        _seed(options.seed)
        learner = Learner(build(checkpoint), hardware, job.freeze_trunk)
        checkpoint.weights.clear()  # the network owns them now, perhaps on another device
        position = Position()
        if state := folder.begin(identity):
            learner.load_state_dict(state.pop("learner"))
            position = Position(**state["position"])
            note(f"Resuming after step {position.step}.")
        note(f"Training for {job.steps:,} steps on {hardware}.")
        if job.repeated:
            learner.trunk_states = trunk_states(learner.network, hardware, job.repeated)
        _run_steps(learner, position, job, folder, options)

    network = learner.network.eval()
    del learner  # frees the optimizer's state
    if position.best_weights:
        network.load_state_dict(position.best_weights)
        note(
            f"Keeping step {position.best_step}, where {job.best_by} was {position.best_score:.4f}."
        )
    weights = {name: tensor.cpu() for name, tensor in network.state_dict().items()}
    save_checkpoint(job.finish(replace(checkpoint, weights=weights, fresh=())), folder.path)
    findings = job.findings(TorchBackend(network, hardware))
    write_report(
        folder.path, folder.read_metrics(), identity | {"model": checkpoint.name}, findings
    )
    folder.finish()
    note(f"Saved the model and report.html in {folder.path}.")


def _run_steps(
    learner: Learner, at: Position, job: Job, folder: RunFolder, options: TrainOptions
) -> None:
    losses: list[Tensor] = []  # read back only for a log line, since that waits for the device
    log_every = max(1, min(50, job.steps // 500))
    saved = time.monotonic()
    with deferred_interrupts() as stop, Progress(job.steps, at.step, at.tokens) as progress:
        while at.step < job.steps:
            sequences = job.sequences(at.step)
            lr = learning_rate(at.step, job.steps, job.lr)
            _seed(options.seed, at.step + 1)
            losses.append(learner.step(sequences, lr, job.dropout(at.step)))
            at.step += 1
            at.tokens += sum(map(len, sequences))

            last = at.step == job.steps
            validating = last or at.step in job.validate_at
            stopping = stop.is_set()
            saving = stopping or time.monotonic() - saved > SAVE_SECONDS
            saving |= bool(options.save_every and at.step % options.save_every == 0)
            if validating or saving or at.step % log_every == 0:
                loss = _finite_mean(losses, at.step)
                folder.log({"step": at.step, "loss": loss, "tokens": at.tokens, "lr": lr})
                progress.update(at.step, at.tokens, loss)
            if validating:
                _validate(learner, at, job, folder)
            if saving and not last:
                folder.save_state(at.step, {"learner": learner.state_dict(), "position": vars(at)})
                saved = time.monotonic()
                if stopping:
                    note(
                        f"Stopped after step {at.step}. Repeat the command with --resume to go on."
                    )
                    raise KeyboardInterrupt


def _finite_mean(losses: list[Tensor], step: int) -> float:
    loss = torch.stack(losses).mean().item()
    losses.clear()
    if not math.isfinite(loss):
        raise BernieError(
            f"The loss became {loss} by step {step}, so training stopped. No model was saved, and "
            "the last good resume state is kept.\nTry a lower --lr, or --precision fp32."
        )
    return loss


def _validate(learner: Learner, at: Position, job: Job, folder: RunFolder) -> None:
    scores = job.validate(TorchBackend(learner.network.eval(), learner.hardware), at.step)
    learner.network.train()
    folder.log({"step": at.step, "held_out": scores})
    shown = "  ".join(f"{name} {value:.4g}" for name, value in scores.items())
    note(f"Held out, step {at.step}: {shown}")
    # On a tie the later weights win: they have seen more, at a lower rate.
    if job.best_by and scores[job.best_by] >= at.best_score:
        at.best_step, at.best_score, at.best_weights = at.step, scores[job.best_by], None
        if at.step < job.steps:
            state = learner.network.state_dict()
            at.best_weights = {name: tensor.to("cpu", copy=True) for name, tensor in state.items()}


def _seed(seed: int, step: int = 0) -> None:
    """Dropout depends on the seed and the step alone, so resuming needs no generator state."""
    number = int(np.random.SeedSequence([seed, step]).generate_state(1)[0])
    torch.default_generator.manual_seed(number)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(number)


def _fingerprint(checkpoint: Checkpoint) -> str:
    """Tells one starting model from another, wherever its folder lies."""
    digest = hashlib.sha256("\n".join(checkpoint.tokenizer.vocabulary).encode())
    encoder = checkpoint.spec.encoder
    digest.update(f"{encoder.layers} {encoder.width} {list(checkpoint.spec.heads)}".encode())
    for name in sorted(checkpoint.weights):
        digest.update(checkpoint.weights[name].flatten()[:256].numpy().tobytes())
    return digest.hexdigest()[:16]
