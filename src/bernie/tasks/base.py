"""What every fine-tuning task provides: a head, and the way from records to results and scores."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from bernie.data.backend import Backend
from bernie.data.batch import TASK, Floats, Head, Sequence
from bernie.data.records import LabelledSet, Record
from bernie.data.tokenizer import Tokenizer, Tokens
from bernie.data.unreadable import require_readable
from bernie.errors import BernieError
from bernie.options import TaskName
from bernie.tasks.review import Review

Result = dict[str, Any]


@dataclass(frozen=True)
class TaskSpec:
    """What a fine-tuned model remembers of its task. Each task uses the fields named for it."""

    name: TaskName
    labels: tuple[str, ...] = ()  # in the order of the head's outputs
    pair: bool | None = None  # whether it takes two texts; None when a foreign model does not say
    pooling: Literal["cls", "pair"] = "cls"  # classify, rank, multilabel, regress
    # The same four: for each output, how windows are pooled. Empty unless Bernie learned it.
    sharpness: tuple[float, ...] = ()
    center: float = 0.0  # regress: value = center + spread * output
    spread: float = 1.0
    strict: bool = False  # tag: trained on BIO, so an I- tag can only continue an entity
    scheme: str = "BIO"  # tag: how to spell `tags`
    unanswerable: bool = False  # qa: may answer with nothing
    max_answer: int = 30  # qa, generate: tokens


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
    metric: ClassVar[str]  # picks the best checkpoint
    head_name: ClassVar[str] = TASK
    base_lr: ClassVar[float] = 3e-5  # for a BERT-base

    def __init__(self, spec: TaskSpec, tokenizer: Tokenizer, window: int) -> None:
        self.spec = spec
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

    @abstractmethod
    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]: ...

    def run(self, backend: Backend, sequences: list[Sequence]) -> list[Any]:
        return backend.run(sequences, self.head_name)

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

    def slimmed(self, record: Record, result: Result) -> Result:
        """Only what `score` and `review` read. A score for every label would fill the memory."""
        if scores := result.get("scores"):
            kept = (*self.gold_labels(record), *result.get("labels", ()))
            result["scores"] = {label: scores[label] for label in kept}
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

    def require_readable(self, name: str, records: list[Record]) -> None:
        for column in zip(*map(self.texts, records), strict=True):
            require_readable(name, [text for text in column if text], self.tokenizer)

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
