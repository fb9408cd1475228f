"""Each objective's held-out scores beside the trivial guess, and the cost of building batches.

One model per language is trained on all the objectives that its data serves, jointly.
"""

import time

from pretraining_common import Run, curriculum, parser, print_table, recipe_of

from bernie.backends.build import build
from bernie.backends.torch import micro_batches
from bernie.nn.hardware import Hardware
from bernie.objectives.curriculum import Feed
from bernie.objectives.recipes import OBJECTIVES
from bernie.objectives.schedule import Schedule
from bernie.options import RunOptions
from bernie.training import start
from bernie.training.held_out import ObjectiveTest
from bernie.training.pretrain import fit_to_objectives
from bernie.training.step import Learner

# The corpus, its dialogues and search log, and the objective that they cannot serve.
LANGUAGES = {
    "zh": ("sogou-news", "kdconv/*/[dt]e*.json", "qbqtc/dev.json", "capitalization"),
    "en": ("wikipedia-en", "dailydialog/*/dialogues.txt", None, "relevance"),
}


def verdict_rows(run, count):
    for name, (_, examples) in run.curriculum.held_out(count).items():
        trained = run.curriculum.objectives[name]
        test = ObjectiveTest(trained, examples, run.model.spec.task_ids[name])
        test.measure(run.model.backend)
        verdict = test.verdict()
        scores = (verdict.scores[key] for key in ("accuracy", "loss"))
        shown = (f"{value:.3f}" for score in scores for value in (score.model, score.guess))
        yield name, f"{verdict.labels:,}", *shown, verdict.word


def batch_cost_row(plan, size, steps, device):
    """Drawing examples and packing them, against the whole step."""
    schedule = Schedule(plan.recipe.stages_of(plan.objectives, plan.objectives), steps + 1)
    feed = Feed(plan, schedule, plan.task_ids({}), 32, 0)
    checkpoint = start.from_scratch(size, plan.sources.tokenizer)
    network = build(fit_to_objectives(checkpoint, plan, fresh=True))
    learner = Learner(network, Hardware.choose(RunOptions(device=device)))
    learner.step(feed(steps), 1e-4).item()  # warms up
    building = whole = tokens = 0
    for step in range(steps):
        began = time.perf_counter()
        sequences = feed(step)
        drawn = time.perf_counter()
        learner.step(sequences, 1e-4).item()
        learnt = time.perf_counter()
        list(micro_batches(sequences, network, learner.hardware))  # as the step did
        building += drawn - began + time.perf_counter() - learnt
        whole += learnt - began
        tokens += sum(map(len, sequences))
    shown = f"{tokens / whole:,.0f}", f"{1000 * building / steps:.1f}", f"{building / whole:.1%}"
    return size, learner.hardware, *shown


def main():
    options = parser(__doc__, steps=6000)
    options.add_argument("--language", choices=LANGUAGES, action="append")
    options.add_argument(
        "--objective", choices=OBJECTIVES.built_in(), action="append", help="default: all"
    )
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--timed-steps", type=int, default=21, help="0 skips the timing")
    flags = options.parse_args()
    for language in flags.language or LANGUAGES:
        corpus, dialogues, log, unserved = LANGUAGES[language]
        corpus, log = flags.data / corpus, log and flags.data / log
        left_out = unserved, "knowledge-text", "document-lm"  # towers.py has the last two
        names = [name for name in flags.objective or OBJECTIVES.built_in() if name not in left_out]
        data = {"dialogues": sorted(flags.data.glob(dialogues)), "search_log": log}
        run = Run(flags, recipe_of(names, schedule="joint"), corpus, flags.seed, **data)
        print(f"{corpus.name}: {flags.model or flags.size}, {run.tokens:,} tokens.\n")
        header = ["Objective", "Held-out labels", "Accuracy", "Guess", "Loss", "Guess", "Verdict"]
        print_table(header, list(verdict_rows(run, flags.held_out)))
        if not flags.timed_steps:
            continue
        plan = curriculum("ernie-2.0", corpus, run.model.tokenizer, lenient=True, search_log=log)
        rows = [batch_cost_row(plan, s, flags.timed_steps, flags.device) for s in ("tiny", "small")]
        print_table(["ernie-2.0", "On", "Tokens/s", "Building a batch, ms", "Share of time"], rows)


if __name__ == "__main__":
    main()
