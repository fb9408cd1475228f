"""What every fine-tuning task provides: a head, and the way from records to results and scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, model_validator

from bernie.data.backend import Backend
from bernie.data.batch import TASK, Floats, Head, Sequence
from bernie.data.readers.fields import Fields
from bernie.data.records import LabelledSet, Record
from bernie.data.tokenizer import Tokenizer, Tokens
from bernie.data.unreadable import require_readable
from bernie.errors import BernieError
from bernie.parts import Kind, is_own
from bernie.tasks.review import Review

Result = dict[str, Any]
NEW_TOKENS = 64  # that a model generates at most, unless its task or the caller says otherwise


@dataclass(frozen=True, init=False)
class TaskSpec:
    """What a fine-tuned model remembers of its task. Further keywords are the task's `Settings`."""

    name: str
    labels: tuple[str, ...] = ()  # in the order of the head's outputs
    pair: bool | None = None  # whether it takes two texts; None when a foreign model does not say
    settings: dict[str, Any] = field(default_factory=dict)

    def __init__(
        self,
        name: str,
        labels: tuple[str, ...] = (),
        pair: bool | None = None,
        settings: dict[str, Any] | None = None,
        **more: Any,
    ) -> None:
        vars(self).update(name=name, labels=labels, pair=pair, settings=(settings or {}) | more)
        self.__post_init__()

    def __post_init__(self) -> None:
        """Defaults are written out, so that changing one later leaves saved models as they are."""
        vars(self)["settings"] = self.kind.Settings(**self.settings).model_dump(mode="json")

    @model_validator(mode="before")
    @classmethod
    def _from_file(cls, saved: Any) -> Any:
        if not isinstance(saved, dict) or not isinstance(name := saved.get("name"), str):
            return saved
        if not is_own(name) and name not in TASKS.built_in():
            raise ValueError(f"there is no task {name!r}")
        if "settings" in saved:
            return saved
        # Format version 1 has the settings of all tasks, beside the name.
        own = {key: saved[key] for key in TASKS[name].Settings.model_fields if key in saved}
        common = {key: saved[key] for key in ("name", "labels", "pair") if key in saved}
        return common | {"settings": own}

    @property
    def kind(self) -> "type[Task]":
        return TASKS[self.name]

    @property
    def metric(self) -> str:
        return self.kind.metric_of(self)

    def fields(self) -> Fields:
        """What the readers are to find for this model."""
        return self.kind.fields(self.name, pair=self.pair, labels=self.labels)

    def with_settings(self, **changed: Any) -> "TaskSpec":
        return replace(self, settings=self.settings | changed)


@dataclass(slots=True)
class Encoded:
    """A record as the model sees it: one sequence for each of its windows."""

    sequences: list[Sequence]
    tokens: Tokens | None = None  # of the text that results point into
    parts: list[int] = field(default_factory=list)  # how many sequences each candidate has


def sequences_of(encoded: list[Encoded]) -> list[Sequence]:
    return [sequence for item in encoded for sequence in item.sequences]


def by_record(encoded: list[Encoded], outputs: list[Any]) -> list[list[Any]]:
    """The outputs for `sequences_of(encoded)`, grouped as `decode_all` takes them."""
    rows = iter(outputs)
    return [[next(rows) for _ in item.sequences] for item in encoded]


class Task(ABC):
    fields: ClassVar[type[Fields]]  # what it reads from a file
    metric: str  # picks the best checkpoint
    head_name: ClassVar[str] = TASK
    base_lr: ClassVar[float] = 3e-5  # for a BERT-base
    keeps_head: ClassVar[bool] = True  # training may go on from a head for the same labels
    lists_answers: ClassVar[bool] = False  # it has `with_answer_options`
    whole_set: ClassVar[bool] = False  # a result depends on the other records, so all come at once

    class Settings(BaseModel):
        """What `describe` learns from the data, beside the labels. It is saved with the model."""

        model_config = ConfigDict(extra="forbid", frozen=True)

    def __init__(self, spec: TaskSpec, tokenizer: Tokenizer, window: int) -> None:
        self.spec = spec
        self.settings = self.Settings(**spec.settings)
        self.tokenizer = tokenizer
        self.window = window
        self.numbers = {label: i for i, label in enumerate(spec.labels)}

    @classmethod
    @abstractmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        """The spec of a model for this training data. Refuses data that can teach nothing."""

    @classmethod
    @abstractmethod
    def head(cls, spec: TaskSpec) -> Head: ...

    @classmethod
    def metric_of(cls, spec: TaskSpec) -> str:
        """The main score, where that depends on the data."""
        return cls.metric

    @abstractmethod
    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]: ...

    def run(self, backend: Backend, sequences: list[Sequence]) -> list[Any]:
        return backend.run(sequences, self.head_name)

    def predict(
        self, backend: Backend, records: list[Record], encoded: list[Encoded]
    ) -> Iterator[Result]:
        outputs = by_record(encoded, self.run(backend, sequences_of(encoded)))
        return self.decode_all(records, encoded, outputs)

    @abstractmethod
    def decode_all(
        self, records: list[Record], encoded: list[Encoded], outputs: list[list[Floats]]
    ) -> Iterator[Result]:
        """For each record, `outputs` has the head's rows for each of its sequences."""

    @abstractmethod
    def gold(self, record: Record) -> Any:
        """The record's gold, in a form that can be compared and hashed."""

    @abstractmethod
    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]: ...

    @abstractmethod
    def review(self, records: list[Record], results: list[Result]) -> Review:
        """Where the model fails, for the report."""

    @cached_property
    def per_token(self) -> bool:
        """Whether the head gives a row of outputs for each token, and not one for the text."""
        return not self.head(self.spec).per_sequence

    @property
    def least_steps(self) -> int:
        """That a default run should have. With fewer, it often ends at the majority class."""
        return 120

    @property
    def max_new_tokens(self) -> int:
        return NEW_TOKENS

    def with_answer_options(self, top_k: int, unanswerable: bool | None) -> "Task":
        raise BernieError("--top-k and --unanswerable apply only to question answering.")

    def tuned(self, open_backend: Callable[[], Backend], dev: list[Record]) -> "Task":
        """The trained model's task, with any settings that are chosen on the dev set."""
        return self

    def unscaled(self) -> tuple[float, float, TaskSpec]:
        """A scale and a shift to fold into the trained head, and the spec that then holds."""
        return 1.0, 0.0, self.spec

    def baselines(self, records: list[Record]) -> dict[str, dict[str, float]]:
        """The scores of ways that need no model, by name."""
        return {}

    @property
    def scores_pairs(self) -> bool:
        """Whether it has a `relevance`."""
        return False

    def relevance(self, result: Result) -> float:
        """How well a pair's second text answers its first."""
        raise NotImplementedError

    def slimmed(self, record: Record, result: Result) -> Result:
        """Only what `score` and `review` read, since a whole dev set's results are held."""
        return result

    def gold_labels(self, record: Record) -> list[str]:
        """The labels that a model must know to get this record right."""
        return []

    def known_labels(self) -> list[str]:
        return list(self.spec.labels)

    def split_key(self, record: Record) -> Any:
        """Records with the same key stay on one side of a held-out split."""
        return record.text, record.pair

    def initial_bias(self, records: list[Record]) -> Floats | None:
        """Where a new head's bias should start, if not at zero."""
        return None

    def texts(self, record: Record) -> tuple[str | None, ...]:
        """Each field that the model has to read in training."""
        return record.text, record.pair

    def inputs(self, record: Record) -> list[list[str]]:
        """The texts of each input that the model is given for this record."""
        return [[record.text] if record.pair is None else [record.text, record.pair]]

    def require_readable(self, name: str, records: list[Record]) -> None:
        for column in zip(*map(self.texts, records), strict=True):
            require_readable(name, [text for text in column if text], self.tokenizer)

    def note_unreachable(self, records: list[Record]) -> None:  # noqa: B027 - most have none
        """Count the gold of a dev or test set that no model could give."""

    def check(self, data: LabelledSet) -> None:
        """Refuse a labelled set that this model cannot be scored on."""
        self.require_readable(data.name, data.records)
        known = set(self.known_labels())
        for record in data.records:
            if unknown := [label for label in self.gold_labels(record) if label not in known]:
                listed = ", ".join(self.known_labels()[:12]) + ", ..." * (len(known) > 12)
                raise BernieError(
                    f"{record.where}: the label {unknown[0]!r} never occurs in the model's "
                    f"training data, whose labels are: {listed}.\nCorrect or remove that row."
                )


TASKS: Kind[Task] = Kind("task", "bernie.tasks", Task)
