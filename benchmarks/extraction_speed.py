"""Extraction's speed beside `tag` and a padded GPLinker, and its peak memory, on a CPU.

    python benchmarks/extraction_speed.py speed --model MODEL [--steps N] [--data FOLDER]
    python benchmarks/extraction_speed.py memory --model MODEL [--task tag]

`speed` takes WebNLG's triples of the 50 commonest predicates. For the sides that learn entities,
each object is an entity whose type is its predicate. The sides take turns on the same batches of 16
texts, so that a busy machine slows all alike, and then predict with what they have learned. Times
are CPU seconds, so run it on one thread. The peer is timed both on the batches as they come and on
the same texts sorted by length, which spares it most of its padding.

`memory` joins WebNLG's texts until they fill 512 tokens, with all of its predicates, and runs
`finetune` on them for two steps of eight.
"""

import argparse
import json
import random
import resource
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import torch

import bernie
from bernie.backends.build import build
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.describe import load_description
from bernie.nn.hardware import Hardware
from bernie.options import ReadOptions, RunOptions
from bernie.predictor import Predictor
from bernie.tasks.base import sequences_of
from bernie.training import defaults, task_head
from bernie.training.finetune import NEW_HEAD_LR, starting_point
from bernie.training.step import Learner
from bernie.training.task_data import read_task_data

TYPES, BATCH, PREDICTION_BATCH, WARM_UP = 50, 16, 32, 2
RUN = RunOptions(device="cpu", precision="fp32", max_length=512)


def with_objects_as_entities(row):
    places = ((row["text"].find(o), len(o), p) for _, p, o in row["triple_list"])
    spans = {start: [start, start + size, type] for start, size, type in places if start >= 0}
    return {"text": row["text"], "entities": list(spans.values())}


class Side:
    """One of Bernie's tasks. Its training data is encoded once, as in `finetune`."""

    def __init__(self, model, task, rows):
        data = read_task_data(rows, task, "cls", ReadOptions(), RUN)
        checkpoint, self.task = starting_point(model, data, freeze_trunk=False)
        self.checkpoint = task_head.with_head(checkpoint, self.task, data.train.records)
        self.learner = Learner(build(self.checkpoint), Hardware.choose(RUN))
        self.learner.scale_head_rate(NEW_HEAD_LR)
        self.lr = defaults.learning_rate(self.task.base_lr, checkpoint.spec)
        began = time.process_time()
        self.encoded = self.task.encode(data.train.records, labelled=True)
        self.seconds_to_encode = (time.process_time() - began) / len(rows)

    def step(self, numbers):
        self.learner.step(sequences_of([self.encoded[n] for n in numbers]), self.lr)

    def predictor(self):
        trained = replace(self.checkpoint, weights=self.learner.weights(), fresh=())
        backend = TorchBackend.for_prediction(trained, RUN)
        return Predictor("trained", trained.spec, trained.tokenizer, backend, self.task.window)


def batched(items, size):
    return [items[first : first + size] for first in range(0, len(items), size)]


def timed(work, *arguments):
    began = time.process_time()
    result = work(*arguments)
    return time.process_time() - began, result


def speed(folder, model, steps, texts):
    from extraction_peer import GPLinker  # here, so that `memory` does not count transformers

    rows = json.loads((folder / "train_triples.json").read_bytes())
    counts = Counter(triple[1] for row in rows for triple in row["triple_list"])
    predicates = [name for name, _ in counts.most_common(TYPES)]
    for row in rows:
        row["triple_list"] = [triple for triple in row["triple_list"] if triple[1] in predicates]
    rows = [row for row in rows if row["triple_list"]]
    entities = list(map(with_objects_as_entities, rows))
    sides = {
        "`tag`": Side(model, "tag", entities),
        "`extract`, entities": Side(model, "extract", entities),
        "`extract`, relations": Side(model, "extract", rows),
    }
    peer = GPLinker(model, predicates, sides["`tag`"].lr)

    def length(text):
        return len(peer.tokenizer(text)["input_ids"])

    numbers = random.Random(0).choices(range(len(rows)), k=(WARM_UP + steps) * BATCH)
    mixed, lengths = batched(numbers, BATCH), {n: length(rows[n]["text"]) for n in numbers}
    alike = batched(sorted(numbers, key=lengths.get), BATCH)
    random.Random(0).shuffle(alike)
    seconds, tokens = defaultdict(float), Counter()
    for step, batch in enumerate(mixed):
        work = [(name, side.step, batch) for name, side in sides.items()]
        # One peer learns from both kinds of batch in turn.
        name, own = ("GPLinker, sorted", alike[step]) if step % 2 else ("GPLinker", batch)
        work.append((name, lambda own: peer.step([rows[n] for n in own]), own))
        for name, learn, own in work:
            taken = timed(learn, own)[0]
            if step >= WARM_UP:
                seconds[name] += taken + BATCH * getattr(sides.get(name), "seconds_to_encode", 0)
                tokens[name] += sum(map(lengths.get, own))

    test = [row["text"] for row in json.loads((folder / "test_triples.json").read_bytes())][:texts]

    def peer_predict(texts):
        return [own for part in batched(texts, PREDICTION_BATCH) for own in peer.predict(part)]

    predictors = {name: side.predictor().predict for name, side in sides.items()}
    predictors["GPLinker"] = peer_predict
    predictors["GPLinker, sorted"] = lambda texts: peer_predict(sorted(texts, key=len))
    runs = [{name: timed(run, test) for name, run in predictors.items()} for _ in range(3)]
    print("| Side | Training, tokens/s | Prediction, tokens/s | Found in a text |")
    print("|---" * 4 + "|")
    for name, (_, results) in runs[0].items():
        rate = sum(map(length, test)) / min(run[name][0] for run in runs)
        lists = [r["entities"] + r.get("relations", []) if name in sides else r for r in results]
        found = sum(map(len, lists)) / len(test)
        print(f"| {name} | {tokens[name] / seconds[name]:,.0f} | {rate:,.0f} | {found:.1f} |")


def memory(folder, model, task):
    rows, tokenizer = (
        json.loads((folder / "train_triples.json").read_bytes()),
        load_description(model)[1],
    )
    long, room = [], 0
    for row, tokens in zip(rows, tokenizer.encode([row["text"] for row in rows]), strict=True):
        if len(tokens) > room:
            long.append({"text": "", "triple_list": []})
            room = 510
        long[-1]["text"] += row["text"] + " "
        long[-1]["triple_list"] += row["triple_list"]
        room -= len(tokens)
    predicates = {triple[1] for row in long for triple in row["triple_list"]}
    long = list(map(with_objects_as_entities, long)) if task == "tag" else long
    options = {"task": task, "steps": 2, "batch_size": 8, "device": "cpu", "max_length": 512}
    with tempfile.TemporaryDirectory() as scratch:
        bernie.finetune(long, dev=long[:8], model=model, out=Path(scratch, "model"), **options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"{task}, {len(predicates)} predicates: a peak of {peak:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=["speed", "memory"])
    parser.add_argument("--model", required=True)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--steps", type=int, default=150)
    parser.add_argument("--texts", type=int, default=400, help="to predict")
    parser.add_argument("--task", default="extract")
    options = parser.parse_args()
    folder = options.data / "webnlg-triples"
    torch.manual_seed(0)
    if options.measure == "speed":
        speed(folder, options.model, options.steps, options.texts)
    else:
        memory(folder, options.model, options.task)


if __name__ == "__main__":
    main()
