"""Does adapting a model to a task's unlabelled text raise its score, with few labels?

    python benchmarks/adaptation.py kuake|eprstmt|banking77 [--score-on dev] [--time-budget MINUTES]

`pretrain` reads the unlabelled text, which holds no dev or test text, and `compare` judges it.
"""

import csv
import json
from collections import defaultdict

import numpy as np


def kuake(data):
    train, test = (
        [
            {"text": row["query"], "label": row["label"]}
            for row in json.loads((data / f"kuake-qic/KUAKE-QIC_{name}.json").read_bytes())
        ]
        for name in ("train", "dev")
    )
    rows = [train[i] for i in np.random.default_rng(0).permutation(len(train))]
    return "bert-base-chinese", rows[:300], rows[300:1300], test, rows


def eprstmt(data):
    def read(name):
        lines = (data / f"fewclue/eprstmt/{name}.json").read_bytes().splitlines()
        return [{"text": r["sentence"], "label": r.get("label")} for r in map(json.loads, lines)]

    dev = read("train_1") + read("train_2")
    return "bert-base-chinese", read("train_0"), dev, read("test_public"), read("unlabeled")


def banking77(data):
    def read(name):
        with (data / f"banking77/{name}.csv").open(newline="", encoding="utf-8") as file:
            return [{"text": r["text"], "label": r["category"]} for r in csv.DictReader(file)]

    rows, by_label = read("train"), defaultdict(list)
    for i in np.random.default_rng(0).permutation(len(rows)):
        by_label[rows[i]["label"]].append(rows[i])
    train, dev = ([r for own in by_label.values() for r in own[n : n + 10]] for n in (0, 10))
    return "bert-base-uncased", train, dev, read("test"), rows


SETTINGS = {"kuake": kuake, "eprstmt": eprstmt, "banking77": banking77}


def setting(name, data):
    """The model, the training, dev and test rows, and the unlabelled text."""
    model, train, dev, test, pool = SETTINGS[name](data)
    scored = {row["text"].strip() for row in dev + test}
    unlabelled = [{"text": row["text"]} for row in pool if row["text"].strip() not in scored]
    return model, train, dev, test, unlabelled
