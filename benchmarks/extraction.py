"""Extraction's scores on public data: one data set a run, printed as a line of JSON.

    python benchmarks/extraction.py conll04 --data FOLDER --model bert-base-cased

Training uses the default settings, unless a flag says otherwise. CLUENER has no test labels, so it
trains on nine tenths of its training file and is scored on its dev file. Of CMeEE, CMeIE and DuEE
only one file is at hand: a fixed fifth is the test set, and the dev set is held out of the rest.
"""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path

import extraction_scorer

import bernie

# The folder, and the files to train on, to choose by, and to score.
SETS = {
    "cluener": ("cluener", "train.json", None, "dev.json"),
    "conll04": ("conll04", "train.json", "dev.json", "test.json"),
    "webnlg": ("webnlg-triples", "train_triples.json", "val_triples.json", "test_triples.json"),
    "cmeee": ("cmeee", "CMeEE_dev.json", None, None),
    "cmeie": ("cmeie", "CMeIE_dev.json", None, None),
    "duee": ("duee", "duee_dev.json", None, None),
}
OVERRIDES = {"lr": float, "epochs": float, "steps": int, "task": str, "device": str}


def rows_of(path):
    text = path.read_text("utf-8")
    return json.loads(text) if text[0] == "[" else list(map(json.loads, text.strip().split("\n")))


def split(path):
    """Four fifths and one fifth of a file's rows, the same in every run."""
    rows = rows_of(path)
    random.Random(0).shuffle(rows)
    return rows[len(rows) // 5 :], rows[: len(rows) // 5]


def sets_of(name, data):
    """What to train on, the dev file if there is one, and the test rows."""
    folder, *files = SETS[name]
    train, dev, test = (file and data / folder / file for file in files)
    train, test = (train, rows_of(test)) if test else split(train)
    return train, dev, test


def run(name, data, model, seed, test_rows, **overrides):
    train, dev, test = sets_of(name, data)
    test = test[:test_rows]
    with tempfile.TemporaryDirectory() as scratch:
        out, began = Path(scratch, "model"), time.monotonic()
        options = {"task": "extract"} | overrides
        trained = bernie.finetune(train, dev=dev, model=model, out=out, seed=seed, **options)
        seconds = time.monotonic() - began
        log = list(map(json.loads, (out / "metrics.jsonl").read_text().splitlines()))
        scores = trained.evaluate(test)
        results = trained.predict(extraction_scorer.inputs(test))
    scores["second_scorer_f1"] = extraction_scorer.f1(name, test, results)
    checks = [line["held_out"] for line in log if "held_out" in line]
    settings = trained.task.spec.settings
    return {
        "data": name,
        "model": Path(model).name,
        "seed": seed,
        **overrides,
        "steps": log[-1]["step"],
        "tokens": max(line.get("tokens", 0) for line in log),
        "seconds": round(seconds),
        "dev_f1_by_check": [round(check["f1"], 4) for check in checks],
        "dev": _rounded(max(checks, key=lambda check: check["f1"])),  # at the usual thresholds
        "thresholds": [value for key, value in settings.items() if key.endswith("_threshold")],
        "test": _rounded(scores),
    }


def _rounded(scores):
    return {name: round(value, 4) for name, value in scores.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SETS)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--test-rows", type=int, help="score only the first so many")
    for name, kind in OVERRIDES.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, default=argparse.SUPPRESS)
    print(json.dumps(run(**vars(parser.parse_args())), ensure_ascii=False))


if __name__ == "__main__":
    main()
