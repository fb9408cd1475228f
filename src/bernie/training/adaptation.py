"""`finetune --unlabelled`: pre-training on a task's own text, before its labels are learned."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from bernie.checkpoint.describe import Model
from bernie.data.readers.inputs import read_unlabelled
from bernie.data.records import Record
from bernie.errors import note
from bernie.options import TrainOptions
from bernie.training.dev_set import DevSet
from bernie.training.pretrain import pretrain
from bernie.training.task_data import TaskData

FOLDER, MINUTES = "adapted", 30


def adapt(
    model: Model, unlabelled: Any, data: TaskData, dev_set: DevSet, out: Path, options: TrainOptions
) -> Path:
    """Returns the adapted model's folder, inside `out`."""
    further = read_unlabelled(unlabelled, data.reading, data.spec.fields(), data.supplied)
    dev_set.task.require_readable("--unlabelled", further)
    judged, pool = set(_texts(dev_set.dev)), dict.fromkeys(_texts(dev_set.train + further))
    texts = [text for text in pool if text not in judged]
    if len(texts) < len(pool):
        note(f"{len(pool) - len(texts):,} texts are in the dev set too, and are left out.")
    note(f"Adapting to {len(texts):,} different texts, for at most {MINUTES} minutes.")
    # The length, rate and batch that were given are the fine-tuning's.
    own = replace(options, epochs=None, steps=None, lr=None, batch_size=None)
    rows, folder = [{"text": text} for text in texts], out / FOLDER
    pretrain(rows, model=model, out=folder, time_budget=MINUTES, **vars(own) | vars(data.running))
    return folder


def _texts(records: list[Record]) -> list[str]:
    return ["\n".join(filter(None, (record.text, record.pair))) for record in records]
