"""The two-tower ERNIE 3.0: what it learns from real data, and how fast it fine-tunes.

python benchmarks/towers.py [language] [relations] [questions] [frozen] [--steps N]

`questions` and `frozen` start from the model that `language` leaves in --out. Given --model,
`frozen` starts from that encoder's warm start instead.
"""

import argparse
import json
import math
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

import bernie
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.save import save_checkpoint
from bernie.data.corpus import read_documents
from bernie.data.readers import read_labelled
from bernie.data.readers.fields import TargetTexts
from bernie.ernie3.starting_points import warm_start
from bernie.options import ReadOptions, RunOptions
from bernie.tasks.generate import rouge_l
from bernie.tasks.language_model import perplexity


def pretrain(flags, name, objective, corpus, **options):
    recipe = "ernie-3.0"
    if flags.alone:
        recipe = flags.out / f"{name}.toml"
        recipe.write_text(f"[towers]\n[objectives.{objective}]\n")
    start = {"model": flags.model} if flags.model else {"size": flags.size}
    options |= {"out": flags.out / name, "steps": flags.steps, "overwrite": True}
    options |= {"batch_size": flags.batch_size, "lr": flags.lr}
    return bernie.pretrain(corpus, recipe=recipe, **start, **options)


def bigram_perplexity(tokenizer, train, test):
    """Interpolated Kneser-Ney."""

    def pairs(documents):
        texts = (
            tokenizer.join([tokens.ids]).ids.tolist() for tokens in tokenizer.encode(documents)
        )
        return Counter(pair for ids in texts for pair in pairwise(ids))

    counts, seen = pairs(train), Counter()
    after, before = Counter(a for a, _ in counts), Counter(b for _, b in counts)
    for (a, _), count in counts.items():
        seen[a] += count
    total, held = 0.0, pairs(test)
    for (a, b), count in held.items():
        lower = (before[b] + 1) / (len(counts) + len(tokenizer))
        mixed = (
            (max(counts[a, b] - 0.75, 0) + 0.75 * after[a] * lower) / seen[a] if seen[a] else lower
        )
        total -= count * math.log(mixed)
    return math.exp(total / held.total())


def language(flags):
    documents = list(read_documents([flags.data / "cctv-news"], ReadOptions()))
    test, train = documents[::160], [d for i, d in enumerate(documents) if i % 160]
    model = pretrain(flags, "language", "document-lm", [{"text": text} for text in train])
    checkpoint = load_checkpoint(flags.out / "language")
    towers = checkpoint.spec.towers.model_copy(update={"memory": 0})
    checkpoint.spec = checkpoint.spec.model_copy(update={"towers": towers})
    forgetful = TorchBackend.for_prediction(checkpoint, RunOptions())
    for name, backend in {"with memory": model.backend, "without": forgetful}.items():
        print(name, perplexity(test, backend, model.tokenizer))
    print("bigram", bigram_perplexity(model.tokenizer, train, test))
    for prompt in ("今年以来，我国", "当地时间"):
        print(f"{prompt}|{model.generate(prompt, max_new_tokens=40, top_p=0.8)}")


def relations(flags):
    lines = (flags.data / "cmeie/CMeIE_dev.json").read_text("utf-8").splitlines()
    test = [json.loads(line) for line in lines[::10]]
    path = flags.out / "cmeie.jsonl"
    path.write_text("\n".join(line for i, line in enumerate(lines) if i % 10), "utf-8")
    model = pretrain(flags, "relations", "knowledge-text", path, triples=path)
    facts = [
        (s["subject"], s["object"]["@value"], r["text"], s["predicate"])
        for r in test
        for s in r["spo_list"]
    ]
    print(len(facts), "triples; majority", max(Counter(f[3] for f in facts).values()) / len(facts))
    seeing, blind = (
        np.array([model.rank_relations(*fact[:shown])[0]["relation"] == fact[3] for fact in facts])
        for shown in (3, 2)
    )
    print("with the sentence", seeing.mean(), "without", blind.mean())
    print("right only with it", (seeing & ~blind).sum(), "only without", (blind & ~seeing).sum())


def questions(flags):
    path = flags.data / "ernie-kit/question-generation/dev.tsv"
    rows = [
        {"text": r.text, "pair": r.pair, "target": r.label}
        for r in read_labelled(path, ReadOptions(), TargetTexts()).records
    ]
    held = set(list(dict.fromkeys(row["text"] for row in rows))[::10])
    test, train = ([row for row in rows if (row["text"] in held) == side] for side in (True, False))
    options = {"out": flags.out / "questions", "overwrite": True, "epochs": flags.epochs}
    options["max_length"] = flags.max_length
    model = bernie.finetune(train, task="generate", model=flags.out / "language", **options)
    print(model.evaluate(test))
    print("copy the source", np.mean([rouge_l(row["text"], row["target"]) for row in test]))
    print(
        "copy its first 12 characters",
        np.mean([rouge_l(row["text"][:12], row["target"]) for row in test]),
    )
    for row, result in zip(test[:3], model.predict(test[:3]), strict=True):
        print(f"gold {row['target']} | written {result['output']}")


def frozen(flags):
    train, test = (
        [{"text": r.text, "label": r.label} for r in read_labelled(path, ReadOptions()).records]
        for path in (flags.data / "thucnews-titles" / name for name in ("dev.txt", "test.txt"))
    )
    start = flags.out / "language"
    if flags.model:
        save_checkpoint(warm_start(load_checkpoint(flags.model), None), start := flags.out / "warm")
    options = {"model": start, "out": flags.out / "frozen", "overwrite": True}
    for freeze in (False, True):
        began = time.perf_counter()
        model = bernie.finetune(
            train[:: flags.every], freeze_trunk=freeze, epochs=flags.epochs, **options
        )
        seconds = time.perf_counter() - began
        print(f"frozen {freeze}: {seconds:.0f} s", model.evaluate(test[:: flags.every]))


def main():
    parts = {part.__name__: part for part in (language, relations, questions, frozen)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--out", type=Path, default=Path("runs/towers"))
    parser.add_argument("--size", default="tiny")
    parser.add_argument("--model", help="an encoder to warm-start from, in place of --size")
    parser.add_argument("--steps", type=int, default=3000, help="of pre-training")
    parser.add_argument("--batch-size", type=int, help="of pre-training")
    parser.add_argument("--lr", type=float, help="of pre-training")
    parser.add_argument("--epochs", type=float, help="of fine-tuning")
    parser.add_argument("--max-length", type=int, help="of fine-tuning")
    parser.add_argument("--alone", action="store_true", help="train only what a part measures")
    parser.add_argument("--every", type=int, default=1, help="`frozen` takes every Nth headline")
    flags = parser.parse_args()
    flags.out.mkdir(parents=True, exist_ok=True)
    for name in flags.parts:
        parts[name](flags)


if __name__ == "__main__":
    main()
