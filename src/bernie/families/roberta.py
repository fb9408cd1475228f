"""RoBERTa (Liu et al. 2019): BERT whose positions are counted from after the padding token's id."""

from typing import TYPE_CHECKING, Any

from bernie.families.bert import Bert

if TYPE_CHECKING:
    from bernie.checkpoint.config import EncoderConfig


class Roberta(Bert):
    model_type = tensor_prefix = "roberta"
    class_prefix = "Roberta"
    growing = ()
    defaults = {"vocab_size": 50265, "positions": 512, "mlm_activation": "gelu"}

    heads = {
        "MaskedLM": {
            "heads.mlm.dense": "lm_head.dense",
            "heads.mlm.norm": "lm_head.layer_norm",
            "heads.mlm": "lm_head",
        },
        "SequenceClassification": {
            "pooler": "classifier.dense",
            "heads.task": "classifier.out_proj",
        },
        "TokenClassification": Bert.heads["TokenClassification"],
        "QuestionAnswering": Bert.heads["QuestionAnswering"],
    }

    def read_config(self, config: dict[str, Any]) -> dict[str, Any]:
        fields, offset = super().read_config(config), config.get("pad_token_id", 1) + 1
        return fields | {"position_offset": offset, "positions": fields["positions"] - offset}

    def write_config(self, encoder: "EncoderConfig") -> dict[str, Any]:
        return super().write_config(encoder) | {
            "max_position_embeddings": encoder.position_offset + encoder.positions,
            "pad_token_id": encoder.position_offset - 1,
        }
