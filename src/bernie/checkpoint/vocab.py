"""A tokenizer's files, read and written as transformers and PaddleNLP have them."""

import json
from pathlib import Path
from typing import Any

import tokenizers

from bernie.checkpoint import checksums
from bernie.checkpoint.files import SPEC_FILE, ModelFiles, as_damage, damaged
from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.errors import BernieError


def read_vocabulary(path: Path) -> list[str]:
    """Lines are `token` or `token<TAB>id`."""
    # Not splitlines(): Chinese BERT has U+2028 as a token.
    with as_damage(path):
        lines = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    rows = [line.rpartition("\t") for line in lines]
    if all(tab and number.isdecimal() for _, tab, number in rows):
        return _in_id_order({int(number): token for token, _, number in rows}, path)
    return lines


def _in_id_order(tokens: dict[int, str], source: object) -> list[str]:
    if gap := next((str(i) for i in range(len(tokens)) if i not in tokens), None):
        raise BernieError(f"{source}: the vocabulary has no token with id {gap}.")
    return [tokens[i] for i in range(len(tokens))]


def read_own_tokenizer(files: ModelFiles, settings: TokenizerSettings) -> Tokenizer:
    vocabulary = read_vocabulary(path := files.require("vocab.txt"))
    if expected := checksums.recorded(files, path.name):
        checksums.verify(path, checksums.of_values(vocabulary), expected)
    else:  # tokenizer.json has a second copy. People do put their own words in unused entries.
        for i, token in sorted(_fast_tokens(files.json("tokenizer.json")).items()):
            if vocabulary[i : i + 1] != [token] and not token.startswith("[unused"):
                raise damaged(path, f"line {i + 1} is not {token!r}, as tokenizer.json has it")
    return Tokenizer(vocabulary, settings)


def _fast_tokens(fast: dict[str, Any]) -> dict[int, str]:
    return {i: token for token, i in fast.get("model", {}).get("vocab", {}).items()}


def _foreign_tokens(files: ModelFiles, fast: dict[int, str]) -> dict[int, str]:
    """From vocab.txt, unless tokenizer.json, which transformers reads, knows better."""
    # Saving over Bernie's folder, transformers leaves the old vocab.txt there.
    if not fast or (files.find("vocab.txt") and not files.find(SPEC_FILE)):
        listed = read_vocabulary(files.require("vocab.txt"))
        if len(listed) > max(fast, default=-1):  # or it has lost a line
            return dict(enumerate(listed))
    # A repeated entry of the original list leaves a gap in tokenizer.json.
    return {i: f"[unused-{i}]" for i in range(max(fast))} | fast


def read_foreign_tokenizer(files: ModelFiles) -> Tokenizer:
    config, fast = files.json("tokenizer_config.json"), files.json("tokenizer.json")
    if fast.get("model", {}).get("type", "WordPiece") != "WordPiece":
        raise BernieError(f"{files.name} has a {fast['model']['type']} tokenizer, not WordPiece.")
    if "Japanese" in config.get("tokenizer_class", ""):
        raise BernieError(f"{files.name} needs {config['tokenizer_class']}, which Bernie lacks.")
    tokens = _foreign_tokens(files, _fast_tokens(fast))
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
