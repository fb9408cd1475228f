"""Training speed and peak memory beside transformers, on the same examples.

    python benchmarks/training.py [WORKLOAD...] [--steps N] [--data FOLDER]

Each side runs in a process of its own, with the same dropout, clipping, fused AdamW and the
precision that is fastest on this hardware. The peer's batches come from the whole set sorted by
length; Bernie gets the same examples in random batches, as it does in real runs. Both first take
one untimed step on the longest batch, which any real epoch meets.
"""

import argparse
import json
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch

from bernie.backends.build import build
from bernie.checkpoint.describe import load_description
from bernie.checkpoint.foreign import transformers_config
from bernie.data.batch import MLM, TASK, Head, Target
from bernie.data.readers import read_labelled
from bernie.nn.hardware import Hardware
from bernie.options import ReadOptions, RunOptions
from bernie.tasks import TASKS
from bernie.tasks.base import sequences_of
from bernie.training import start
from bernie.training.step import Learner

# File, model size, batch size and window.
WORKLOADS = {
    "reviews": ("chnsenticorp/train.tsv", "base", 32, 256),
    "headlines": ("thucnews-titles/dev.txt", "base", 32, 256),
    "tagging": ("resume-ner/train.char.bmes", "base", 32, 256),
    "qa": ("cmrc2018/cmrc2018_trial.json", "base", 12, 384),
    "mlm-base": ("cctv-news/2022.jsonl", "base", 32, 128),
    "mlm-small": ("cctv-news/2022.jsonl", "small", 32, 128),
}
LR = 2e-5


def workload(name, data, steps):
    """A random-weight checkpoint, the warm-up batch, and sorted batches from all over the set."""
    file, size, batch, window = WORKLOADS[name]
    tokenizer = start.training_tokenizer(*load_description("bert-base-chinese"))
    checkpoint = start.from_scratch(size, tokenizer)
    if name.startswith("mlm"):
        sequences = masked_windows(data / file, tokenizer, window)
        checkpoint = start.adapt(checkpoint, heads={MLM: Head("vocabulary")})
    else:
        labelled = read_labelled(data / file, ReadOptions())
        spec = TASKS[labelled.task].describe(labelled)
        task = TASKS[labelled.task](spec, tokenizer, window)
        sequences = sequences_of(task.encode(labelled.records, labelled=True))
        checkpoint = start.adapt(checkpoint, heads={TASK: task.head(spec)}, task=spec)
    sequences.sort(key=len)
    firsts = ((np.arange(steps) + 0.5) / steps * (len(sequences) - batch)).astype(int)
    return checkpoint, sequences[-batch:], [sequences[i : i + batch] for i in firsts]


def masked_windows(path, tokenizer, window):
    texts = [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()[:300]]
    ids = np.concatenate([tokens.ids for tokens in tokenizer.encode(texts)])
    generator, sequences = np.random.default_rng(0), []
    for row in ids[: len(ids) // (window - 2) * (window - 2)].reshape(-1, window - 2):
        sequence = tokenizer.join([row])
        masked = 1 + np.sort(generator.choice(len(row), round(0.15 * len(row)), replace=False))
        sequence.targets[MLM] = Target(masked, sequence.ids[masked])
        sequence.ids[masked] = tokenizer.mask
        sequences.append(sequence)
    return sequences


def bernie_side(checkpoint, batches, hardware):
    learner = Learner(build(checkpoint), hardware)
    pool = [sequence for batch in batches for sequence in batch]
    order = np.random.default_rng(0).permutation(len(pool)).reshape(len(batches), -1)
    return lambda batch: learner.step(batch, LR), [[pool[i] for i in row] for row in order]


def transformers_model(checkpoint):
    import transformers

    config = transformers_config(checkpoint.spec, checkpoint.tokenizer.pad)
    kind = getattr(transformers, config["architectures"][0])
    return kind(transformers.BertConfig(**config))


def transformers_side(checkpoint, batches, hardware):
    model = transformers_model(checkpoint).to(hardware.device).train()
    optimizer = torch.optim.AdamW(model.parameters(), LR, fused=True)
    ((name, head),) = checkpoint.spec.heads.items()

    def step(batch):
        inputs = {k: v.to(hardware.device) for k, v in padded(batch, name, head).items()}
        with hardware.autocast():
            loss = model(**inputs).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss

    return step, batches


def padded(batch, name, head, multiple=1):
    length = -(-max(map(len, batch)) // multiple) * multiple
    ids, types, mask, labels = np.zeros((4, len(batch), length), dtype=np.int64)
    labels[:] = -100
    targets = [sequence.targets[name] for sequence in batch]
    for i, (sequence, target) in enumerate(zip(batch, targets, strict=True)):
        own = slice(len(sequence))
        ids[i, own], types[i, own], mask[i, own] = sequence.ids, sequence.type_ids, 1
        if head.loss != "span":
            labels[i, target.positions] = target.labels
    gold = {"labels": labels[:, 0] if head.per_sequence else labels}
    if head.loss == "span":
        starts, ends = np.transpose([t.positions[t.labels.argmax(0)] for t in targets])
        gold = {"start_positions": starts, "end_positions": ends}
    inputs = {"input_ids": ids, "token_type_ids": types, "attention_mask": mask} | gold
    return {key: torch.tensor(value) for key, value in inputs.items()}


def measure(side, checkpoint, warm_up, batches, hardware):
    """Real tokens a second, and peak GiB."""
    step, batches = side(checkpoint, batches, hardware)
    step(warm_up).item()
    began = time.perf_counter()
    for batch in batches:
        loss = step(batch)
    assert loss.isfinite()  # which also waits for a GPU
    speed = sum(len(s) for batch in batches for s in batch) / (time.perf_counter() - began)
    if hardware.device.type == "cuda":
        return speed, torch.cuda.max_memory_allocated() / 2**30
    return speed, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def matmul_flops(hardware, rows=4096):
    a, b = (torch.randn(n, 768).to(hardware.device, hardware.dtype) for n in (rows, 3072))
    times, out = [], a @ b.T
    for _ in range(24):
        began = time.perf_counter()
        torch.mm(a, b.T, out=out)[0, 0].item()
        times.append(time.perf_counter() - began)
    return 2 * rows * 3072 * 768 / min(times)


def flops_per_token(spec):
    """The weight products of a forward and backward pass. Attention's own are not counted."""
    encoder = spec.encoder
    weights = encoder.layers * (4 * encoder.width**2 + 2 * encoder.width * encoder.ffn_width)
    if MLM in spec.heads:
        weights += 0.15 * encoder.width * (encoder.width + encoder.vocab_size)
    return 6 * weights


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--steps", type=int, default=8)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--precision", default="auto")
    options = parser.parse_args()
    hardware = Hardware.choose(RunOptions(precision=options.precision))
    peak = matmul_flops(hardware)
    print(f"{hardware}, {torch.get_num_threads()} threads, products at {peak / 1e9:,.0f} GFLOP/s\n")
    print("| Workload | tokens/s | peer | ratio | share of the limit | GiB | peer GiB |")
    print("|---" * 7 + "|")
    for name in options.workloads:
        checkpoint, *batches = workload(name, options.data, options.steps)
        results = []
        for side in (bernie_side, transformers_side):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                results.append(
                    process.submit(measure, side, checkpoint, *batches, hardware).result()
                )
        (ours, memory), (theirs, their_memory) = results
        share = ours * flops_per_token(checkpoint.spec) / peak
        print(
            f"| {name} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.2f} | {share:.0%} "
            f"| {memory:.1f} | {their_memory:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
