"""What a model family declares."""

from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from bernie.checkpoint.config import EncoderConfig

# Module names: Bernie's, then transformers'. `{n}` is a layer's number. Several of Bernie's may
# share one of theirs, whose rows are then theirs end to end, in the order listed.
Names = dict[str, str]

# How most families spell their size.
SHAPE_KEYS: dict[str, tuple[str, ...]] = {
    "vocab_size": ("vocab_size",),
    "layers": ("num_hidden_layers",),
    "width": ("hidden_size",),
    "attention_heads": ("num_attention_heads",),
    "ffn_width": ("intermediate_size",),
    "positions": ("max_position_embeddings",),
}


class UnsupportedSetting(Exception):
    """A key of config.json whose value Bernie cannot follow."""


class Family:
    """How one of transformers' models is spelled. The encoder itself is the same for all."""

    model_type: ClassVar[str]  # in config.json
    class_prefix: ClassVar[str]  # as in RobertaForMaskedLM
    tensor_prefix: ClassVar[str]  # of the encoder's tensors, in a model that has a head

    # For each field of `EncoderConfig`, its keys in config.json. The first is the one written.
    keys: ClassVar[dict[str, tuple[str, ...]]]
    # Fields that differ from `EncoderConfig`'s defaults where config.json does not set them.
    defaults: ClassVar[dict[str, Any]] = {}

    names: ClassVar[Names]  # in the encoder
    heads: ClassVar[dict[str, Names]]  # by what follows "For" in transformers' class names
    unused: ClassVar[tuple[str, ...]] = ()  # prefixes of their tensors that no task reads

    # The fields of `EncoderConfig` that training may raise, and transformers would still follow.
    growing: ClassVar[tuple[str, ...]] = ()

    def read_config(self, config: dict[str, Any]) -> dict[str, Any]:
        """The fields of `EncoderConfig`, from a config.json without its null values."""
        return self.defaults | {
            field: config[key]
            for field, keys in self.keys.items()
            for key in reversed(keys)
            if key in config
        }

    def write_config(self, encoder: "EncoderConfig") -> dict[str, Any]:
        return {keys[0]: getattr(encoder, field) for field, keys in self.keys.items()}

    def pooler(self, encoder: "EncoderConfig") -> str:
        """The activation of the dense layer that comes before a sequence classifier."""
        return "tanh"
