"""A tokenizer's files, read and written as transformers and PaddleNLP have them.

tokenizer.json is the truth. A folder that has only a vocab.txt, or a vocab.json and merges.txt, is
converted to it here.
"""

import json
from pathlib import Path
from typing import Any

import tokenizers

from bernie.checkpoint import checksums
from bernie.checkpoint.files import SPEC_FILE, ModelFiles, as_damage, damaged
from bernie.data.template import Template
from bernie.data.tokenizer import Tokenizer
from bernie.data.wordpiece import (
    SPECIAL_TOKENS,
    Definition,
    SpecialTokens,
    TokenizerSettings,
    added_token,
    wordpiece_definition,
)
from bernie.errors import BernieError

DEFINITION, CONFIG, WORD_LIST = "tokenizer.json", "tokenizer_config.json", "vocab.txt"
ROBERTA_TOKENS = SpecialTokens("<pad>", "<unk>", "<s>", "</s>", "<mask>")
# With these classes, transformers runs tokenizer.json as it is. Others apply their own settings.
_GENERIC_CLASSES = ("PreTrainedTokenizerFast", "TokenizersBackend")
# These split words with a program of their own, which no file of the model describes.
_UNSUPPORTED_CLASSES = ("Japanese", "Phobert", "Bertweet", "RoFormer")
_BERT_FLAGS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}


def read_tokenizer(files: ModelFiles, types: int = 2) -> Tokenizer:
    """`types` is how many token types the model has."""
    config = files.json("special_tokens_map.json") | files.json(CONFIG)
    kind = config.get("tokenizer_class") or ""
    if any(name in kind for name in _UNSUPPORTED_CLASSES):
        raise BernieError(f"{files.name} needs {kind}, which Bernie lacks.")
    definition, listed = _read_definition(files, config)
    with as_damage(files.find(DEFINITION) or files.name):
        if kind not in _GENERIC_CLASSES:
            _apply_flags(definition, config)
        _add_tokens(definition, files.json("added_tokens.json"), config)
        vocabulary = _vocabulary(definition, listed)
        special = _special_tokens(definition, config, set(vocabulary))
        if not definition.get("post_processor") and special.sep == ROBERTA_TOKENS.sep:
            cls, sep = vocabulary.index(special.cls), vocabulary.index(special.sep)
            definition["post_processor"] = Template(cls, sep, 2, False).post_processor(special)
        tokenizer = Tokenizer(vocabulary, definition, special)
    typed = types > 1 and "token_type_ids" in config.get("model_input_names", ["token_type_ids"])
    return tokenizer if typed else tokenizer.with_one_type()


def read_vocabulary(path: Path) -> list[str]:
    """Lines are `token` or `token<TAB>id`."""
    # Not splitlines(): Chinese BERT has U+2028 as a token.
    with as_damage(path):
        lines = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    rows = [line.rpartition("\t") for line in lines]
    if not all(tab and number.isdecimal() for _, tab, number in rows):
        return lines
    tokens = {int(number): token for token, _, number in rows}
    if gap := next((str(i) for i in range(len(tokens)) if i not in tokens), None):
        raise BernieError(f"{path}: the vocabulary has no token with id {gap}.")
    return [tokens[i] for i in range(len(tokens))]


def _read_definition(files: ModelFiles, config: dict[str, Any]) -> tuple[Definition, list[str]]:
    """The contents of tokenizer.json, and the lines of vocab.txt if there is one."""
    listed = read_vocabulary(path) if (path := files.find(WORD_LIST)) else []
    # transformers may have saved another tokenizer over Bernie's. It leaves one of these signs.
    resaved = "backend" in config or files.find("special_tokens_map.json")
    own = files.find(SPEC_FILE) and not resaved
    if own and (expected := checksums.recorded(files, DEFINITION)):
        definition = files.json(DEFINITION)
        checksums.verify(files.require(DEFINITION), checksums.of_values(definition), expected)
    elif files.find(DEFINITION):
        definition = files.json(DEFINITION)
    elif files.find("vocab.json") and files.find("merges.txt"):
        definition = _byte_level_definition(files)
    elif files.find("sentencepiece.bpe.model", "spiece.model") or (files.repo and not listed):
        raise BernieError(
            f"{files.name} has no tokenizer.json, and Bernie does not read SentencePiece's own "
            "files.\nOpen it with transformers' AutoTokenizer, whose save_pretrained writes one."
        )
    else:
        files.require(WORD_LIST, DEFINITION)
        unk = _content(config.get("unk_token") or SPECIAL_TOKENS.unk)
        return wordpiece_definition(listed, TokenizerSettings(), unk), listed
    if own and path and "max_input_chars_per_word" in definition.get("model", {}):
        _follow_word_list(definition, listed, path)
    return definition, listed


def _follow_word_list(definition: Definition, listed: list[str], path: Path) -> None:
    """People put their own words in the unused lines of vocab.txt. Any other change is damage."""
    ids = definition["model"]["vocab"]
    for token, i in sorted(ids.items(), key=lambda entry: entry[1]):
        if listed[i : i + 1] == [_as_line(token, i)]:
            continue
        if i >= len(listed) or not token.startswith("[unused"):
            raise damaged(path, f"line {i + 1} is not {token!r}, as {DEFINITION} has it")
        del ids[token]
        ids[listed[i]] = max(i, ids.get(listed[i], i))


def _byte_level_definition(files: ModelFiles) -> Definition:
    with as_damage(merges := files.require("merges.txt")):
        model = tokenizers.models.BPE.from_file(str(files.require("vocab.json")), str(merges))
    backend = tokenizers.Tokenizer(model)
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = tokenizers.decoders.ByteLevel()
    return json.loads(backend.to_str())


def _apply_flags(definition: Definition, config: dict[str, Any]) -> None:
    """Where tokenizer_config.json and tokenizer.json disagree, transformers follows the first."""
    normalizer, splitter = definition.get("normalizer") or {}, definition.get("pre_tokenizer") or {}
    if normalizer.get("type") == "BertNormalizer":
        given = {field: config[key] for key, field in _BERT_FLAGS.items() if key in config}
        normalizer |= {k: v for k, v in given.items() if v is not None or k == "strip_accents"}
    if splitter.get("type") == "ByteLevel" and config.get("add_prefix_space") is not None:
        splitter["add_prefix_space"] = config["add_prefix_space"]


def _content(token: str | dict[str, Any]) -> str:
    return token if isinstance(token, str) else token["content"]


def _model_ids(definition: Definition) -> dict[str, int]:
    entries = definition["model"]["vocab"]  # SentencePiece's is a list of pieces and their scores
    return entries if isinstance(entries, dict) else {t: i for i, (t, _) in enumerate(entries)}


def _add_tokens(definition: Definition, numbered: dict[str, int], config: dict[str, Any]) -> None:
    """Gathers the added tokens from every file that may list some."""
    added = {token: added_token(token, i) for token, i in numbered.items()}
    added |= {token["content"]: token for token in definition.get("added_tokens") or ()}
    for i, token in (config.get("added_tokens_decoder") or {}).items():
        entry = added.get(token["content"]) or added_token(token["content"], int(i))
        added[token["content"]] = entry | {key: token[key] for key in entry.keys() & token.keys()}
    ids = _model_ids(definition)
    for key in "additional_special_tokens", "extra_special_tokens":
        extra = config.get(key) or []
        for token in map(_content, extra.values() if isinstance(extra, dict) else extra):
            if token in added:
                added[token]["special"] = True
            elif token in ids:  # one that has no id needs none, since no text ever gives it
                added[token] = added_token(token, ids[token], special=True)
    definition["added_tokens"] = sorted(added.values(), key=lambda token: token["id"])
    # The library numbers new tokens by counting, which goes wrong after a gap in the ids.
    new = {t["content"]: t["id"] for t in definition["added_tokens"] if t["content"] not in ids}
    if list(new.values()) != list(range(len(ids), len(ids) + len(new))):
        definition["model"]["vocab"] |= new


def _vocabulary(definition: Definition, listed: list[str]) -> list[str]:
    ids = _model_ids(definition) | {t["content"]: t["id"] for t in definition["added_tokens"]}
    tokens = {i: token for token, i in ids.items()}
    # An entry that vocab.txt repeats keeps only its last id in tokenizer.json.
    repeated = {i: token for i, token in enumerate(listed) if ids.get(token, -1) > i}
    return [tokens.get(i, repeated.get(i, f"[unused-{i}]")) for i in range(max(tokens) + 1)]


def _special_tokens(
    definition: Definition, config: dict[str, Any], known: set[str]
) -> SpecialTokens:
    """As the config names them, or else in the usual spelling that the vocabulary has."""
    marked = {token["content"] for token in definition["added_tokens"] if token["special"]}
    names = []
    for role, *usual in zip(SpecialTokens._fields, SPECIAL_TOKENS, ROBERTA_TOKENS, strict=True):
        likeliest = max(usual, key=lambda token: (token in marked, token in known))
        names.append(_content(config.get(f"{role}_token") or likeliest))
    return SpecialTokens(*names)


def _as_line(token: str, number: int) -> str:
    return f"[unused-{number}]" if "\n" in token or "\r" in token else token


def tokenizer_checksums(tokenizer: Tokenizer) -> dict[str, str]:
    return {DEFINITION: checksums.of_values(tokenizer.definition)}


def write_tokenizer(tokenizer: Tokenizer, positions: int, folder: Path) -> None:
    """`positions` is the most tokens that the model takes."""
    text = json.dumps(tokenizer.definition, ensure_ascii=False, separators=(",", ":"))
    (folder / DEFINITION).write_bytes(text.encode())
    if tokenizer.is_wordpiece:  # for PaddleNLP, and other programs that read nothing else
        lines = (f"{_as_line(token, i)}\n" for i, token in enumerate(tokenizer.vocabulary))
        (folder / WORD_LIST).write_bytes("".join(lines).encode())
    template, config = tokenizer.template, dict[str, Any](model_max_length=positions)
    config |= {f"{role}_token": token for role, token in tokenizer.special._asdict().items()}
    if tokenizer.bert_settings and template == Template(template.cls, template.sep):
        config["tokenizer_class"] = "BertTokenizer"
        config |= {key: tokenizer.definition["normalizer"].get(k) for key, k in _BERT_FLAGS.items()}
    else:
        config["tokenizer_class"] = _GENERIC_CLASSES[0]
        types = ["token_type_ids"] if template.typed else []
        config["model_input_names"] = ["input_ids", *types, "attention_mask"]
    (folder / CONFIG).write_bytes(json.dumps(config, indent=2, ensure_ascii=False).encode())
