"""BERT (Devlin et al. 2019)."""
# ruff: noqa: RUF012

from typing import ClassVar

from bernie.families.base import Family


class Bert(Family):
    model_type = tensor_prefix = "bert"
    class_prefix = "Bert"
    growing: ClassVar[tuple[str, ...]] = ("types", "tasks")  # with tasks, it is saved as ERNIE

    keys = {
        "vocab_size": ("vocab_size",),
        "layers": ("num_hidden_layers",),
        "width": ("hidden_size",),
        "attention_heads": ("num_attention_heads",),
        "ffn_width": ("intermediate_size",),
        "activation": ("hidden_act",),
        "positions": ("max_position_embeddings",),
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
