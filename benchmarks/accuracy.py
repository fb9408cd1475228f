"""Scores on public data, each beside a trivial baseline where no published figure exists.

    python benchmarks/accuracy.py [RUN...] [--data FOLDER] [--epochs N] [--share 0.2]

Training uses the default settings unless --epochs is given.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from students import shallower

import bernie
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.save import save_checkpoint
from bernie.data.readers import read_labelled
from bernie.data.sentences import split_sentences
from bernie.options import ReadOptions
from bernie.predictor import predict_records

CHINESE, ENGLISH = "bert-base-chinese", "bert-base-uncased"
SHALLOW = "the first two layers of bert-base-chinese"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# Model, folder, and the files to train on, to pick the checkpoint by, and to score.
RUNS = {
    "chnsenticorp": (CHINESE, "chnsenticorp", "train.tsv", "dev.tsv", "test.tsv"),
    "resume": (CHINESE, "resume-ner", "train.char.bmes", "dev.char.bmes", "test.char.bmes"),
    "mrpc": (ENGLISH, "mrpc", "train.tsv", "dev.tsv", "dev.tsv"),
    "stsb": (ENGLISH, "stsb", "stsb-en-train.csv", "stsb-en-dev.csv", "stsb-en-dev.csv"),
    "wikiqa": (MINILM, "wikiqa", "WikiQA-train.tsv", "WikiQA-dev.tsv", "WikiQA-test.tsv"),
    "multilabel": (SHALLOW, "ernie-kit/multi-label", "train.txt", None, "dev.txt"),
    "cmrc": (CHINESE, "cmrc2018", "cmrc2018_trial.json", None, "cmrc2018_dev.json"),
    "conll": ("dslim/bert-base-NER", "conll2003", None, None, "eng.testb"),
    "squad": (
        "distilbert/distilbert-base-cased-distilled-squad",
        "squad-v1.1",
        None,
        None,
        "dev-v1.1.json.zip",
    ),
}


def wikiqa_rows(path):
    """The questions that have an answer. Rows of the training file differ in width."""
    cells = [line.split("\t") for line in path.read_text("utf-8").splitlines()[1:]]
    answered = {row[1] for row in cells if row[-1] == "1"}
    return [
        {"question": r[1], "sentence": r[-2], "label": r[-1]} for r in cells if r[1] in answered
    ]


def shared_units(a, b):
    units = str.split if a.isascii() else list
    return len(set(units(a.lower())) & set(units(b.lower())))


def word_overlap(records):
    return [{"label": "0", "relevance": shared_units(r.text, r.pair)} for r in records]


def commonest_label(records):
    ((label, _),) = Counter(label for r in records for label in r.labels).most_common(1)
    return [{"labels": [label]} for _ in records]


def closest_sentence(records):
    sentences = [[r.pair[a:b] for a, b in split_sentences(r.pair)] for r in records]
    return [
        {"answer": max(own, key=lambda sentence: shared_units(r.text, sentence))}
        for r, own in zip(records, sentences, strict=True)
    ]


BASELINES = {"wikiqa": word_overlap, "multilabel": commonest_label, "cmrc": closest_sentence}


def run(name, options, scratch):
    model, folder, *files = RUNS[name]
    model = options.model or model
    train, dev, test = (file and options.data / folder / file for file in files)
    task = None
    if name == "wikiqa":
        train, dev, test, task = *map(wikiqa_rows, (train, dev, test)), "rank"
    if model == SHALLOW:
        save_checkpoint(shallower(load_checkpoint(CHINESE), 2), model := scratch / "base")
    if train:
        out = options.out / name if options.out else scratch / "out"
        settings = {"epochs": options.epochs, "seed": options.seed}
        model = bernie.finetune(train, dev=dev, task=task, model=model, out=out, **settings)
    else:
        model = bernie.load(model)
    records = read_labelled(test, ReadOptions(), model.spec.task.fields()).records
    if options.share < 1:
        records = random.Random(0).sample(records, round(options.share * len(records)))
    results = {name: list(predict_records(model.task, model.backend, records))}
    if baseline := BASELINES.get(name):
        results[baseline.__name__] = baseline(records)
    for who, own in results.items():
        scores = {key: round(value, 4) for key, value in model.task.score(records, own).items()}
        print(who, json.dumps({"examples": len(records)} | scores), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("runs", nargs="*", default=list(RUNS))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", help="in place of the run's own")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--epochs", type=float)
    parser.add_argument(
        "--share", type=float, default=1, help="score a random share of the test set"
    )
    parser.add_argument("--out", type=Path, help="keep each run's folder under this one")
    options = parser.parse_args()
    for name in options.runs:
        with tempfile.TemporaryDirectory() as scratch:
            run(name, options, Path(scratch))


if __name__ == "__main__":
    main()
