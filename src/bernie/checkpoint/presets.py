"""The published model shapes, and the short names of their weights on the Hub."""

from typing import Any

from bernie.checkpoint.config import EncoderConfig, TowersConfig
from bernie.errors import BernieError


def _shape(layers: int, width: int, heads: int, /, **fields: Any) -> dict[str, Any]:
    shape = {"layers": layers, "width": width, "attention_heads": heads, "ffn_width": 4 * width}
    return shape | fields


_BASE, _LARGE = (12, 768, 12), (24, 1024, 16)
_ERNIE_1 = {"activation": "relu", "norm_eps": 1e-5}
_ERNIE_2_EN = {"vocab_size": 30522, "types": 4, "norm_eps": 1e-5}
_ERNIE_3 = {"vocab_size": 40000, "positions": 2048, "types": 4, "tasks": 16, "norm_eps": 1e-5}

SIZES = {
    "tiny": _shape(2, 128, 2),
    "small": _shape(4, 256, 4),
    "base": _shape(*_BASE),
    "large": _shape(*_LARGE),
}
# The trunk and each tower of the ERNIE 3.0 paper's model.
TOWER_SIZES = {
    "tiny": (_shape(2, 128, 2), _shape(1, 128, 2)),
    "small": (_shape(4, 256, 4), _shape(2, 256, 4)),
    "base": (_shape(8, 768, 12), _shape(4, 768, 12)),
    "large": (_shape(24, 1024, 16), _shape(6, 768, 12)),
    "10b": (_shape(48, 4096, 64), _shape(*_BASE)),
}
PUBLISHED = {
    "bert-base-chinese": _shape(*_BASE, vocab_size=21128),
    "bert-base-uncased": _shape(*_BASE, vocab_size=30522),
    "bert-base-cased": _shape(*_BASE, vocab_size=28996),
    "bert-base-multilingual-cased": _shape(*_BASE, vocab_size=119547),
    "bert-large-uncased": _shape(*_LARGE, vocab_size=30522),
    "bert-large-cased": _shape(*_LARGE, vocab_size=28996),
    "ernie-1.0-base-zh": _shape(*_BASE, vocab_size=18000, positions=513, **_ERNIE_1),
    "ernie-2.0-base-zh": _shape(*_BASE, vocab_size=18000, positions=513, types=4, **_ERNIE_1),
    "ernie-2.0-large-zh": _shape(*_LARGE, vocab_size=12800, types=4, **_ERNIE_1),
    "ernie-2.0-base-en": _shape(*_BASE, **_ERNIE_2_EN),
    "ernie-2.0-large-en": _shape(*_LARGE, **_ERNIE_2_EN),
    "ernie-3.0-xbase-zh": _shape(20, 1024, 16, **_ERNIE_3),
    "ernie-3.0-base-zh": _shape(*_BASE, **_ERNIE_3 | {"tasks": 3}),
    "ernie-3.0-medium-zh": _shape(6, 768, 12, **_ERNIE_3),
    "ernie-3.0-mini-zh": _shape(6, 384, 12, **_ERNIE_3),
    "ernie-3.0-micro-zh": _shape(4, 384, 12, **_ERNIE_3),
    "ernie-3.0-nano-zh": _shape(4, 312, 12, **_ERNIE_3),
}
ALIASES = {
    name: f"{'google-bert' if name.startswith('bert') else 'nghuyong'}/{name}"
    for name in PUBLISHED
    # The Chinese ERNIE 2.0 weights have no transformers conversion; load their Paddle folder.
    if not (name.startswith("ernie-2.0") and name.endswith("zh"))
} | {
    "ernie-1.0": "nghuyong/ernie-1.0-base-zh",
    "distilbert-base-uncased": "distilbert/distilbert-base-uncased",
}


def preset(name: str, vocab_size: int | None = None) -> EncoderConfig:
    """A size or a published model's shape. `vocab_size` replaces its own."""
    presets = SIZES | PUBLISHED
    if name not in presets:
        raise BernieError(f"Unknown --size {name!r}. The choices are: {', '.join(presets)}.")
    return EncoderConfig.model_validate(
        presets[name] | ({"vocab_size": vocab_size} if vocab_size else {})
    )


def tower_preset(name: str, vocab_size: int) -> tuple[EncoderConfig, TowersConfig]:
    if name not in TOWER_SIZES:
        raise BernieError(f"With two towers, --size is one of: {', '.join(TOWER_SIZES)}.")
    trunk, tower = TOWER_SIZES[name]
    return (
        EncoderConfig(**trunk, vocab_size=vocab_size, pre_norm=True, absolute=False, relative=True),
        TowersConfig(**tower, bridge=trunk["width"] != tower["width"]),
    )
