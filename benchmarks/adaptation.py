"""Does adapting a model to a task's unlabelled text raise its score, with few labels?

    python benchmarks/adaptation.py kuake|eprstmt|banking77 [--score-on dev] [PRETRAIN FLAGS]

`pretrain` reads the unlabelled text, which holds no dev or test text, and `compare` judges it.
The dev rows only serve to choose settings. Fine-tuning holds out its own, as it would for a user.
"""

import argparse
import csv
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from pretraining_common import DATA

from bernie import cli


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


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("setting", choices=SETTINGS)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--model", help="in place of the setting's own")
    parser.add_argument("--score-on", choices=("dev", "test"), default="test")
    parser.add_argument("--seeds", default=5)
    parser.add_argument("--finetuning-steps", help="in place of the default")
    flags, further = parser.parse_known_args()
    model, train, dev, test, unlabelled = setting(flags.setting, flags.data)
    model, scored = flags.model or model, dev if flags.score_on == "dev" else test
    with tempfile.TemporaryDirectory() as scratch:

        def file(name, rows):
            path = Path(scratch, f"{name}.jsonl")
            path.write_text("\n".join(map(json.dumps, rows)))
            return path

        def run(*command):
            cli.main(list(map(str, command)))

        adapted = Path(scratch, "adapted")
        run("pretrain", file("text", unlabelled), "--model", model, "--out", adapted, *further)
        run(
            *("compare", file("train", train), "--test", file("test", scored)),
            *("--model", model, "--model", adapted, "--seeds", flags.seeds),
            *("--out", Path(scratch, "comparison")),
            *(("--steps", flags.finetuning_steps) if flags.finetuning_steps else ()),
        )


if __name__ == "__main__":
    main()
