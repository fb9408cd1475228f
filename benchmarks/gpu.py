"""Training on a GPU beside transformers' Trainer. It needs no download and no data.

    python benchmarks/gpu.py [WORKLOAD...] [--steps N] [--compiled]

Both sides run their whole loop on the same random tokens, whose lengths follow real sets, with bf16
or fp16, fused AdamW, dropout and clipping. Trainer groups by length and collates in two workers.
The last of three epochs is timed, so that neither side pays for compiling or capturing.
"""

import argparse
import gc
import tempfile
import time
from functools import partial

import numpy as np
import torch
import transformers
from training import LR, flops_per_token, matmul_flops, padded, transformers_model

from bernie.data.batch import MLM, TASK, Head, Sequence, Target
from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.nn.hardware import Hardware
from bernie.options import RunOptions, TrainOptions
from bernie.tasks.base import TaskSpec
from bernie.training import loop, start
from bernie.training.job import Job
from bernie.training.run_folder import RunFolder

EPOCHS, VOCABULARY = 3, 21_128
# Task, size, batch size, and the lengths' median, spread on a log scale, and limit.
WORKLOADS = {
    "reviews": ("classify", "base", 32, 78, 0.7, 256),
    "headlines": ("classify", "base", 32, 20, 0.15, 256),
    "tagging": ("tag", "base", 32, 28, 0.6, 256),
    "qa": ("qa", "base", 12, 350, 0.35, 384),
    "mlm-base": (MLM, "base", 32, 128, 0, 128),
    "mlm-large-batch": (MLM, "base", 256, 128, 0, 128),
    "mlm-small": (MLM, "small", 32, 128, 0, 128),
}
HEADS = {
    "classify": Head("pooled", 2),
    "tag": Head("token", 9),
    "qa": Head("token", 2, "span"),
    MLM: Head("vocabulary"),
}


def target(task, length, rng):
    if task == "classify":
        return Target(np.array([0]), rng.integers(2, size=1))
    if task == "tag":
        return Target(np.arange(length), rng.integers(9, size=length))
    if task == "qa":
        return Target(np.arange(length), np.eye(length, dtype=np.float32)[:, [1, 2]])
    masked = np.sort(rng.choice(length, round(0.15 * length), replace=False))
    return Target(masked, rng.integers(VOCABULARY, size=len(masked)))


def workload(name, steps):
    task, size, batch, median, spread, window = WORKLOADS[name]
    words = [*SPECIAL_TOKENS, *map(str, range(VOCABULARY - len(SPECIAL_TOKENS)))]
    head, rng = MLM if task == MLM else TASK, np.random.default_rng(0)
    labels = tuple(map(str, range(HEADS[task].size)))
    checkpoint = start.adapt(
        start.from_scratch(size, Tokenizer(words, TokenizerSettings())),
        heads={head: HEADS[task]},
        task=None if task == MLM else TaskSpec(task, labels),
    )
    lengths = rng.lognormal(np.log(median), spread, steps * batch).round().clip(4, window)
    sequences = [
        Sequence(rng.integers(VOCABULARY, size=n), np.zeros(n, int), {head: target(task, n, rng)})
        for n in lengths.astype(int)
    ]
    return checkpoint, sequences, batch


def bernie_side(checkpoint, sequences, batch, hardware, tick, scratch):
    steps = len(sequences) // batch
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(sequences)) for _ in range(EPOCHS)])

    def feed(step):
        if step == (EPOCHS - 1) * steps:
            tick()
        return [sequences[i] for i in order[step * batch : (step + 1) * batch]]

    job = Job(
        steps=EPOCHS * steps,
        lr=LR,
        sequences=feed,
        validate=lambda backend, step: tick() or {},
        validate_at=set(),
    )
    options = TrainOptions()
    with RunFolder(scratch, options) as folder:
        loop.train(checkpoint, job, folder, options, RunOptions(precision=hardware.precision))


def collate(rows, name, head):
    return padded([row["sequence"] for row in rows], name, head, multiple=8)


def trainer_side(checkpoint, sequences, batch, hardware, tick, scratch, compiled=False):
    class Clock(transformers.TrainerCallback):
        def on_step_end(self, args, state, control, **_):
            if state.global_step in (state.max_steps, state.max_steps - len(sequences) // batch):
                tick()

    # cuDNN's attention is compiled for each new shape, which slows the peer down.
    torch.backends.cuda.enable_cudnn_sdp(False)
    settings = transformers.TrainingArguments(
        scratch,
        per_device_train_batch_size=batch,
        num_train_epochs=EPOCHS,
        learning_rate=LR,
        optim="adamw_torch_fused",
        train_sampling_strategy="group_by_length",
        dataloader_num_workers=2,
        dataloader_persistent_workers=True,
        accelerator_config={"non_blocking": True},
        logging_nan_inf_filter=False,  # which would wait for the device at each step
        remove_unused_columns=False,
        save_strategy="no",
        disable_tqdm=True,
        report_to=[],
        torch_compile=compiled,
        **{hardware.precision: True} if hardware.precision != "fp32" else {},
    )
    with hardware.device:
        model = transformers_model(checkpoint)
    ((name, head),) = checkpoint.spec.heads.items()
    trainer = transformers.Trainer(
        model,
        settings,
        data_collator=partial(collate, name=name, head=head),
        train_dataset=[{"input_ids": s.ids, "sequence": s} for s in sequences],
        callbacks=[Clock()],
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()


def measure(side, checkpoint, sequences, batch, hardware):
    """Real tokens a second, and the most GiB that the allocator held."""
    times = []

    def tick():
        torch.cuda.synchronize()
        times.append(time.perf_counter())

    torch.compiler.reset()
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    with tempfile.TemporaryDirectory() as scratch:
        side(checkpoint, sequences, batch, hardware, tick, scratch)
    began, ended = times
    return sum(map(len, sequences)) / (ended - began), torch.cuda.max_memory_reserved() / 2**30


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--steps", type=int, default=60, help="in an epoch")
    parser.add_argument("--compiled", action="store_true", help="also Trainer with torch.compile")
    flags = parser.parse_args()
    hardware = Hardware.choose(RunOptions(device="cuda"))
    peak = matmul_flops(hardware, rows=2**17)
    print(f"{torch.cuda.get_device_name()}, {hardware.precision} at {peak / 1e12:,.0f} TFLOP/s\n")
    peers = {"Trainer": trainer_side}
    if flags.compiled:
        peers["Compiled"] = partial(trainer_side, compiled=True)
    columns = "".join(f" {name} | ratio | GiB |" for name in peers)
    print(f"| Workload | tokens/s | share of the limit | GiB |{columns}")
    print("|---" * (4 + 3 * len(peers)) + "|")
    for name in flags.workloads:
        checkpoint, *data = workload(name, flags.steps)
        ours, memory = measure(bernie_side, checkpoint, *data, hardware)
        share = ours * flops_per_token(checkpoint.spec) / peak
        row = f"| {name} | {ours:,.0f} | {share:.0%} | {memory:.1f} |"
        for side in peers.values():
            theirs, memory = measure(side, checkpoint, *data, hardware)
            row += f" {theirs:,.0f} | {ours / theirs:.2f} | {memory:.1f} |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
