"""The prompts of embedders whose makers state them only in prose."""

import re

_E5 = {"query": "query: ", "document": "passage: "}
_BY_NAME = {
    r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?": _E5,
    r"bge-(small|base|large)-zh(-v1\.5)?": {"query": "为这个句子生成表示以用于检索相关文章："},
    r"bge-(small|base|large)-en(-v1\.5)?": {
        "query": "Represent this sentence for searching relevant passages: "
    },
}


def known_prompts(folder: str) -> dict[str, str]:
    """Going by the name of the model's folder, which may be in Hugging Face's cache."""
    for name, prompts in _BY_NAME.items():
        if re.search(rf"(^|/|--){name}(/snapshots/\w+)?$", folder):
            return prompts
    return {}
