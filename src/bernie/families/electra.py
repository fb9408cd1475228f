"""ELECTRA (Clark et al. 2020): BERT whose embeddings may be narrower than its layers."""

from typing import TYPE_CHECKING

from bernie.families.bert import Bert
from bernie.families.roberta import Roberta

if TYPE_CHECKING:
    from bernie.checkpoint.config import EncoderConfig


class Electra(Bert):
    model_type = tensor_prefix = "electra"
    class_prefix = "Electra"
    growing = ("types",)

    keys = Bert.keys | {"embedding_width": ("embedding_size",)}
    defaults = Bert.defaults | {
        "width": 256,
        "embedding_width": 128,
        "attention_heads": 4,
        "ffn_width": 1024,
        "mlm_activation": "gelu",
    }

    names = {
        **{ours: theirs for ours, theirs in Bert.names.items() if ours != "pooler"},
        "embeddings.project": "embeddings_project",
    }
    heads = Roberta.heads | {
        "MaskedLM": {
            "heads.mlm.dense": "generator_predictions.dense",
            "heads.mlm.norm": "generator_predictions.LayerNorm",
            "heads.mlm": "generator_lm_head",
        }
    }
    unused = ("discriminator_predictions.",)

    def pooler(self, encoder: "EncoderConfig") -> str:
        return "gelu"
