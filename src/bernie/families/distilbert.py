"""DistilBERT (Sanh et al. 2019): BERT without token types, whose pooler is in its classifier."""

from typing import TYPE_CHECKING

from bernie.families.base import Family
from bernie.families.bert import Bert

if TYPE_CHECKING:
    from bernie.checkpoint.config import EncoderConfig


class DistilBert(Family):
    model_type = tensor_prefix = "distilbert"
    class_prefix = "DistilBert"

    keys = {
        "vocab_size": ("vocab_size",),
        "layers": ("n_layers", "num_hidden_layers"),
        "width": ("dim", "hidden_size"),
        "attention_heads": ("n_heads", "num_attention_heads"),
        "ffn_width": ("hidden_dim",),
        "activation": ("activation",),
        "positions": ("max_position_embeddings",),
        "dropout": ("dropout",),
        "attention_dropout": ("attention_dropout",),
        "classifier_dropout": ("seq_classif_dropout",),
    }
    defaults = {"vocab_size": 30522, "layers": 6, "types": 0, "classifier_dropout": 0.2}

    names = {
        "embeddings.word": "embeddings.word_embeddings",
        "embeddings.position": "embeddings.position_embeddings",
        "embeddings.norm": "embeddings.LayerNorm",
        "blocks.{n}.query": "transformer.layer.{n}.attention.q_lin",
        "blocks.{n}.key": "transformer.layer.{n}.attention.k_lin",
        "blocks.{n}.value": "transformer.layer.{n}.attention.v_lin",
        "blocks.{n}.attention_out": "transformer.layer.{n}.attention.out_lin",
        "blocks.{n}.attention_norm": "transformer.layer.{n}.sa_layer_norm",
        "blocks.{n}.up": "transformer.layer.{n}.ffn.lin1",
        "blocks.{n}.down": "transformer.layer.{n}.ffn.lin2",
        "blocks.{n}.ffn_norm": "transformer.layer.{n}.output_layer_norm",
    }
    heads = {
        "MaskedLM": {
            "heads.mlm.dense": "vocab_transform",
            "heads.mlm.norm": "vocab_layer_norm",
            "heads.mlm": "vocab_projector",
        },
        "SequenceClassification": {"pooler": "pre_classifier", "heads.task": "classifier"},
        "TokenClassification": Bert.heads["TokenClassification"],
        "QuestionAnswering": Bert.heads["QuestionAnswering"],
    }

    def pooler(self, encoder: "EncoderConfig") -> str:
        return "relu"
