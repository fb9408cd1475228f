"""How a run learns, apart from what it learns and for how long."""

from pydantic import BaseModel, ConfigDict


class Method(BaseModel):
    """The defaults are BERT's. A run saves the fields that differ from them and resumes with
    those, so a default here must never change."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    local_start: bool = False  # a new model begins by attending to each token's neighbours
    muon: bool = False  # trains the blocks' matrices, and leaves the other weights to AdamW
    dropout: float = 1.0  # share of the model's own rates
    sampled_entries: int = 0  # of the vocabulary, that compete with a step's targets; 0 for all


BERT = Method()
