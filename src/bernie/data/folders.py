"""Folders that Bernie writes to."""

from pathlib import Path

from bernie.data.text import StrPath
from bernie.errors import BernieError


def output_path(path: StrPath) -> Path:
    """With `~` expanded. A mistyped user's name does not become a folder called `~name`."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        home = Path(path).parts[0]
        raise BernieError(
            f"Cannot write to {path}: {home} is no user's home folder.\n"
            "Check the name. Your own home folder is ~/."
        ) from None
