"""Recipes: which objectives to train, with what options, on which schedule."""

import os
import tomllib
from collections.abc import Collection
from inspect import isabstract
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)

from bernie import parts
from bernie.data.batch import LM, MLM, RELATION, TASK
from bernie.data.text import StrPath, open_text
from bernie.errors import BernieError
from bernie.objectives.base import Objective
from bernie.objectives.schedule import Kind, Stages, lay_out
from bernie.options import Recurrence

OBJECTIVES: parts.Kind[Objective] = parts.Kind("objective", "bernie.objectives", Objective)

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]
Share = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Entry(BaseModel):
    """One objective of a recipe. Keys other than these are its options."""

    model_config = ConfigDict(extra="allow", frozen=True)

    share: Share = 1
    source: str | None = Field(None, alias="class")  # "file.py:Class" or "package.module:Class"


class Towers(BaseModel):
    """Asks for ERNIE 3.0's two towers. What is not given stays as the model has it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    trunk_layers: PositiveInt | None = None  # of the encoder that a warm start begins from
    memory: NonNegativeInt | None = None
    recurrence: Recurrence | None = None


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    objectives: dict[Name, Entry] = {}
    schedule: Kind = "continual"
    stages: list[dict[Name, Share]] = []  # in place of `schedule` and the shares
    join: bool = True  # a stage's token-level objectives also label the others' examples
    task_embedding: bool = True
    towers: Towers | None = None
    progressive: bool = False

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        staged = {name for stage in self.stages for name in stage}
        if not self.names:
            raise ValueError("it names no objective; add one, such as [objectives.token-mask]")
        if reserved := {LM, MLM, RELATION, TASK} & set(self.names):
            raise ValueError(f"the name {min(reserved)!r} is taken; choose another")
        if self.stages and (idle := self.objectives.keys() - staged):
            raise ValueError(f"{min(idle)} is in none of the stages")
        shares = any("share" in entry.model_fields_set for entry in self.objectives.values())
        if self.stages and (shares or "schedule" in self.model_fields_set):
            raise ValueError("give `stages`, or `schedule` and `share`, not both")
        return self

    @property
    def names(self) -> list[str]:
        staged = dict.fromkeys(name for stage in self.stages for name in stage)
        return list(staged or self.objectives)

    def as_saved(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def entry(self, name: str) -> Entry:
        return self.objectives.get(name) or Entry.model_validate({})

    def stages_of(self, served: Collection[str], known: Collection[str]) -> Stages:
        if self.stages:
            return [{n: s for n, s in stage.items() if n in served} for stage in self.stages]
        return lay_out(self.schedule, {name: self.entry(name).share for name in served}, known)


_ERNIE_2 = "knowledge-mask capitalization token-document reorder distance discourse relevance"
_ERNIE_3 = "knowledge-mask reorder distance knowledge-text"
RECIPES: dict[str, dict[str, Any]] = {
    # Pairs leave text out, so half of the steps mask plain windows, which hold all of it.
    "bert": {"stages": [{"token-mask": 1, "next-sentence": 1}], "task_embedding": False},
    "ernie-1.0": {
        "stages": [{f"{level}-mask": 3, "dialogue": 1} for level in ("token", "phrase", "entity")],
        "task_embedding": False,
    },
    "ernie-2.0": {"objectives": {name: {} for name in _ERNIE_2.split()}},
    "ernie-3.0": {
        # The generation tower learns from one objective, so that one gets a larger share.
        "objectives": {name: {} for name in _ERNIE_3.split()} | {"document-lm": {"share": 3}},
        "schedule": "joint",
        "towers": {},
        "progressive": True,
    },
}


def load_recipe(name: StrPath) -> Recipe:
    if name in RECIPES:
        return Recipe.model_validate(RECIPES[str(name)])
    path = Path(name)
    if path.suffix != ".toml":
        raise BernieError(
            f"Unknown --recipe {os.fspath(name)!r}. Give {', '.join(RECIPES)} or a .toml file."
        )
    try:
        with open_text(path) as stream:
            recipe = Recipe.model_validate(tomllib.loads(stream.read()))
    except tomllib.TOMLDecodeError as error:
        raise BernieError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise BernieError(f"{path}: {describe(error)}.") from None
    # A class's file is found from the recipe's folder, wherever the command is run.
    entries = {
        name: entry.model_copy(update={"source": str(path.resolve().parent / entry.source)})
        for name, entry in recipe.objectives.items()
        if entry.source and ".py:" in entry.source
    }
    return recipe.model_copy(update={"objectives": recipe.objectives | entries})


def describe(error: ValidationError) -> str:
    first = error.errors()[0]
    place, cause = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause


def objective_class(name: str, entry: Entry) -> type[Objective]:
    source = entry.source or name
    found = OBJECTIVES.find(parts.chosen(source))
    if isabstract(found):
        raise BernieError(
            f"{source} is unfinished: a TokenObjective needs `label`, and a SentenceObjective "
            "needs `build`."
        )
    return found
