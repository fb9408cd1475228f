"""MPNet (Song et al. 2020): RoBERTa without token types, and with T5's bias by distance."""

from typing import Any

from bernie.families.base import UnsupportedSetting
from bernie.families.roberta import Roberta


class MpNet(Roberta):
    model_type = tensor_prefix = "mpnet"
    class_prefix = "MPNet"

    keys = {
        **{field: keys for field, keys in Roberta.keys.items() if field != "types"},
        "distance_buckets": ("relative_attention_num_buckets",),
    }
    defaults = Roberta.defaults | {"vocab_size": 30527, "types": 0, "distance_buckets": 32}

    names = Roberta.names | {
        "distance_bias": "encoder.relative_attention_bias",
        "blocks.{n}.query": "encoder.layer.{n}.attention.attn.q",
        "blocks.{n}.key": "encoder.layer.{n}.attention.attn.k",
        "blocks.{n}.value": "encoder.layer.{n}.attention.attn.v",
        "blocks.{n}.attention_out": "encoder.layer.{n}.attention.attn.o",
        "blocks.{n}.attention_norm": "encoder.layer.{n}.attention.LayerNorm",
    }

    def read_config(self, config: dict[str, Any]) -> dict[str, Any]:
        # transformers uses 32 buckets, and counts positions from 2, whatever the config says.
        if config.get("relative_attention_num_buckets", 32) != 32:
            raise UnsupportedSetting("relative_attention_num_buckets")
        return super().read_config(config | {"pad_token_id": 1})
