"""The continual, joint and one-at-a-time schedules at equal steps, on English Wikipedia.

The objectives are the four of the ERNIE 2.0 paper's own comparison. No objective joins another's
steps here, so each gets exactly the same number of updates under every schedule.
"""

from collections import defaultdict

from pretraining_common import Run, parser, print_spread, recipe_of

from bernie.errors import note

OBJECTIVES = ["knowledge-mask", "capitalization", "token-document", "reorder"]


def main():
    flags = parser(__doc__, steps=1200, seeds=3).parse_args()
    results = defaultdict(list)
    for seed in range(flags.seeds):
        for schedule in ("continual", "joint", "one-at-a-time"):
            toml = recipe_of(OBJECTIVES, schedule=schedule, join=False)
            run = Run(flags, toml, flags.data / "wikipedia-en", seed)
            scores = {"tokens": run.tokens}
            for objective, _, measured in run.held_out(flags.held_out):
                scores |= {f"{objective.name} {key}": value for key, value in measured.items()}
            results[schedule].append(scores)
            note(f"Result of {schedule}, seed {seed}: {scores}")
    print_spread(results)


if __name__ == "__main__":
    main()
