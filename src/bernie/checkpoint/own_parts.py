"""Lets a model that names a user's own task, head, loss or family open only with those parts."""

import os
from collections.abc import Iterable

from bernie.checkpoint.files import SPEC_FILE, ModelFiles
from bernie.parts import Part, require_supplied, supply


def require_parts(model: str | os.PathLike[str] | ModelFiles, parts: Iterable[Part]) -> list[str]:
    """Run the caller's files, and return the names of their classes.

    A part that an earlier call supplied does not count: this caller may not trust it.
    """
    files, supplied = model if isinstance(model, ModelFiles) else ModelFiles(model), supply(parts)
    saved = files.json(SPEC_FILE)
    names = [_at(saved, "task", "name"), _at(saved, "family")]
    if isinstance(heads := _at(saved, "heads"), dict):
        names += [_at(head, key) for head in heads.values() for key in ("kind", "loss")]
    require_supplied((name for name in names if isinstance(name, str)), supplied, files.name)
    return supplied


def _at(value: object, *keys: str) -> object:
    """None where the file is damaged, which is reported when its spec is read."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
