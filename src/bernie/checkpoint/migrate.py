"""Brings the bernie.json of an earlier release up to the present format, as it is read."""

from typing import Any


def migrated(saved: dict[str, Any]) -> dict[str, Any]:
    if saved["format_version"] > 1:
        return saved
    # Version 1 stored every model under BERT's names, or ERNIE's if it had a task embedding.
    family = "ernie" if saved["encoder"].get("tasks") else "bert"
    kept = {key: value for key, value in saved.items() if key != "tokenizer"}  # see tokenizer.json
    embedding = dict(saved.get("embedding", {}))
    normalizes = embedding.pop("normalize", False)
    embedding["steps"] = ["normalize"] if normalizes else []
    embedding["declared"] = normalizes or embedding.get("pooling", "mean") != "mean"
    return kept | {"format_version": 2, "family": family, "embedding": embedding}
