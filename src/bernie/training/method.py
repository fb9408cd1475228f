"""How a run learns, apart from what it learns and for how long."""

import math

from pydantic import BaseModel, ConfigDict

MAX_WARMUP_STEPS = 10_000


class Method(BaseModel):
    """The defaults are BERT's. A run saves the fields that differ from them and resumes with
    those, so a default here must never change."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    local_start: bool = False  # a new model begins by attending to each token's neighbours
    muon: bool = False  # trains the blocks' matrices, and leaves the other weights to AdamW
    adam_rate: float = 1.0  # as a multiple of the run's rate
    weight_decay: float = 0.01
    warmup: float = 0.1  # share of the steps in which the rate rises
    hold: float = 0.0  # share of the steps that pass before it falls
    dropout: float = 1.0  # share of the model's own rates
    sampled_entries: int = 0  # of the vocabulary, that compete with a step's targets; 0 for all

    def warmup_steps(self, steps: int) -> int:
        return min(MAX_WARMUP_STEPS, math.ceil(self.warmup * steps))

    def rate_share(self, step: int, steps: int) -> float:
        """Of the peak rate: a linear rise, a plateau, and a linear fall. No step gets zero."""
        warmup = self.warmup_steps(steps)
        held = max(warmup, int(self.hold * steps))
        return min((step + 1) / warmup, 1.0, (steps - step) / (steps - held + 1))


BERT = Method()
