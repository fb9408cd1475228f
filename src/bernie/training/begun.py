"""What a stopped pre-training run began with. It resumes with that, whatever the defaults are by
then, and however many steps its time budget would buy now."""

from dataclasses import replace

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt

from bernie.objectives.recipes import Recipe
from bernie.options import TrainOptions
from bernie.training.method import BERT, Method


class Begun(BaseModel):
    """The part of a run's saved settings that defaults may have decided."""

    steps: PositiveInt | None = None
    lr: PositiveFloat | None = None
    batch_size: PositiveInt | None = Field(None, alias="batch size")
    recipe: Recipe | None = None
    method: Method = BERT

    def fill(self, options: TrainOptions) -> TrainOptions:
        """Options that are given stay, so that the run refuses those that differ."""
        return replace(
            options,
            steps=options.steps or (None if options.epochs else self.steps),
            lr=options.lr or self.lr,
            batch_size=options.batch_size or self.batch_size,
        )

    @property
    def built_in_recipe(self) -> Recipe | None:
        """None if it names a class of the user's, which a saved file must never cause to run."""
        entries = self.recipe.objectives.values() if self.recipe else ()
        own = any(entry.source or "source" in (entry.model_extra or {}) for entry in entries)
        return None if own else self.recipe
