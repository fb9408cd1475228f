"""Tensor names in transformers and PaddleNLP, mapped both ways to Bernie's by a family's tables."""

import re
from collections import defaultdict
from collections.abc import Iterable

from bernie.checkpoint.config import ModelSpec
from bernie.data.batch import MLM, NEXT_SENTENCE, TASK
from bernie.families import FAMILIES
from bernie.families.base import Family, Names

SEQUENCE, TOKEN, ANSWER = "SequenceClassification", "TokenClassification", "QuestionAnswering"
OWN = "bernie."  # before what transformers has no name for

# Where PaddleNLP's BERT and ERNIE differ from transformers'.
_PADDLE = {
    "embeddings.norm": "embeddings.layer_norm",
    "blocks.{n}.query": "encoder.layers.{n}.self_attn.q_proj",
    "blocks.{n}.key": "encoder.layers.{n}.self_attn.k_proj",
    "blocks.{n}.value": "encoder.layers.{n}.self_attn.v_proj",
    "blocks.{n}.attention_out": "encoder.layers.{n}.self_attn.out_proj",
    "blocks.{n}.attention_norm": "encoder.layers.{n}.norm1",
    "blocks.{n}.up": "encoder.layers.{n}.linear1",
    "blocks.{n}.down": "encoder.layers.{n}.linear2",
    "blocks.{n}.ffn_norm": "encoder.layers.{n}.norm2",
    "heads.mlm.dense": "cls.predictions.transform",
    "heads.mlm.norm": "cls.predictions.layer_norm",
    f"heads.{TASK}": "classifier",
}
_RESPELLINGS = [
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
    (r"\.decoder[._](weight|bias)$", r".\1"),  # a masked-LM head's last layer has two names
]
_BUFFERS = ("embeddings.position_ids", "embeddings.token_type_ids")


def family_of(spec: ModelSpec) -> Family:
    """BERT that training has given a task embedding is ERNIE."""
    return FAMILIES.find("ernie" if spec.family == "bert" and spec.encoder.tasks else spec.family)()


def architecture(spec: ModelSpec) -> str | None:
    """Which of transformers' model classes has this model's heads, as in BertFor..."""
    head, known = spec.heads.get(TASK), family_of(spec).heads
    if head and head.kind == "pooled":
        found = SEQUENCE
    elif head and head.kind == "token":
        found = ANSWER if head.loss == "span" else TOKEN
    elif MLM in spec.heads:
        both = NEXT_SENTENCE in spec.heads and "PreTraining" in known
        found = "PreTraining" if both else "MaskedLM"
    else:
        return None
    return found if found in known else None


def our_names(
    names: Iterable[str], family: Family, architecture: str | None, layers: int, paddle: bool
) -> list[list[str]]:
    """For each of their tensors, ours that it holds: one, several end to end, or none."""
    modules = family.names | _heads(family, architecture)
    theirs = _by_layer(modules | _PADDLE if paddle else modules, layers)
    # The encoder's own pooler is dead weight where the classifier brings another.
    ours: dict[str, list[str]] = defaultdict(list, {name: [] for name in family.names.values()})
    for module, their_module in theirs.items():
        ours[their_module].append(module)
    result = []
    for name in names:
        name = re.sub(rf"^({re.escape(family.tensor_prefix)}|bert|ernie)\.", "", name)
        for pattern, replacement in _RESPELLINGS:
            name = re.sub(pattern, replacement, name)
        module, dot, leaf = name.rpartition(".")
        found = ours.get(module, [module.removeprefix(OWN)])
        unused = name.startswith((*_BUFFERS, *family.unused))
        result.append([] if unused else [own + dot + leaf for own in found])
    return result


def their_names(names: Iterable[str], spec: ModelSpec) -> dict[str, list[str]]:
    """The tensors of a file that transformers opens, each with those of ours that it holds."""
    family = family_of(spec)
    encoder = {ours: f"{family.tensor_prefix}.{theirs}" for ours, theirs in family.names.items()}
    theirs = _by_layer(encoder | _heads(family, architecture(spec)), spec.encoder.layers)
    order = {module: number for number, module in enumerate(theirs)}
    result = defaultdict(list)
    for name in sorted(names, key=lambda name: order.get(name.rpartition(".")[0], -1)):
        module, _, leaf = name.rpartition(".")
        result[f"{theirs.get(module, OWN + module)}.{leaf}"].append(name)
    return result


def _heads(family: Family, architecture: str | None) -> Names:
    """The architecture's own, and the pre-training heads unless it uses their names itself."""
    own = family.heads.get(architecture or "", {})
    pretraining = family.heads.get("MaskedLM", {}) | family.heads.get("PreTraining", {})
    return {ours: name for ours, name in pretraining.items() if name not in own.values()} | own


def _by_layer(names: Names, layers: int) -> Names:
    return {
        ours.format(n=n): theirs.format(n=n)
        for ours, theirs in names.items()
        for n in range(layers if "{n}" in ours else 1)
    }
