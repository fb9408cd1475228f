"""Tensor names in transformers and PaddleNLP, mapped both ways to Bernie's."""

import re
from typing import Literal

from bernie.checkpoint.config import ModelSpec
from bernie.data.batch import TASK

Format = Literal["bert", "distilbert", "paddle"]
_FORMATS = ("bert", "distilbert", "paddle")

# Bernie's name, then its name in each format.
_ENCODER = [
    ("embeddings.word", *["embeddings.word_embeddings"] * 3),
    ("embeddings.position", *["embeddings.position_embeddings"] * 3),
    ("embeddings.segment", *["embeddings.token_type_embeddings"] * 3),
    ("embeddings.task", *["embeddings.task_type_embeddings"] * 3),
    ("embeddings.norm", "embeddings.LayerNorm", "embeddings.LayerNorm", "embeddings.layer_norm"),
    ("pooler", "pooler.dense", "pre_classifier", "pooler.dense"),
]
_BLOCKS = ("blocks", "encoder.layer", "transformer.layer", "encoder.layers")
_BLOCK = [
    ("query", "attention.self.query", "attention.q_lin", "self_attn.q_proj"),
    ("key", "attention.self.key", "attention.k_lin", "self_attn.k_proj"),
    ("value", "attention.self.value", "attention.v_lin", "self_attn.v_proj"),
    ("attention_out", "attention.output.dense", "attention.out_lin", "self_attn.out_proj"),
    ("attention_norm", "attention.output.LayerNorm", "sa_layer_norm", "norm1"),
    ("up", "intermediate.dense", "ffn.lin1", "linear1"),
    ("down", "output.dense", "ffn.lin2", "linear2"),
    ("ffn_norm", "output.LayerNorm", "output_layer_norm", "norm2"),
]
_MLM = "cls.predictions"
_HEADS = [
    ("heads.mlm.dense", f"{_MLM}.transform.dense", "vocab_transform", f"{_MLM}.transform"),
    ("heads.mlm.norm", f"{_MLM}.transform.LayerNorm", "vocab_layer_norm", f"{_MLM}.layer_norm"),
    # Its weight is the word embedding, which some files repeat.
    ("heads.mlm", _MLM, "vocab_projector", _MLM),
    ("heads.next-sentence", *["cls.seq_relationship"] * 3),
]
_OWN = "bernie."  # before what transformers has no name for
_SPELLINGS = [
    (r"^(bert|ernie|distilbert)\.", ""),
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
    (r"^cls\.predictions\.decoder[._]", "cls.predictions."),
    (r"^qa_outputs\.", "classifier."),
]


def _modules(format: Format, layers: int) -> tuple[dict[str, str], dict[str, str]]:
    """Their module names by ours: in the encoder, and outside it."""
    column = 1 + _FORMATS.index(format)
    encoder = {row[0]: row[column] for row in _ENCODER} | {
        f"blocks.{n}.{row[0]}": f"{_BLOCKS[column]}.{n}.{row[column]}"
        for n in range(layers)
        for row in _BLOCK
    }
    return encoder, {row[0]: row[column] for row in _HEADS} | {f"heads.{TASK}": "classifier"}


def our_names(names: list[str], format: Format, layers: int) -> list[str]:
    """A name that is not in the map keeps its spelling, less the model's prefix."""
    encoder, heads = _modules(format, layers)
    ours = {theirs: name for name, theirs in (encoder | heads).items()}
    result = []
    for name in names:
        for pattern, replacement in _SPELLINGS:
            name = re.sub(pattern, replacement, name)
        module, dot, leaf = name.removeprefix(_OWN).rpartition(".")
        result.append(ours.get(module, module) + dot + leaf)
    return result


def family(spec: ModelSpec) -> str:
    """Which of transformers' models it is saved as."""
    return "ernie" if spec.encoder.tasks else "bert"


def transformers_names(names: list[str], spec: ModelSpec) -> list[str]:
    encoder, heads = _modules("bert", spec.encoder.layers)
    theirs = {name: f"{family(spec)}.{module}" for name, module in encoder.items()} | heads
    if head := spec.heads.get(TASK):
        if head.loss == "span":
            theirs[f"heads.{TASK}"] = "qa_outputs"
        elif head.kind == "mean":  # as `classifier`, transformers would apply it to [CLS]
            del theirs[f"heads.{TASK}"]
    split = (name.rpartition(".") for name in names)
    return [f"{theirs.get(module, _OWN + module)}.{leaf}" for module, _, leaf in split]
