"""The one split that all models and seeds of a comparison share."""

from dataclasses import dataclass, replace

from bernie.data.records import LabelledSet, Record
from bernie.errors import BernieError
from bernie.tasks.base import Task
from bernie.training.holdout import SHARE, hold_out

SEED = 0  # not --seed, so that runs with any seeds can be set side by side
TEST_SHARE = 0.2
FEW_EXAMPLES = 50


@dataclass
class Split:
    train: list[Record]
    dev: list[Record]  # picks each run's best checkpoint
    test: list[Record]  # is scored
    description: str


def make_split(
    task: Task, data: LabelledSet, dev: LabelledSet | None, test: LabelledSet | None
) -> Split:
    """A lone `dev` is scored, and picks no checkpoint: the best of many scores is too high."""
    if test is None:
        dev, test = None, dev
    if test is None:
        rest, scored = _hold_out(data, task, TEST_SHARE)
        data = replace(data, records=rest)
    else:
        scored = test.records
    train, picking = (data.records, dev.records) if dev else _hold_out(data, task, SHARE)
    if len({task.split_key(record) for record in scored}) < 2:
        raise BernieError(
            f"{(test or data).name} leaves only one independent example to score, and an interval "
            "needs more.\nGive a larger --test. Rows that share a question or context count as one."
        )

    def source(given: LabelledSet | None) -> str:
        return f"of {given.name}" if given else "held out from it"

    description = (
        f"Each run trains on {len(train):,} examples of {data.name}, picks its best checkpoint on "
        f"{len(picking):,} {source(dev)}, and is scored on {len(scored):,} "
        + (source(test) if test else f"held out from {data.name}")
        + "."
    )
    return Split(train, picking, scored, description)


def _hold_out(data: LabelledSet, task: Task, share: float) -> tuple[list[Record], list[Record]]:
    try:
        return hold_out(data, task, SEED, share)
    except BernieError:  # whose remedy, --dev, is not enough here
        raise BernieError(
            f"{data.name} has too few distinct examples to hold any out.\n"
            "Add more rows, or give both --dev and --test."
        ) from None


def split_warnings(task: Task, split: Split) -> list[str]:
    """What makes the scores less trustworthy. Rows are cited by place, never by their text."""
    warnings = []
    for records, role in [(split.train, "training data"), (split.dev, "dev set")]:
        seen = {(record.text, record.pair): record for record in reversed(records)}
        if shared := [record for record in split.test if (record.text, record.pair) in seen]:
            first = shared[0]
            warnings.append(
                f"{len(shared):,} of the {len(split.test):,} scored examples also occur in the "
                f"{role} (first: {first.where} = {seen[first.text, first.pair].where}), which "
                "flatters the scores."
            )
    if (count := len({task.split_key(record) for record in split.test})) < FEW_EXAMPLES:
        warnings.append(
            f"Only {count} independent examples are scored, so the intervals are rough. "
            "Give a larger --test."
        )
    return warnings
