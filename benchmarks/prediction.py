"""Prediction speed beside transformers, and how time and memory grow with the input.

python benchmarks/prediction.py [peer] [lines] [length] [--data FOLDER]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import torch

import bernie
from bernie.backends.build import build
from bernie.checkpoint.describe import load_description
from bernie.checkpoint.save import save_checkpoint
from bernie.data.batch import TASK
from bernie.data.readers import read_labelled
from bernie.options import ReadOptions
from bernie.tasks import TASKS
from bernie.tasks.base import TaskSpec
from bernie.training import start

NER = "dslim/bert-base-NER"
SPECS = [
    TaskSpec("classify", ("a", "b")),
    TaskSpec("tag", ("O", "B-X", "I-X"), strict=True),
    TaskSpec("qa", pair=True),
]


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return sorted(times)[len(times) // 2]


def peer(data, _):
    """From raw text. Bernie also builds the entities; the peer stops at each token's class."""
    import transformers

    records = read_labelled(data / "conll2003/eng.testb", ReadOptions()).records[::8]
    texts = [record.text for record in records]
    ours = bernie.load(NER)
    hardware = ours.backend.hardware
    tokenizer = transformers.AutoTokenizer.from_pretrained(NER)
    model = transformers.AutoModelForTokenClassification.from_pretrained(NER, dtype=hardware.dtype)
    model.to(hardware.device)

    @torch.inference_mode()
    def theirs(texts):
        rows = sorted(tokenizer(texts).input_ids, key=len)
        for i in range(0, len(rows), 32):
            inputs = tokenizer.pad({"input_ids": rows[i : i + 32]}, return_tensors="pt")
            model(**inputs.to(hardware.device)).logits.argmax(-1).tolist()

    tokens = sum(map(len, tokenizer(texts).input_ids))
    print(f"{NER} on {hardware}: {len(texts)} sentences, {tokens:,} tokens")
    for name, predict in {"Bernie": ours.predict, "transformers, sorted": theirs}.items():
        one = seconds(lambda predict=predict: predict(["Angela Merkel flew to Paris."]), 21)
        speed = tokens / seconds(lambda predict=predict: predict(texts))
        print(f"  {name}: {speed:,.0f} tokens/s; one short text {one * 1000:.1f} ms")


def tiny(folder, task):
    """Random weights, one layer of width 32, so that a million lines take half a minute."""
    checkpoint = start.from_scratch("tiny", load_description("bert-base-chinese")[1])
    shape = {"layers": 1, "width": 32, "ffn_width": 64, "attention_heads": 2}
    encoder, heads = (
        checkpoint.spec.encoder.model_copy(update=shape),
        {TASK: TASKS[task.name].head(task)},
    )
    checkpoint = start.adapt(checkpoint, heads=heads, task=task, encoder=encoder)
    checkpoint.weights = build(checkpoint).state_dict()
    save_checkpoint(checkpoint, folder)


def headlines(data):
    return [r.text for r in read_labelled(data / "thucnews-titles/dev.txt", ReadOptions()).records]


def lines(data, scratch):
    model, texts, path = scratch / "model", headlines(data), scratch / "lines.txt"
    tiny(model, SPECS[0])
    for count in (100_000, 1_000_000):
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{text}\n" for text in islice(cycle(texts), count))
        began = time.perf_counter()
        command = [sys.executable, "-m", "bernie", "predict", model, path]
        process = subprocess.Popen(command, stdout=subprocess.PIPE)
        assert sum(1 for _ in process.stdout) == count
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / 2**10
        print(f"predict, {count:,} lines: {time.perf_counter() - began:.1f} s, {peak:.0f} MiB")


def length(data, scratch):
    text = "。".join(headlines(data)) * 6
    for spec in SPECS:
        tiny(scratch / spec.name, spec)
        model = bernie.load(scratch / spec.name)
        times = []
        for size in (9_000, 90_000, 900_000):
            record = ("在哪里", text[:size]) if spec.pair else text[:size]
            times.append(f"{size:,}: {seconds(lambda m=model, r=record: m.predict([r]), 3):.3f} s")
        print(f"{spec.name}, one text of so many characters: {', '.join(times)}")


def main():
    parts = {part.__name__: part for part in (lines, length, peer)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts:
            parts[name](options.data, Path(scratch))


if __name__ == "__main__":
    main()
