"""Checks of the labelled data itself, for the faults that quietly cap or inflate a score."""

from collections import defaultdict
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from bernie.data.records import Record
from bernie.tasks.base import Task

SHOWN = 5


@dataclass
class Check:
    name: str
    result: str
    worrying: bool = False
    examples: tuple[str, ...] = ()


def check_data(task: Task, train: list[Record], dev: list[Record]) -> list[Check]:
    return [_overlap(train, dev), _conflicts(task, train + dev), *_tokens(task, train + dev)]


def _overlap(train: list[Record], dev: list[Record]) -> Check:
    seen = {(record.text, record.pair): record for record in train}
    shared = [(r, seen[r.text, r.pair]) for r in dev if (r.text, r.pair) in seen]
    result = f"{len(shared):,} of {len(dev):,} dev examples are also in the training data."
    examples = tuple(f"{first.where} = {second.where}" for first, second in shared[:SHOWN])
    return Check("Train and dev overlap", result, bool(shared), examples)


def _conflicts(task: Task, records: list[Record]) -> Check:
    golds: dict[tuple[str, str | None], dict[object, Record]] = defaultdict(dict)
    for record in records:
        golds[record.text, record.pair].setdefault(task.gold(record), record)
    clashes = [list(by_gold.values()) for by_gold in golds.values() if len(by_gold) > 1]
    examples = tuple(f"{a.where} ≠ {b.where}" for a, b, *_ in clashes[:SHOWN])
    result = f"{len(clashes):,} texts occur with more than one label."
    return Check("Conflicting labels", result, bool(clashes), examples)


def _tokens(task: Task, records: list[Record]) -> list[Check]:
    tokenizer = task.tokenizer
    parts = [own for record in records for own in task.inputs(record)]
    texts = list({text: None for own in parts for text in own})
    sizes, unknown = {}, {}
    for first in range(0, len(texts), 4096):
        chunk = texts[first : first + 4096]
        for text, tokens in zip(chunk, tokenizer.encode(chunk), strict=True):
            sizes[text] = len(tokens)
            if count := np.count_nonzero(tokens.ids == tokenizer.unk):
                unknown[text] = count
    rate = sum(unknown.values()) / max(1, sum(sizes.values()))
    by_row = ((unknown.get(r.text, 0) + unknown.get(r.pair or "", 0), r.where) for r in records)
    overhead = tokenizer.template.overhead
    lengths = np.array([overhead(len(own)) + sum(sizes[text] for text in own) for own in parts])
    median, high = np.quantile(lengths, [0.5, 0.95])
    return [
        Check(
            f"{tokenizer.special.unk} rate",
            f"{rate:.2%} of tokens are not in the vocabulary.",
            rate > 0.02,
            tuple(f"{count:,} in {where}" for count, where in nlargest(SHOWN, by_row) if count),
        ),
        Check(
            "Lengths",
            f"Tokens: median {median:.0f}, 95th percentile {high:.0f}, most {lengths.max():,}. "
            f"{(lengths > task.window).sum():,} examples exceed one window of {task.window}.",
        ),
    ]
