"""Reads a training file, settles its task, and reads further files in the same way."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from bernie import parts
from bernie.checkpoint.describe import Model, trained_columns
from bernie.data.readers import read_labelled
from bernie.data.records import LabelledSet
from bernie.errors import BernieError
from bernie.options import ReadOptions, RunOptions, require_choice, with_saved_columns
from bernie.tasks import TASKS
from bernie.tasks.base import Task, TaskSpec
from bernie.tasks.whole_text import WholeText

Pooling = Literal["cls", "pair"]


@dataclass
class TaskData:
    train: LabelledSet
    spec: TaskSpec
    running: RunOptions  # as given, plus the user's own parts that the task needs
    reading: ReadOptions  # as given, plus the training file's columns
    supplied: list[str]  # the names of the user's own parts, among which may be layouts

    def read(self, data: Any) -> LabelledSet | None:
        """A dev or test set, if one was given."""
        if data is None:
            return None
        return read_labelled(data, self.reading, self.spec.fields(), parts=self.supplied)


def read_task_data(
    train: Any,
    task: str | type[Task] | None,
    pooling: Pooling,
    reading: ReadOptions,
    running: RunOptions,
    columns_of: Model | None = None,
) -> TaskData:
    """`columns_of` is a model whose remembered columns are used wherever the file has them."""
    if isinstance(task, str) and parts.is_own(task):  # choosing it is trusting its whole file
        running = replace(running, parts=(*running.parts, task.rpartition(":")[0]))
    supplied = parts.supply(running.parts)
    name = parts.chosen(task) if task else None
    fields = TASKS[name].fields(name) if name else None
    known = {} if columns_of is None else trained_columns(columns_of, name)
    data = read_labelled(train, with_saved_columns(reading, known), fields, parts=supplied)
    spec = _with_pooling(TASKS[data.task].describe(data), pooling)
    head = spec.kind.head(spec)  # its layer and loss may come from other files than the task
    own: list[Any] = parts.supplied([spec.name, head.kind, head.loss])
    running = replace(running, parts=(*running.parts, *own))
    return TaskData(data, spec, running, with_saved_columns(reading, data.columns), supplied)


def _with_pooling(spec: TaskSpec, pooling: Pooling) -> TaskSpec:
    require_choice("pooling", pooling, ("cls", "pair"))
    if pooling == "pair" and not (spec.pair and issubclass(spec.kind, WholeText)):
        raise BernieError("--pooling pair needs a task that gives one result for a pair of texts.")
    return spec.with_settings(pooling=pooling) if pooling == "pair" else spec
