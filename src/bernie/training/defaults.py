"""Fine-tuning settings that suit the size of the data and of the model."""

import math

from bernie.checkpoint.config import ModelSpec


def batch_size(examples: int) -> int:
    return 8 if examples < 500 else 16 if examples < 20_000 else 32


def epochs(examples: int, batch: int, model: ModelSpec, least_steps: int) -> int:
    # Narrow models learn more slowly per step, and their steps are cheap.
    patience = 1 if model.encoder.width >= 768 else 2
    usual = 3 if examples < 50_000 else 2
    return patience * min(20, max(usual, math.ceil(least_steps * batch / examples)))


def learning_rate(base_lr: float, model: ModelSpec) -> float:
    """`base_lr` for BERT-base, about half that for large, and up to 1e-3 for the smallest."""
    lr = base_lr * (768 / model.encoder.width) * math.sqrt(12 / model.depth)
    return float(f"{min(lr, 1e-3):.1e}")
