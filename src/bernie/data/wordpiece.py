"""BERT's tokenizer as a tokenizer.json, made from a list of entries and a few flags."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Definition = dict[str, Any]  # the contents of a tokenizer.json
PREFIX = "##"  # of a piece that continues a word
MAX_WORD_CHARS = 100  # a longer word is unknown


class SpecialTokens(NamedTuple):
    """How a vocabulary spells the tokens that have a role."""

    pad: str
    unk: str
    cls: str
    sep: str
    mask: str


SPECIAL_TOKENS = SpecialTokens("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")


@dataclass(frozen=True)
class TokenizerSettings:
    lowercase: bool = True
    strip_accents: bool | None = None  # None follows `lowercase`
    split_chinese: bool = True
    added: tuple[str, ...] = ()  # vocabulary entries that are matched whole, before WordPiece


def added_token(content: str, number: int, special: bool = False) -> dict[str, Any]:
    """An entry of `added_tokens`, with the library's defaults."""
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip"), False)
    return {
        "id": number,
        "content": content,
        **flags,
        "normalized": not special,
        "special": special,
    }


def wordpiece_definition(
    vocabulary: list[str], settings: TokenizerSettings, unk: str = SPECIAL_TOKENS.unk
) -> Definition:
    ids = {token: i for i, token in enumerate(vocabulary)}  # of a repeated entry, the last id wins
    return {
        "version": "1.0",
        "added_tokens": [added_token(token, ids[token]) for token in settings.added],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": settings.split_chinese,
            "strip_accents": settings.strip_accents,
            "lowercase": settings.lowercase,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece", "prefix": PREFIX, "cleanup": True},
        "model": {
            "type": "WordPiece",
            "unk_token": unk,
            "continuing_subword_prefix": PREFIX,
            "max_input_chars_per_word": MAX_WORD_CHARS,
            "vocab": ids,
        },
    }


def settings_of(definition: Definition) -> TokenizerSettings | None:
    """The flags that describe this tokenizer, or None if it does anything that BERT's does not."""
    normalizer, model = definition.get("normalizer") or {}, definition["model"]
    added = [token for token in definition["added_tokens"] if not token["special"]]
    if (
        (normalizer.get("type"), normalizer.get("clean_text")) != ("BertNormalizer", True)
        or definition.get("pre_tokenizer") != {"type": "BertPreTokenizer"}
        or model.get("continuing_subword_prefix") != PREFIX
        or model.get("max_input_chars_per_word") != MAX_WORD_CHARS
        or any(token != added_token(token["content"], token["id"]) for token in added)
    ):
        return None
    return TokenizerSettings(
        lowercase=normalizer["lowercase"],
        strip_accents=normalizer.get("strip_accents"),
        split_chinese=normalizer["handle_chinese_chars"],
        added=tuple(token["content"] for token in added),
    )
