"""What the pre-training benchmarks share: their flags, a run, its scores and their table."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

import bernie
from bernie.objectives.curriculum import Curriculum, classes_of
from bernie.objectives.recipes import load_recipe
from bernie.objectives.sources import DataOptions, Sources
from bernie.options import ReadOptions

WINDOW = 128


def parser(description, steps, seeds=None):
    flags = argparse.ArgumentParser(description=description)
    shared = Path(__file__).resolve().parents[2] / "shared" / "data"
    flags.add_argument("data", nargs="?", type=Path, default=shared, help="the data folder")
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
