"""The continual, joint and one-at-a-time schedules at equal steps, on English Wikipedia.

The objectives are the four of the ERNIE 2.0 paper's own comparison. Without --join no objective
joins another's steps, so each gets exactly the same number of updates under every schedule.
"""

from pretraining_common import Run, fine_tuned, parser, recipe_of, run_arms

OBJECTIVES = ["knowledge-mask", "capitalization", "token-document", "reorder"]


def scores(flags, schedule, seed):
    toml = recipe_of(OBJECTIVES, schedule=schedule, join=flags.join)
    run = Run(flags, toml, flags.data / "wikipedia-en", seed)
    found = {"tokens": run.tokens}
    for objective, _, measured in run.held_out(flags.held_out):
        found |= {f"{objective.name} {key}": value for key, value in measured.items()}
    return found | fine_tuned(run.folder, "CoNLL F1", flags.data, seed=seed, device=flags.device)


if __name__ == "__main__":
    options = parser(__doc__, steps=4000, seeds=3)
    options.add_argument("--join", action="store_true", help="as the ernie-2.0 recipe does")
    run_arms(options.parse_args(), ("continual", "joint", "one-at-a-time"), scores)
