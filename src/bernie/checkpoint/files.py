"""Finding a model's files: in a folder, or on the Hugging Face Hub."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path, PurePosixPath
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
_INDEX = ".index.json"  # after the name of a weights file, lists the shards that replace it
_SMALL_FILES = [
    SPEC_FILE,
    "config_sentence_transformers.json",
    "modules.json",
    *(
        f"{folder}{name}"
        for folder in ("", "0_*/")  # where early sentence-transformers kept the encoder
        for name in (
            "tokenizer.json",
            "added_tokens.json",
            "special_tokens_map.json",
            "vocab.txt",
            "vocab.json",
            "merges.txt",
        )
    ),
    "*config.json",
    f"*{_INDEX}",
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
            f"{what} is damaged or not a checkpoint ({cause}).\nCopy or download it again."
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
        self.repo = _hub_name(model)
        self.folder = self._download()

    @cached_property
    def _encoder_folder(self) -> str:
        """Early sentence-transformers kept the encoder's files in a folder like 0_Transformer."""
        if not (self.folder / "modules.json").is_file() or self._first(CONFIG_FILES[:1], ""):
            return ""
        return min((path.parent.name for path in self.folder.glob("0_*/config.json")), default="")

    def find(self, *names: str) -> Path | None:
        return self._first(names, self._encoder_folder)

    def _first(self, names: Iterable[str], inner: str) -> Path | None:
        folders = self.folder / STAGED, self.folder / inner, self.folder
        candidates = (folder / name for name in names for folder in folders)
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

    def weights(self, folder: str = "") -> list[Path]:
        """The one file, or its shards: the encoder's, or those of the module in `folder`."""
        names = [str(PurePosixPath(folder, name)) for name in WEIGHT_FILES]
        whole = [name + suffix for name in names for suffix in ("", _INDEX)]
        for name in names:
            if not self.find(*whole):
                self._fetch(name)
        path = self.find(*whole) or self.require(*names)
        if not path.name.endswith(_INDEX):
            return [path]
        with as_damage(path):
            listed = json.loads(path.read_bytes())["weight_map"].values()
            shards = sorted({str(PurePosixPath(folder, Path(name).name)) for name in listed})
        if not shards:
            raise damaged(path, "it lists no shards")
        self._fetch(*(name for name in shards if not self.find(name)))
        return [self.require(name) for name in shards]

    def _fetch(self, *names: str) -> None:
        if self.repo and names:
            inner = [str(PurePosixPath(self._encoder_folder, name)) for name in names]
            self.folder = self._download(*names, *inner)

    def _download(self, *weights: str) -> Path:
        from bernie.checkpoint.hub import download

        return download(str(self.repo), [*_SMALL_FILES, *weights], progress=bool(weights))


def _hub_name(model: str | os.PathLike[str]) -> str:
    """`owner/name[@revision]`, for a model that is no folder."""
    given = os.fspath(model)
    name, at, revision = given.partition("@")
    repo = ALIASES.get(name, name)
    well_formed = re.fullmatch(r"\w[\w.-]*/[\w.-]+", repo) and bool(at) == bool(revision)
    if not well_formed or (isinstance(model, Path) and name not in ALIASES):
        close = get_close_matches(name, ALIASES, n=1)
        raise BernieError(
            f"Unknown model {given!r}: there is no such folder or alias."
            + (f" Did you mean {close[0]}?" if close else "")
            + "\nGive a folder, a Hub name (owner/name) or an alias like bert-base-chinese."
        )
    # The name of a mistyped local model should not be sent to the Hub.
    if not at and name not in ALIASES:
        beside = [path.parent.name for path in Path(name).parent.glob("*/*config.json")]
        if close := get_close_matches(Path(name).name, beside, n=1, cutoff=0.85):
            raise BernieError(
                f"Unknown model {given!r}: there is no such folder. Did you mean "
                f"{Path(name).with_name(close[0])}?\nFor the Hub's model, give {name}@main."
            )
    return repo + at + revision
