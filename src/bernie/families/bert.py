"""BERT (Devlin et al. 2019)."""

from typing import Any, ClassVar

from bernie.families.base import SHAPE_KEYS, Family


class Bert(Family):
    model_type = tensor_prefix = "bert"
    class_prefix = "Bert"
    growing: ClassVar[tuple[str, ...]] = ("types", "tasks")  # with tasks, it is saved as ERNIE

    keys = SHAPE_KEYS | {
        "activation": ("hidden_act",),
        "types": ("type_vocab_size", "sent_type_vocab_size"),  # the second is Baidu's
        "norm_eps": ("layer_norm_eps",),
        "dropout": ("hidden_dropout_prob",),
        "attention_dropout": ("attention_probs_dropout_prob",),
        "classifier_dropout": ("classifier_dropout",),
    }
    defaults = {"vocab_size": 30522}

    names = {
        "embeddings.word": "embeddings.word_embeddings",
        "embeddings.position": "embeddings.position_embeddings",
        "embeddings.segment": "embeddings.token_type_embeddings",
        "embeddings.task": "embeddings.task_type_embeddings",
        "embeddings.norm": "embeddings.LayerNorm",
        "blocks.{n}.query": "encoder.layer.{n}.attention.self.query",
        "blocks.{n}.key": "encoder.layer.{n}.attention.self.key",
        "blocks.{n}.value": "encoder.layer.{n}.attention.self.value",
        "blocks.{n}.attention_out": "encoder.layer.{n}.attention.output.dense",
        "blocks.{n}.attention_norm": "encoder.layer.{n}.attention.output.LayerNorm",
        "blocks.{n}.up": "encoder.layer.{n}.intermediate.dense",
        "blocks.{n}.down": "encoder.layer.{n}.output.dense",
        "blocks.{n}.ffn_norm": "encoder.layer.{n}.output.LayerNorm",
        "pooler": "pooler.dense",
    }
    heads = {
        "MaskedLM": {
            "heads.mlm.dense": "cls.predictions.transform.dense",
            "heads.mlm.norm": "cls.predictions.transform.LayerNorm",
            "heads.mlm": "cls.predictions",
        },
        "PreTraining": {"heads.next-sentence": "cls.seq_relationship"},
        "SequenceClassification": {"heads.task": "classifier"},
        "TokenClassification": {"heads.task": "classifier"},
        "QuestionAnswering": {"heads.task": "qa_outputs"},
    }

    def read_config(self, config: dict[str, Any]) -> dict[str, Any]:
        # Baidu's own configs leave the feed-forward width out, and some name no family either.
        return {"ffn_width": 4 * config.get("hidden_size", 768)} | super().read_config(config)
