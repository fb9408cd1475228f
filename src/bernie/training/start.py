"""The checkpoint that training starts from: a new one, or a loaded one fitted to the job."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from bernie.checkpoint.config import ModelSpec
from bernie.checkpoint.describe import Model
from bernie.checkpoint.files import ModelFiles
from bernie.checkpoint.load import Checkpoint, load_checkpoint
from bernie.checkpoint.names import SEQUENCE, family_of
from bernie.checkpoint.presets import preset
from bernie.checkpoint.vocab import read_tokenizer
from bernie.data.batch import Head
from bernie.data.tokenizer import Tokenizer
from bernie.errors import note
from bernie.families.base import Family

# All but the heads. Other libraries' names for layers are kept too, so that a stray one is refused.
_BODY = (
    *("embeddings.", "blocks.", "distance_bias.", "final_norm.", "towers.", "pooler"),
    *("encoder.", "transformer.", "layers."),
)


def from_scratch(size: str, tokenizer: Tokenizer) -> Checkpoint:
    spec = ModelSpec(encoder=preset(size, len(tokenizer)))
    return Checkpoint(spec, tokenizer, {}, size, fresh=("",))


def from_model(model: Model, first_format: bool = False) -> Checkpoint:
    """`first_format`: for resuming a run whose state has format version 1."""
    checkpoint = load_checkpoint(model)
    if first_format and checkpoint.spec.family == "distilbert":
        checkpoint = _as_bert(checkpoint)
    return replace(checkpoint, tokenizer=training_tokenizer(checkpoint.spec, checkpoint.tokenizer))


def _as_bert(checkpoint: Checkpoint) -> Checkpoint:
    """Such a run trained DistilBERT with two token types, and under a new classifier."""
    spec, fields = checkpoint.spec, {"types": 2, "pooler": None, "classifier_dropout": None}
    weights = {n: w for n, w in checkpoint.weights.items() if not n.startswith("pooler.")}
    weights["embeddings.segment.weight"] = torch.zeros(2, spec.encoder.width)
    update: dict[str, Any] = {"family": "bert", "encoder": spec.encoder.model_copy(update=fields)}
    if spec.encoder.pooler:
        update |= {"heads": {}, "task": None}
    tokenizer = read_tokenizer(ModelFiles(checkpoint.name))
    return Checkpoint(spec.model_copy(update=update), tokenizer, weights, checkpoint.name)


def training_tokenizer(spec: ModelSpec, tokenizer: Tokenizer) -> Tokenizer:
    """bert-base-chinese keeps case but has no capitals, so that CT and MRI are both `[UNK]`."""
    if tokenizer.lowercases or any(capital in tokenizer.ids for capital in "AEIOT"):
        return tokenizer
    note("This model's vocabulary has no capital letters, so text is lower-cased from now on.")
    return tokenizer.lowercased()


def adapt(
    checkpoint: Checkpoint,
    *,
    heads: dict[str, Head],
    types: int = 0,
    tasks: int = 0,
    roles: int = 0,
    **fields: Any,
) -> Checkpoint:
    """Give the model exactly these heads, at least these embedding rows, and other spec `fields`.

    A head that the model already has keeps its weights. No output changes: a new row of an
    embedding repeats an old one, or is zero.
    """
    spec, old = checkpoint.spec, checkpoint.weights
    encoder, family = spec.encoder, family_of(spec)
    kept = [name for name, head in heads.items() if spec.heads.get(name) == head]
    prefixes = (*_BODY, *(f"heads.{name}." for name in kept))
    fresh = [f"heads.{name}." for name in heads if name not in kept]
    weights = {name: tensor for name, tensor in old.items() if name.startswith(prefixes)}
    if not encoder.pooler:
        fresh.append("pooler")
    if not (encoder.pooler and kept):
        weights |= _pooler_from_masked_lm(family, old)

    # A row that transformers' model of this family lacks would change the saved model's outputs.
    wanted = {"types": types, "tasks": tasks}
    rows = {field: getattr(encoder, field) for field in wanted}
    growing = wanted if spec.towers else family.growing
    rows |= {field: max(rows[field], wanted[field]) for field in growing}
    if tasks > rows["tasks"]:
        note(f"A {spec.family} model has no task embedding, so it is trained without one.")
    rows["roles"] = max(roles, encoder.roles)  # only dialogues use them, and only in pre-training
    if (words := old.get("embeddings.word.weight")) is not None:
        zeros = torch.zeros(1, words.shape[1])
        segments = old.get("embeddings.segment.weight", zeros)
        for name, table, count, repeated in [
            ("segment", segments, rows["types"], -1),
            ("task", old.get("embeddings.task.weight", zeros), rows["tasks"], 0),
            ("role", old.get("embeddings.role.weight", segments[:roles]), rows["roles"], -1),
        ]:
            if count:
                extra = table[repeated].expand(max(0, count - len(table)), -1)
                weights[f"embeddings.{name}.weight"] = torch.cat([table, extra])

    update = {
        "encoder": encoder.model_copy(update=rows | {"pooler": family.pooler(encoder)}),
        "heads": heads,
        "task": None,
        "columns": {},
    }
    spec = spec.model_copy(update=update | fields)
    return replace(checkpoint, spec=spec, weights=weights, fresh=(*checkpoint.fresh, *fresh))


def _pooler_from_masked_lm(family: Family, weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Where both have one name in transformers, its classifier starts from the trained layer."""
    by_name = {theirs: ours for ours, theirs in family.heads.get(SEQUENCE, {}).items()}
    return {
        f"{by_name[theirs]}.{leaf}": weights[f"{ours}.{leaf}"].clone()
        for ours, theirs in family.heads.get("MaskedLM", {}).items()
        for leaf in ("weight", "bias")
        if theirs in by_name and f"{ours}.{leaf}" in weights
    }


def with_terms(
    checkpoint: Checkpoint, tokenizer: Tokenizer, pieces: dict[int, list[int]]
) -> Checkpoint:
    """Move to a longer vocabulary. Each new entry starts as the mean of its former pieces."""
    encoder = checkpoint.spec.encoder
    size = max(encoder.vocab_size, len(tokenizer))
    weights = dict(checkpoint.weights)
    for name in {"embeddings.word.weight", "heads.mlm.bias", "heads.lm.bias"} & weights.keys():
        old = weights[name]
        weights[name] = torch.cat([old, old.new_zeros(size - len(old), *old.shape[1:])])
        for entry, former in pieces.items():
            weights[name][entry] = old[former].mean(0)
    update = {"encoder": encoder.model_copy(update={"vocab_size": size})}
    spec = checkpoint.spec.model_copy(update=update)
    return replace(checkpoint, spec=spec, tokenizer=tokenizer, weights=weights)
