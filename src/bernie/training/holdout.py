"""Sets a dev set aside when the user gave none."""

from collections import Counter, defaultdict

import numpy as np

from bernie.checkpoint.describe import Model
from bernie.checkpoint.files import RUN_FILE, ModelFiles
from bernie.data.records import LabelledSet, Record
from bernie.errors import BernieError, note
from bernie.tasks.base import Task
from bernie.training.fingerprints import records_fingerprint

SHARE, MOST = 0.1, 2000


def held_out_from(model: Model, data: LabelledSet, task: Task) -> list[Record]:
    """The dev set that fine-tuning took out of this data when it made the model."""
    files = ModelFiles(model)
    if "dev data" in (run := files.json(RUN_FILE)):
        if not (isinstance(run.get("seed"), int) and run["seed"] >= 0):
            raise BernieError(
                f"{files.find(RUN_FILE)} is damaged: it has no seed.\nCopy it again, or give --dev."
            )
        _, held = hold_out(data, task, run["seed"])
        if records_fingerprint(held) == run["dev data"]:
            note(f"The dev set is the {len(held):,} examples that fine-tuning held out.")
            return held
    raise BernieError(
        f"{files.name} was not fine-tuned with a part of {data.name} held out.\n"
        "Give --dev, a labelled file that the model was not trained on."
    )


def hold_out(
    data: LabelledSet, task: Task, seed: int, share: float = SHARE
) -> tuple[list[Record], list[Record]]:
    """Train and dev records, in the file's order.

    Duplicates, and rows that share a question or a context, stay on one side. Labels keep their
    shares, and none loses its last training example.
    """
    records = data.records
    by_key = defaultdict(list)
    for i, record in enumerate(records):
        by_key[task.split_key(record)].append(i)
    groups = list(by_key.values())
    labels = [Counter(label for i in g for label in task.gold_labels(records[i])) for g in groups]
    left: Counter[str] = Counter()
    for counts in labels:
        left.update(counts)

    # Spread each stratum evenly along a random order, so that any start of it is stratified.
    generator = np.random.default_rng(seed)
    strata = defaultdict(list)
    for g in generator.permutation(len(groups)).tolist():
        strata[min(labels[g], key=left.__getitem__, default=None)].append(g)
    places = {
        g: (rank + generator.random()) / len(members)
        for members in strata.values()
        for rank, g in enumerate(members)
    }
    wanted = max(1, min(MOST, round(share * len(records))))
    held: set[int] = set()
    for g in sorted(places, key=places.__getitem__):
        if len(held) >= wanted:
            break
        spare = all(left[label] > count for label, count in labels[g].items())
        if spare and len(held) + len(groups[g]) <= len(records) // 2:
            held.update(groups[g])
            left.subtract(labels[g])
    if not held:
        raise BernieError(
            f"{data.name} has too few distinct examples ({len(groups)}) to hold any out.\n"
            "Add more rows, or give --dev."
        )
    return [r for i, r in enumerate(records) if i not in held], [records[i] for i in sorted(held)]
