"""Pre-training settings that suit the corpus, the model, and whether that model is new."""

import math

from bernie.checkpoint.config import ModelSpec
from bernie.objectives.recipes import Recipe
from bernie.objectives.sources import DataOptions
from bernie.training.method import Method

WINDOW = 128
# The steps to aim for, and the most epochs to take in reaching them.
_FROM_SCRATCH, _FROM_CHECKPOINT = (10_000, 40), (1_000, 3)
# Up to so many examples in the first objective's epoch, this batch size.
_BATCH_SIZES = ((2_000, 16), (500_000, 32), (5_000_000, 128), (math.inf, 256))
ADAPTING = Method(dropout=0.0, sampled_entries=512)
SCRATCH = ADAPTING.model_copy(update={"local_start": True, "muon": True})


def window(spec: ModelSpec, max_length: int | None) -> int:
    usual = spec.towers.chunk if spec.towers else WINDOW
    return spec.window(max_length or min(usual, spec.encoder.positions))


def recipe(data: DataOptions, fresh: bool) -> Recipe:
    masking = "knowledge-mask" if data.lexicon or data.phrases else "token-mask"
    objectives: dict[str, dict[str, float]]
    if fresh:
        objectives = {masking: {"rate": 0.4, "share": 3}, "bag-of-words": {"rate": 0.15}}
    else:
        objectives = {masking: {"rate": 0.3, "share": 2}, "bag-of-words": {}}
    if data.dialogues:
        objectives["dialogue"] = {}
    settings = {"schedule": "joint", "task_embedding": False}
    return Recipe.model_validate(settings | {"objectives": objectives})


def method(fresh: bool) -> Method:
    return SCRATCH if fresh else ADAPTING


def batch_size(examples: int) -> int:
    return next(size for most, size in _BATCH_SIZES if examples <= most)


def epochs(steps_per_epoch: float, fresh: bool) -> int:
    aim, most = _FROM_SCRATCH if fresh else _FROM_CHECKPOINT
    return min(max(round(aim / steps_per_epoch), 1), most)


def most_epochs(fresh: bool) -> int:
    """That a time budget may buy. More would only learn the corpus by heart."""
    return (_FROM_SCRATCH if fresh else _FROM_CHECKPOINT)[1]


def learning_rate(spec: ModelSpec, fresh: bool) -> float:
    width = spec.encoder.width
    lr = 6e-3 * 128 / width if fresh else min(2e-4, 1e-4 * 768 / width)
    return float(f"{lr:.1e}")
