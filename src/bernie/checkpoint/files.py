"""Finding a model's files: in a folder, or on the Hugging Face Hub."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pydantic

from bernie.checkpoint.presets import ALIASES
from bernie.data.text import expand
from bernie.errors import BernieError

RUN_FILE = "run.json"  # the settings of the run that made a model
SPEC_FILE = "bernie.json"
# A save is complete once this folder exists; its files then move up one by one.
STAGED = ".staged"
CONFIG_FILES = ("config.json", "model_config.json", "ernie_config.json")
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin", "model_state.pdparams")
_SMALL_FILES = [
    SPEC_FILE,
    "*config.json",
    "tokenizer.json",
    "added_tokens.json",
    "modules.json",
    "vocab.txt",
]


def damaged(what: object, cause: str) -> BernieError:
    return BernieError(f"{what} is damaged: {cause}.\nCopy or download it again.")


@contextmanager
def as_damage(what: object) -> Iterator[None]:
    """Parsers raise all kinds of errors on a broken file, and each means the same to a user."""
    try:
        yield
    except (BernieError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        if isinstance(error, pydantic.ValidationError):
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        elif isinstance(error, KeyError):
            cause = f"it lacks {cause}"
        raise BernieError(
            f"{what} is damaged or not a BERT checkpoint ({cause}).\nCopy or download it again."
        ) from error


class ModelFiles:
    """The files of one model. From the Hub, weights are fetched only when they are asked for."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        self.name = os.fspath(model)
        self.repo: str | None = None
        self.folder = expand(model)
        if self.folder.is_file():
            raise BernieError(
                f"{self.name} is a file. Give the model's folder: {self.folder.parent}"
            )
        if self.name and self.folder.is_dir():
            return
        self.repo = ALIASES.get(self.name, self.name)
        looks_local = isinstance(model, Path) or self.folder.parent.is_dir()
        if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", self.repo) or (
            # Do not send the name of a mistyped local folder to the Hub.
            looks_local and self.name not in ALIASES
        ):
            close = get_close_matches(self.name, ALIASES, n=1)
            raise BernieError(
                f"Unknown model {self.name!r}: there is no such folder or alias."
                + (f" Did you mean {close[0]}?" if close else "")
                + "\nGive a folder, a Hub name (owner/name) or an alias like bert-base-chinese."
            )
        self.folder = self._download()

    def find(self, *names: str) -> Path | None:
        candidates = (
            folder / name for name in names for folder in (self.folder / STAGED, self.folder)
        )
        return next((path for path in candidates if path.is_file()), None)

    def require(self, *names: str) -> Path:
        if path := self.find(*names):
            return path
        raise BernieError(
            f"{self.name} is not a complete model: it has no {' or '.join(names)}.\n"
            + self._remedy()
        )

    def _remedy(self) -> str:
        if (self.folder / "resume").is_dir():
            return "Its training did not finish: repeat that command with --resume."
        if any(self.folder.glob("*.pdiparams")):
            return "It is a Paddle inference export. Give the folder that save_pretrained wrote."
        inside = (path.parent for name in WEIGHT_FILES for path in self.folder.glob(f"*/{name}"))
        if model := min(inside, default=None):
            return f"Give the folder of one model, such as {model}."
        return "A model's folder holds its config, its vocabulary and its weights."

    def json(self, *names: str) -> Any:
        """The first of these files that exists, or an empty object."""
        if (path := self.find(*names)) is None:
            return {}
        try:
            content = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise damaged(path, str(error)) from None
        if not isinstance(content, list if path.name == "modules.json" else dict):
            raise damaged(path, f"it holds only {json.dumps(content)[:40]}")
        return content

    def weights(self) -> Path:
        for name in WEIGHT_FILES:
            if self.repo and not self.find(*WEIGHT_FILES):
                self.folder = self._download(name)
        return self.require(*WEIGHT_FILES)

    def _download(self, *weights: str) -> Path:
        from bernie.checkpoint.hub import download

        return download(str(self.repo), [*_SMALL_FILES, *weights], progress=bool(weights))
