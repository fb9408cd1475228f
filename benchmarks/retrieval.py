"""An embedder's scores on public data: one method a run, printed as a line of JSON.

    python benchmarks/retrieval.py faq|cdn|stsb bm25|untuned|bernie|peer --model MODEL

`bernie` trains with the default settings. `peer` is sentence-transformers' usual recipe, and needs
`pip install datasets`. Bernie scores both, on queries that neither has seen.
"""

import argparse
import csv
import json
import random
import tempfile
import time
from pathlib import Path

import openpyxl
from pretraining_common import DATA

import bernie
from bernie.data.readers import read_labelled
from bernie.data.readers.fields import Pairs
from bernie.options import ReadOptions
from bernie.tasks.embed import Embed

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
OVERRIDES = {"lr": float, "epochs": float, "steps": int, "batch_size": int}


def faq(data):
    """A random fifth of the questions is held out, and searches that fifth's answers."""
    with (data / "medical-faq/internal-medicine.csv").open(encoding="gb18030", newline="") as file:
        rows = [{"text": row["title"], "pair": [row["answer"]]} for row in csv.DictReader(file)]
    titles = sorted({row["text"] for row in rows})
    held = set(random.Random(0).sample(titles, len(titles) // 5))
    return [r for r in rows if r["text"] not in held], [r for r in rows if r["text"] in held], None


def cdn(data):
    train, test = (
        [
            {"text": row["text"], "pair": row["normalized_result"].split("##")}
            for row in json.loads((data / f"chip-cdn/CHIP-CDN_{name}.json").read_bytes())
        ]
        for name in ("train", "dev")
    )
    sheet = openpyxl.load_workbook(data / "chip-cdn/icd-10.xlsx", read_only=True).active
    return train, test, [str(row[1]) for row in sheet.values]


def stsb(data):
    def read(name):
        lines = (data / f"stsb-zh/sts-b-{name}.txt").read_text("utf-8").splitlines()
        return [dict(zip(("text", "pair", "label"), x.split("\t"), strict=True)) for x in lines]

    return read("train"), read("test"), None


SETS = {"faq": faq, "cdn": cdn, "stsb": stsb}


def train_peer(rows, model, out, seed):
    """The settings of the library's own training guide."""
    import datasets
    import sentence_transformers as st
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    pairs = [{"anchor": row["text"], "positive": pair} for row in rows for pair in row["pair"]]
    model = st.SentenceTransformer(model)
    arguments = st.SentenceTransformerTrainingArguments(
        out,
        num_train_epochs=1,
        per_device_train_batch_size=16,
        learning_rate=2e-5,
        warmup_steps=0.1,
        batch_sampler="no_duplicates",
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
        seed=seed,
    )
    loss, dataset = MultipleNegativesRankingLoss(model), datasets.Dataset.from_list(pairs)
    st.SentenceTransformerTrainer(model, arguments, train_dataset=dataset, loss=loss).train()
    model.save(str(out), create_model_card=False)


def bm25_scores(test, documents, model):
    labelled = read_labelled(test, ReadOptions(), Pairs("embed"))
    task = Embed(Embed.describe(labelled), model.tokenizer, model.window)
    if documents:
        task.search_in("the documents", documents, None, labelled.records)
    return task.baselines(labelled.records)["BM25"]


def run(name, method, data, model, seed, train_rows, out=None, **overrides):
    train, test, documents = SETS[name](data)
    train = random.Random(0).sample(train, train_rows or len(train))
    with tempfile.TemporaryDirectory() as scratch:
        out, began = out or Path(scratch, "model"), time.monotonic()
        if method == "bernie":
            bernie.finetune(train, model=model, out=out, task="embed", seed=seed, **overrides)
        elif method == "peer":
            train_peer(train, model, out, seed)
        seconds = round(time.monotonic() - began)
        loaded = bernie.load(out if out.exists() else model)
        if method == "bm25":
            scores = bm25_scores(test, documents, loaded)
        else:
            scores = loaded.evaluate(test, documents=documents, pair_column="pair")
    about = {"data": name, "method": method, "rows": len(train), **overrides, "seconds": seconds}
    return about | {name: round(value, 4) for name, value in scores.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SETS)
    parser.add_argument("method", choices=("bm25", "untuned", "bernie", "peer"))
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--model", default=MULTILINGUAL)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--train-rows", type=int, help="train on so many, chosen at random")
    parser.add_argument("--out", type=Path, help="keep the model there")
    for name, kind in OVERRIDES.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, default=argparse.SUPPRESS)
    print(json.dumps(run(**vars(parser.parse_args()))))


if __name__ == "__main__":
    main()
