"""ModernBERT (Warner et al. 2024): rotary positions, local attention, gated units, no biases."""

from typing import TYPE_CHECKING, Any

from bernie.families.base import SHAPE_KEYS, Family, UnsupportedSetting

if TYPE_CHECKING:
    from bernie.checkpoint.config import EncoderConfig

_GLOBAL, _LOCAL = "full_attention", "sliding_attention"
# For each kind of layer: our field, the key that transformers 4 has for it, and its default.
_ROTARY = {
    _GLOBAL: ("rotary_base", "global_rope_theta", 160_000.0),
    _LOCAL: ("local_rotary_base", "local_rope_theta", 10_000.0),
}
_BIASES = {
    "attention": "attention_bias",
    "ffn": "mlp_bias",
    "norm": "norm_bias",
    "head": "classifier_bias",
    "vocabulary": "decoder_bias",
}
_TRANSFORM = {"pooler": "head.dense", "pooler_norm": "head.norm"}


class ModernBert(Family):
    model_type = "modernbert"
    class_prefix = "ModernBert"
    tensor_prefix = "model"

    keys = SHAPE_KEYS | {
        "activation": ("hidden_activation",),
        "norm_eps": ("norm_eps",),
        "dropout": ("mlp_dropout",),
        "attention_dropout": ("attention_dropout",),
        "embedding_dropout": ("embedding_dropout",),
        "classifier_dropout": ("classifier_dropout",),
        "mlm_activation": ("classifier_activation",),
        "pooler_input": ("classifier_pooling",),
    }
    defaults = {
        "vocab_size": 50368,
        "layers": 22,
        "ffn_width": 1152,
        "positions": 8192,
        "norm_eps": 1e-5,
        "mlm_activation": "gelu",
        "types": 0,
        "absolute": False,
        "pre_norm": True,
        "first_norm": False,
        "final_norm": True,
        "gated": True,
        "pooler_norm": True,
        "pooler_on_tokens": True,
    } | {f"{place}dropout": 0.0 for place in ("", "attention_", "embedding_", "classifier_")}

    names = {
        "embeddings.word": "embeddings.tok_embeddings",
        "embeddings.norm": "embeddings.norm",
        "blocks.{n}.query": "layers.{n}.attn.Wqkv",
        "blocks.{n}.key": "layers.{n}.attn.Wqkv",
        "blocks.{n}.value": "layers.{n}.attn.Wqkv",
        "blocks.{n}.attention_out": "layers.{n}.attn.Wo",
        "blocks.{n}.attention_norm": "layers.{n}.attn_norm",
        "blocks.{n}.up": "layers.{n}.mlp.Wi",
        "blocks.{n}.gate": "layers.{n}.mlp.Wi",
        "blocks.{n}.down": "layers.{n}.mlp.Wo",
        "blocks.{n}.ffn_norm": "layers.{n}.mlp_norm",
        "final_norm": "final_norm",
    }
    heads = {
        "MaskedLM": {
            "heads.mlm.dense": "head.dense",
            "heads.mlm.norm": "head.norm",
            "heads.mlm": "decoder",
        },
        "SequenceClassification": _TRANSFORM | {"heads.task": "classifier"},
        "TokenClassification": _TRANSFORM | {"heads.task": "classifier"},
        "QuestionAnswering": _TRANSFORM | {"heads.task": "classifier"},
    }

    def read_config(self, config: dict[str, Any]) -> dict[str, Any]:
        fields = super().read_config(config)
        every = config.get("global_attn_every_n_layers", 3)
        usual = [_LOCAL if n % every else _GLOBAL for n in range(fields["layers"])]
        kinds = config.get("layer_types", usual)
        fields["local_layers"] = [n for n, kind in enumerate(kinds) if kind == _LOCAL]
        fields["local_radius"] = config.get(
            "sliding_window", config.get("local_attention", 128) // 2
        )
        if config.get("rope_scaling"):
            raise UnsupportedSetting("rope_scaling")
        for kind, (field, key, default) in _ROTARY.items():
            rotary = config.get("rope_parameters", {}).get(kind) or {}
            if rotary.get("rope_type", "default") != "default":
                raise UnsupportedSetting("rope_parameters")
            fields[field] = rotary.get("rope_theta", config.get(key, default))
        fields["no_bias"] = [
            part for part, key in _BIASES.items() if not config.get(key, part == "vocabulary")
        ]
        return fields

    def write_config(self, encoder: "EncoderConfig") -> dict[str, Any]:
        local = [n in encoder.local_layers for n in range(encoder.layers)]
        return {
            **super().write_config(encoder),
            **{key: getattr(encoder, field) for field, key, _ in _ROTARY.values()},
            **{key: part not in encoder.no_bias for part, key in _BIASES.items()},
            "local_attention": 2 * encoder.local_radius,
            "layer_types": [_LOCAL if is_local else _GLOBAL for is_local in local],
            # transformers 4 reads this in place of `layer_types`.
            "global_attn_every_n_layers": [*local, False].index(False, 1),
        }

    def pooler(self, encoder: "EncoderConfig") -> str:
        return str(encoder.mlm_activation)
