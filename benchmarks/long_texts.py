"""Accuracy on texts five times as long as any in training, under two rules for the label.

    python benchmarks/long_texts.py [--model MODEL] [--seed N] [--task TASK]

Texts are SST-2 sentences strung together; test sentences come from its dev set. Under "passage",
the label says which clause, if any, stands among them. Under "tone", it is the sentiment of seven
to nine in ten of them. The window is small, so that a training text takes one to four.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import bernie

WINDOW, TRAINED_SENTENCES = 64, (3, 8)
CLAUSES = {
    "none": [],
    "termination": [
        "{} may end this agreement on {} days' notice .",
        "{} can terminate after {} days .",
    ],
    "penalty": ["{} owes a fine for each {} days of delay .", "{} pays a penalty after {} days ."],
}
PARTIES = ["the tenant", "either party", "the supplier", "the bank", "the buyer"]


def sentences(path):
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()[1:]]
    whole = [(text.strip(), label) for text, label in rows if text.strip().endswith(".")]
    return [[text for text, own in whole if own == label and len(text) > 40] for label in "01"]


def texts(rule, pools, count, sizes, task, rng):
    rows = []
    for number in range(count):
        size = rng.integers(*sizes, endpoint=True)
        if rule == "tone":
            agree = int(np.ceil(size * rng.uniform(0.7, 0.9)))
            label, sides = ("none", "positive")[number % 2], [number % 2] * agree
            sides += [1 - number % 2] * (size - agree)
        else:
            label, sides = list(CLAUSES)[number % 3], rng.integers(2, size=size)
        parts = [pools[side][rng.integers(len(pools[side]))] for side in sides]
        if CLAUSES.get(label):
            parts[0] = rng.choice(CLAUSES[label]).format(rng.choice(PARTIES), rng.integers(2, 90))
        gold = {"labels": [label] * (label != "none")} if task == "multilabel" else {"label": label}
        rows.append({"text": " ".join(rng.permutation(parts)), **gold})
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--task", default="classify", choices=["classify", "multilabel"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    flags = parser.parse_args()
    train, test = (sentences(flags.data / f"sst2/{name}.tsv") for name in ("train", "dev"))
    longest = TRAINED_SENTENCES[1]
    print("| Rule | As long as in training | Five times as long |\n|---|---|---|")
    for rule in ("passage", "tone"):
        rng = np.random.default_rng(flags.seed)
        rows = texts(rule, train, 600, TRAINED_SENTENCES, flags.task, rng)
        options = {"model": flags.model, "max_length": WINDOW, "seed": flags.seed, "epochs": 3}
        with tempfile.TemporaryDirectory() as out:
            model = bernie.finetune(rows, out=out, task=flags.task, **options)
            scores = [
                model.evaluate(texts(rule, test, 150, sizes, flags.task, rng))["accuracy"]
                for sizes in (TRAINED_SENTENCES, (5 * longest, 6 * longest))
            ]
        print(f"| {rule} | {scores[0]:.3f} | {scores[1]:.3f} |", flush=True)


if __name__ == "__main__":
    main()
