"""A tokenizer's files, read and written as transformers and PaddleNLP have them."""

import json
from pathlib import Path

import tokenizers

from bernie.checkpoint.files import ModelFiles
from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.errors import BernieError


def read_vocabulary(path: Path) -> list[str]:
    """Lines are `token` or `token<TAB>id`."""
    # Not splitlines(): Chinese BERT has U+2028 as a token.
    lines = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    rows = [line.rpartition("\t") for line in lines]
    if all(tab and number.isdecimal() for _, tab, number in rows):
        return _in_id_order({int(number): token for token, _, number in rows}, path)
    return lines


def _in_id_order(tokens: dict[int, str], source: object) -> list[str]:
    if gap := next((str(i) for i in range(len(tokens)) if i not in tokens), None):
        raise BernieError(f"{source}: the vocabulary has no token with id {gap}.")
    return [tokens[i] for i in range(len(tokens))]


def read_foreign_tokenizer(files: ModelFiles) -> Tokenizer:
    config, fast = files.json("tokenizer_config.json"), files.json("tokenizer.json")
    if fast.get("model", {}).get("type", "WordPiece") != "WordPiece":
        raise BernieError(f"{files.name} has a {fast['model']['type']} tokenizer, not WordPiece.")
    if "Japanese" in config.get("tokenizer_class", ""):
        raise BernieError(f"{files.name} needs {config['tokenizer_class']}, which Bernie lacks.")
    if fast and not files.find("vocab.txt"):
        tokens = {i: token for token, i in fast["model"]["vocab"].items()}
        # A repeated entry of the original list leaves a gap in this file.
        tokens = {i: f"[unused-{i}]" for i in range(max(tokens))} | tokens
    else:
        tokens = dict(enumerate(read_vocabulary(files.require("vocab.txt"))))
    added = {i: token for token, i in files.json("added_tokens.json").items()}
    added |= {
        int(i): token["content"] for i, token in config.get("added_tokens_decoder", {}).items()
    }
    added |= {token["id"]: token["content"] for token in fast.get("added_tokens", [])}
    normalizer = fast.get("normalizer") or {}
    settings = TokenizerSettings(
        lowercase=config.get("do_lower_case", normalizer.get("lowercase", True)),
        strip_accents=config.get("strip_accents", normalizer.get("strip_accents")),
        split_chinese=config.get("tokenize_chinese_chars", True),
        added=tuple(token for token in added.values() if token not in SPECIAL_TOKENS),
    )
    return Tokenizer(_in_id_order(tokens | added, files.name), settings)


def write_tokenizer(tokenizer: Tokenizer, positions: int, folder: Path) -> None:
    lines = "".join(f"{token}\n" for token in tokenizer.vocabulary)
    (folder / "vocab.txt").write_bytes(lines.encode())
    settings = tokenizer.settings
    config = {
        "tokenizer_class": "BertTokenizer",
        "do_lower_case": settings.lowercase,
        "strip_accents": settings.strip_accents,
        "tokenize_chinese_chars": settings.split_chinese,
        "model_max_length": positions,
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(config, indent=2))
    fast = tokenizer.build_wordpiece()
    fast.add_special_tokens(list(SPECIAL_TOKENS))
    fast.decoder = tokenizers.decoders.WordPiece()
    fast.post_processor = tokenizers.processors.BertProcessing(
        ("[SEP]", tokenizer.sep), ("[CLS]", tokenizer.cls)
    )
    (folder / "tokenizer.json").write_bytes(fast.to_str().encode())
