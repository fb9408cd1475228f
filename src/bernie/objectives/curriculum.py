"""A recipe applied to data: the objectives that it serves, and the examples of every step."""

import math
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import ValidationError

from bernie.data.batch import LM, MLM, Sequence
from bernie.errors import BernieError, note
from bernie.objectives.base import Objective, TokenObjective, Unserved
from bernie.objectives.examples import Examples
from bernie.objectives.recipes import Recipe, describe, objective_class
from bernie.objectives.schedule import Schedule
from bernie.objectives.sources import DataOptions, Side, Sources
from bernie.objectives.text import TextSample

Classes = dict[str, type[Objective]]


def classes_of(recipe: Recipe, options: DataOptions, *, lenient: bool) -> Classes:
    """The recipe's objectives whose files were given. This needs no data, so it comes first."""
    classes = {}
    for name in recipe.names:
        kind = objective_class(name, recipe.entry(name))
        if kind.needs and not getattr(options, kind.needs):
            _refuse(name, _flag(kind.needs), lenient)
        else:
            classes[name] = kind
    for option, version in (("dialogues", 1), ("search_log", 2), ("triples", 3)):
        if getattr(options, option) and all(kind.needs != option for kind in classes.values()):
            note(
                f"No objective here reads --{option.replace('_', '-')}, so it is not used. "
                f"--recipe ernie-{version}.0 has one that does."
            )
    return classes


def _flag(option: str | None) -> str:
    return f"--{str(option).replace('_', '-')} FILE"


def _refuse(name: str, need: str, lenient: bool) -> None:
    if not lenient:
        raise BernieError(f"The objective {name} cannot be used: it needs {need}.")
    note(f"Leaving out {name}: it needs {need}.")


class Curriculum:
    """`lenient` leaves out an objective that the data cannot serve, in place of refusing."""

    def __init__(self, recipe: Recipe, classes: Classes, sources: Sources, *, lenient: bool):
        self.recipe, self.sources = recipe, sources
        self.objectives: dict[str, Objective] = {}
        self.unserved = {  # what each objective that is left out would need
            name: _flag(objective_class(name, recipe.entry(name)).needs)
            for name in recipe.names
            if name not in classes
        }
        side = Side(sources, held_out=False)
        for name, kind in classes.items():
            try:
                self.objectives[name] = self._build(name, kind, side)
            except Unserved as need:
                _refuse(name, str(need), lenient)
                self.unserved[name] = str(need)

    def _build(self, name: str, kind: type[Objective], side: Side) -> Objective:
        if not kind.needs and not len(side.text.documents):
            raise Unserved("more documents")
        try:
            objective = kind(name, side, **self.recipe.entry(name).model_extra or {})
        except ValidationError as error:
            raise BernieError(f"The recipe's options for {name}: {describe(error)}.") from None
        if not len(objective):
            raise Unserved("more text: it found nothing to make an example of")
        return objective

    def shortened(self, window: int) -> "Curriculum":
        """The same with a shorter window, for each objective that can still be served."""
        short, side = copy(self), Side(self.sources, held_out=False, shorter=window)
        short.objectives = dict(self.objectives)
        for name, objective in self.objectives.items():
            with suppress(Unserved):
                short.objectives[name] = self._build(name, type(objective), side)
        return short

    @cached_property
    def text_sample(self) -> TextSample | None:
        """Of the corpus's training text, if any objective reads that."""
        readers = (o for o in self.objectives.values() if not o.needs)
        return next((objective.side.text.for_counting() for objective in readers), None)

    def task_ids(self, earlier: Mapping[str, int]) -> dict[str, int]:
        """Earlier ids stay. Language modelling is task 0, as is fine-tuning; others count on."""
        ids = dict(earlier)
        embedded = self.recipe.task_embedding or any(ids.values())
        for name, objective in self.objectives.items():
            own = embedded and objective.head not in (MLM, LM)
            ids.setdefault(name, max(ids.values(), default=0) + 1 if own else 0)
        return ids

    def steps_per_epoch(self, batch_size: int, known: Mapping[str, int]) -> float:
        """An epoch is one pass over the corpus's windows, or else over the first objective."""
        stages = self.recipe.stages_of(self.objectives, known)
        readers = [n for n, o in self.objectives.items() if isinstance(o, TokenObjective)]
        readers = readers or list(self.objectives)[:1]
        reading = sum(stage.get(name, 0) for stage in stages for name in readers)
        every = sum(sum(stage.values()) for stage in stages)
        # Whole steps, and one to spare for each objective whose share may be rounded down.
        spare = len(readers) - 1 if len(readers) < len(self.objectives) else 0
        first = self.objectives[readers[0]]
        return (math.ceil(len(first) * first.windows_each / batch_size) + spare) * every / reading

    def held_out(self, count: int) -> dict[str, tuple[Objective, Examples]]:
        """Up to `count` examples of each objective alone, the same for every seed and run."""
        side, found = Side(self.sources, held_out=True), {}
        for name, trained in self.objectives.items():
            try:
                objective = self._build(name, type(trained), side)
            except Unserved:
                note(f"{name} has no held-out score: the data is too small to spare examples.")
                continue
            rng = np.random.default_rng(0)
            wanted = min(math.ceil(count / objective.windows_each), len(objective))
            found[name] = objective, objective.draw(0, wanted, 0, rng)
        return found


@dataclass
class Feed:
    """A step's examples depend on nothing but these fields and the step's number."""

    curriculum: Curriculum
    schedule: Schedule
    task_ids: dict[str, int]
    batch_size: int
    seed: int
    share: float = 1.0  # of the batch

    def examples(self, step: int) -> tuple[str, Examples]:
        objectives = self.curriculum.objectives
        stage, name, earlier = self.schedule.turn(step)
        leader = objectives[name]
        token_level = {n: o for n, o in objectives.items() if isinstance(o, TokenObjective)}
        # Token-level objectives read on through one stream of windows, so that together they
        # cover the corpus once an epoch.
        taken = sum(earlier[n] for n in (token_level if name in token_level else [name]))
        rng = np.random.default_rng([self.seed, step])
        count = math.ceil(self.batch_size / leader.windows_each)
        examples = leader.draw(taken * count, math.ceil(self.share * count), self.seed, rng)
        if self.curriculum.recipe.join and leader.takes_token_losses:
            # Of several ways to mask, the leader's is used, or else the last that the stage lists.
            for other in reversed(self.schedule.stages[stage]):
                if other in token_level and not token_level[other].has_labelled(examples):
                    token_level[other].annotate(examples, rng)
        return name, examples

    def __call__(self, step: int) -> list[Sequence]:
        name, examples = self.examples(step)
        return examples.sequences(self.task_ids[name])
