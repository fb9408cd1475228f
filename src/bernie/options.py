"""Options that several commands share. Python takes them as keywords, the command line as flags."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, get_args

from bernie.errors import BernieError

Recurrence = Literal["same-layer", "previous-layer"]
Precision = Literal["auto", "fp32", "bf16", "fp16"]
Offsets = Literal["characters", "utf-16"]
Encoding = tuple[str, ...] | str  # NAME for every data file, and FILE=NAME for one


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: Encoding = "utf-8"
    """NAME, such as gb18030, for all data files, or FILE=NAME for one. It may be repeated."""
    text_column: str | None = None
    """Column of the text or question: a name, or a number from 1."""
    pair_column: str | None = None
    """Column of the second text or the context."""
    label_column: str | None = None
    """Column of the label."""
    group_column: str | None = None
    """Column that says which rows answer the same question, in ranking."""
    id_column: str | None = None
    """Column that is copied to each result as its id."""
    sheet: str | None = None
    """Sheet of a workbook: a name, or a number from 1."""
    label_separator: str | None = None
    """What stands between the labels of a cell."""
    offsets: Offsets | None = None
    """How a file's span offsets count. In utf-16, as in a browser, an emoji counts as two."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "encoding", _checked_encoding(self.encoding))
        if self.offsets is not None:
            require_choice("offsets", self.offsets, get_args(Offsets))
        if self.label_separator == "":
            raise BernieError("--label-separator is empty. Give the mark, as in '#'.")

    def for_fingerprint(self) -> dict[str, Any]:
        """The options as a stored corpus's fingerprint has them. A change here refuses resumes."""
        # Options that are newer than the first stored corpora count only when they are given.
        newer = ("sheet", "label_separator", "offsets")
        return {k: v for k, v in asdict(self).items() if k not in newer or v is not None}


@dataclass(frozen=True, kw_only=True)
class ModelReadOptions(ReadOptions):
    """With the columns that a model was trained on, which are used wherever a file has them."""

    # By role. "width" is that of a file without a header, and "layout" one with its own columns.
    saved: Mapping[str, str]


def with_saved_columns(options: ReadOptions, saved: Mapping[str, str]) -> ReadOptions:
    given: dict[str, Any] = vars(options) | {"saved": saved}
    return ModelReadOptions(**given)


def saved_columns(options: ReadOptions) -> Mapping[str, str]:
    return options.saved if isinstance(options, ModelReadOptions) else {}


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    device: str = "auto"
    """auto, cpu, cuda or cuda:N."""
    precision: Precision = "auto"
    """Number format. auto takes half precision only where the hardware is fast at it."""
    max_length: int | None = None
    """Tokens in a window. Longer texts take several windows."""
    parts: tuple[str, ...] = ()
    """A Python file with a task, head, loss, family or layout of your own. It may be repeated."""

    def __post_init__(self) -> None:
        parts: Any = self.parts  # in Python, also one file alone, or classes
        alone = isinstance(parts, str | os.PathLike | type)
        object.__setattr__(self, "parts", (parts,) if alone else tuple(parts or ()))
        require_choice("precision", self.precision, get_args(Precision))
        require_positive(max_length=self.max_length)


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    epochs: float | None = None
    """Passes over the data. The default suits its size."""
    steps: int | None = None
    """Optimizer steps, in place of --epochs."""
    lr: float | None = None
    """Peak learning rate. The default suits the model's size."""
    batch_size: int | None = None
    """Examples per optimizer step."""
    seed: int = 0
    """Seed of every random choice."""
    save_every: int | None = None
    """Save resume state every so many steps, besides every ten minutes and on Ctrl-C."""
    resume: bool = False
    """Go on with the interrupted run in --out."""
    overwrite: bool = False
    """Replace the earlier run in --out."""
    shard: bool = False
    """Under torchrun, split the model across the processes (FSDP2) in place of copying it."""
    tensorboard: bool = False
    """Also write TensorBoard logs in --out."""

    def __post_init__(self) -> None:
        require_positive(
            epochs=self.epochs,
            steps=self.steps,
            lr=self.lr,
            batch_size=self.batch_size,
            save_every=self.save_every,
        )
        require_seed(self.seed)
        if self.epochs and self.steps:
            raise BernieError("Give --epochs or --steps, not both.")
        if self.resume and self.overwrite:
            raise BernieError("Give --resume or --overwrite, not both.")


@dataclass(frozen=True, kw_only=True)
class DecodeOptions:
    max_new_tokens: int | None = None
    """Stop after so many tokens, if the model has not ended the text."""
    beams: int = 1
    """Keep so many texts in a beam search."""
    temperature: float | None = None
    """Sample at this temperature. Without a sampling option, the likeliest token is taken."""
    top_k: int | None = None
    """Sample among so many likeliest tokens."""
    top_p: float | None = None
    """Sample among the likeliest tokens that add up to this probability."""
    seed: int = 0
    """Seed of the sampling."""

    def __post_init__(self) -> None:
        require_positive(**{name: value for name, value in vars(self).items() if name != "seed"})
        require_seed(self.seed)
        if self.top_p and self.top_p > 1:
            raise BernieError(f"--top-p must be at most 1, not {self.top_p}.")
        if self.beams > 1 and self.samples:
            raise BernieError("Give --beams or the sampling options, not both.")

    @property
    def samples(self) -> bool:
        return bool(self.temperature or self.top_k or self.top_p)


def _checked_encoding(given: str | Iterable[str] | Mapping[Any, str] | None) -> Encoding:
    """Any of Python's forms as a tuple of NAME and FILE=NAME, or as a string if there is one."""
    if isinstance(given, Mapping):
        given = [f"{os.fspath(file)}={name}" for file, name in given.items()]
    entries = tuple([given] if isinstance(given, str) else given or ["utf-8"])
    seen: dict[str, str] = {}
    for entry in entries:
        file, equals, name = entry.rpartition("=")
        try:
            "".encode(name)
        except (LookupError, ValueError):
            raise BernieError(
                f"Unknown --encoding {name!r}. Give NAME or FILE=NAME. "
                "Common names are utf-8, gb18030, big5 and utf-16."
            ) from None
        place = file and full_path(file)
        if equals and file != "-" and not os.path.exists(place):  # noqa: PTH110
            raise BernieError(f"--encoding {entry}: there is no file {file!r}. Check the path.")
        if seen.setdefault(place, name) != name:
            raise BernieError(
                f"--encoding gives both {seen[place]} and {name} for {file or 'all files'}.\n"
                "Give one NAME for all files, and one FILE=NAME for each file that differs."
            )
    return entries[0] if len(entries) == 1 else entries


def full_path(path: str | os.PathLike[str]) -> str:
    """One spelling for each file."""
    return os.path.realpath(os.path.expanduser(path))  # noqa: PTH111


def require_seed(seed: int) -> None:
    if seed < 0:
        raise BernieError(f"--seed must be 0 or more, not {seed}.")


def require_positive(**values: float | None) -> None:
    for name, value in values.items():
        if value is not None and not 0 < value < math.inf:
            raise BernieError(f"--{name.replace('_', '-')} must be above 0, not {value}.")


def require_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise BernieError(f"--{name} must be one of {', '.join(choices)}, not {value!r}.")


def split_options(keywords: dict[str, Any], *groups: type) -> list[Any]:
    """Sort keyword arguments into one instance of each option group."""
    names = [{field.name for field in fields(group)} for group in groups]
    if unknown := set(keywords).difference(*names):
        known = ", ".join(sorted(set().union(*names)))
        raise TypeError(f"Unknown option {min(unknown)!r}. The options are: {known}.")
    return [
        group(**{name: keywords[name] for name in own & keywords.keys()})
        for group, own in zip(groups, names, strict=True)
    ]
