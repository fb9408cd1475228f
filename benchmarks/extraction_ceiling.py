"""The F1 of a model that has learned its targets perfectly, on the test rows of `extraction.py`.

    python benchmarks/extraction_ceiling.py cmeee cmeie duee --model bert-base-chinese

No model runs: only the tokenizer is used. The targets go through decoding and scoring in place of
predictions, which shows what locating mentions, whole words and windows lose. The second scorer
checks that F1, and another after a fifth of the targets are dropped and a fifth get a random type.
"""

import argparse
import random
from pathlib import Path

import extraction_scorer
from extraction import sets_of

from bernie.checkpoint.describe import load_description
from bernie.data.batch import TASK
from bernie.losses.pointer import UNKNOWN
from bernie.options import ReadOptions, RunOptions
from bernie.tasks.extract import Extraction
from bernie.tasks.extraction.candidates import Candidates
from bernie.training.task_data import read_task_data

WINDOW = 512


def targets(item):
    """An encoded record's labels, as candidates that are certain."""
    spans, links = set(), set()
    for window, sequence in zip(item.windows, item.sequences, strict=True):
        (gold,), first = sequence.targets[TASK].labels, window.first
        ends = [tuple(own) for own in (gold.linkable + first).tolist()]
        spans |= {((a + first, b + first), type, 1.0) for a, b, type in gold.spans.tolist()}
        links |= {(ends[a], ends[b], t, 1.0) for a, b, t in gold.links.tolist() if t != UNKNOWN}
    return Candidates(sorted(spans), sorted(links))


def spoiled(found, outputs, generator):
    def some(items, types):
        return [
            (*ends, generator.randrange(types) if draw < 0.4 else type, score)
            for *ends, type, score in items
            if (draw := generator.random()) >= 0.2
        ]

    return Candidates(some(found.spans, outputs.span_types), some(found.links, outputs.link_types))


def run(name, folder, tokenizer):
    train, _, rows = sets_of(name, folder)
    data = read_task_data(train, "extract", "cls", ReadOptions(), RunOptions())
    task, records = Extraction(data.spec, tokenizer, WINDOW), data.read(rows).records
    encoded, generator = task.encode(records, labelled=True), random.Random(0)
    perfect, scores = list(map(targets, encoded)), []
    for found in perfect, [spoiled(own, task.schema.outputs, generator) for own in perfect]:
        results = [
            task.results.of(record, item.tokens, own, task.thresholds)
            for record, item, own in zip(records, encoded, found, strict=True)
        ]
        scores += [task.score(records, results)["f1"], extraction_scorer.f1(name, rows, results)]
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="+", choices=extraction_scorer.SETS)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    tokenizer = load_description(options.model)[1]
    print("| Data | Ceiling | Second scorer | With mistakes | Second scorer |\n" + "|---" * 5 + "|")
    for name in options.names:
        scores = (f"{100 * f1:.3f}" for f1 in run(name, options.data, tokenizer))
        print(f"| {name} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main()
