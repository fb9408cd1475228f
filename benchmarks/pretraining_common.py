"""What the pre-training benchmarks share: their flags, a run, its scores and their table."""

import argparse
import json
import statistics
import tempfile
from itertools import product
from pathlib import Path

import bernie
from bernie.errors import note
from bernie.objectives.curriculum import Curriculum, classes_of
from bernie.objectives.recipes import load_recipe
from bernie.objectives.sources import DataOptions, Sources
from bernie.options import ReadOptions

WINDOW = 128
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# The training, dev and test files, and the steps of a fine-tuning.
TASKS = {
    "Resume F1": (*(f"resume-ner/{n}.char.bmes" for n in ("train", "dev", "test")), 720),
    "THUCNews accuracy": ("thucnews-titles/dev.txt", None, "thucnews-titles/test.txt", 1100),
    "CoNLL F1": (*(f"conll2003/eng.{n}" for n in ("train", "testa", "testb")), 900),
    "Banking77 accuracy": ("banking77/train.csv", None, "banking77/test.csv", 1100),
}


def parser(description, steps, seeds=None):
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("data", nargs="?", type=Path, default=DATA, help="the data folder")
    flags.add_argument("--steps", type=int, default=steps, help="of each run")
    flags.add_argument("--batch-size", type=int, default=32)
    flags.add_argument("--lr", type=float)
    flags.add_argument("--size", default="tiny", help="of a model from scratch")
    flags.add_argument("--model", help="a checkpoint to start from, in place of --size")
    flags.add_argument("--held-out", type=int, default=2000, help="examples for each score")
    flags.add_argument("--device", default="auto")
    if seeds:
        flags.add_argument("--seeds", type=int, default=seeds)
    return flags


class Run:
    """A model pre-trained by the recipe in `toml`. Its folder lasts as long as this object."""

    def __init__(self, flags, toml, corpus, seed=0, **data):
        self.scratch = tempfile.TemporaryDirectory()
        self.folder, recipe = Path(self.scratch.name, "model"), Path(self.scratch.name, "run.toml")
        recipe.write_text(toml)
        start = {"model": flags.model} if flags.model else {"size": flags.size}
        settings = {"steps": flags.steps, "batch_size": flags.batch_size, "max_length": WINDOW}
        settings |= {"seed": seed, "lr": flags.lr, "device": flags.device}
        self.model = bernie.pretrain(
            corpus, out=self.folder, recipe=recipe, **start, **settings, **data
        )
        lines = map(json.loads, (self.folder / "metrics.jsonl").read_text().splitlines())
        self.tokens = max(line.get("tokens", 0) for line in lines)
        self.curriculum = curriculum(recipe, corpus, self.model.tokenizer, lenient=False, **data)

    def held_out(self, count):
        """Each objective, its held-out examples, and the model's loss and accuracy on them."""
        for name, (objective, examples) in self.curriculum.held_out(count).items():
            sequences = examples.sequences(self.model.spec.task_ids[name])
            yield objective, examples, self.model.backend.measure(sequences)[objective.head]


def fine_tuned(model, name, data, **options):
    """A model's dev and test scores after fine-tuning on one of TASKS."""
    *files, steps = TASKS[name]
    train, dev, test = (file and data / file for file in files)
    with tempfile.TemporaryDirectory() as out:
        tuned = bernie.finetune(train, dev=dev, model=model, out=out, steps=steps, **options)
        lines = map(json.loads, Path(out, "metrics.jsonl").read_text().splitlines())
        metric = tuned.task.metric
        best = max(line["held_out"][metric] for line in lines if "held_out" in line)
        return {f"{name}, dev": best, f"{name}, test": tuned.evaluate(test)[metric]}


def curriculum(recipe, corpus, tokenizer, *, lenient, **data):
    recipe, options = load_recipe(recipe), DataOptions(**data)
    sources = Sources(corpus, tokenizer, WINDOW, options, ReadOptions())
    classes = classes_of(recipe, options, lenient=lenient)
    return Curriculum(recipe, classes, sources, lenient=lenient)


def recipe_of(names, **settings):
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    return "\n".join([*lines, *(f"[objectives.{name}]" for name in names)])


def print_table(header, rows):
    for row in [header, ["-"] * len(header), *rows]:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def run_arms(flags, arms, scores):
    """Prints `scores(flags, arm, seed)` for each arm of an experiment, over the seeds."""
    results = {arm: [] for arm in arms}
    for seed, arm in product(range(flags.seeds), arms):
        results[arm].append(scores(flags, arm, seed))
        note(f"Result of {arm}, seed {seed}: {results[arm][-1]}")
    print_spread(results)


def print_spread(results):
    """`results` holds, for each arm of an experiment, one dict of scores for each seed."""

    def spread(values):
        digits = 0 if isinstance(values[0], int) else 4
        deviation = f" ± {statistics.stdev(values):,.{digits}f}" if len(values) > 1 else ""
        return f"{statistics.mean(values):,.{digits}f}{deviation}"

    first = next(iter(results.values()))
    print(f"Mean ± standard deviation over {len(first)} seeds.\n")
    rows = [
        [key, *(spread([run[key] for run in runs]) for runs in results.values())]
        for key in first[0]
    ]
    print_table(["", *results], rows)
