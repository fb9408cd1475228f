"""What the model is fed: sequences, the heads that read them, and the packed batch."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bernie import parts

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]

MLM = "mlm"  # the head that every masking objective shares
NEXT_SENTENCE = "next-sentence"
LM = "lm"  # the generation tower's
RELATION = "relation"  # of a triple, where it is masked
TASK = "task"  # the fine-tuned head
CLS_POSITION = np.zeros(1, dtype=np.int64)


@dataclass(frozen=True)
class Head:
    """An output layer, declared as data by a task or an objective.

    `kind` names a file in `bernie.nn.heads`, and `loss` one in `bernie.losses`. Either may be a
    class of your own instead.
    """

    kind: str
    size: int = 0  # outputs in a row; a head over the vocabulary has one for each entry
    loss: str = "softmax"
    # A sequence has one row and one label, the mean over its positions, and not one for each.
    per_sequence: bool = False

    def __post_init__(self) -> None:
        for role in ("kind", "loss"):
            if isinstance(part := getattr(self, role), type):
                object.__setattr__(self, role, parts.chosen(part))
        if self.kind in ("pooled", "mean"):
            object.__setattr__(self, "per_sequence", True)


# Every model has these two, which have no weights and give the encoder's own vectors.
HIDDEN, MEAN = "_hidden", "_mean"
VECTOR_HEADS = {HIDDEN: Head("token", loss="squared"), MEAN: Head("mean")}


@dataclass(eq=False, slots=True)
class LongText:
    """A training record of several windows, whose logits are pooled before its loss is taken."""

    shares: Floats  # of its tokens, in each window


@dataclass(slots=True)
class Target:
    """Where a head reads a sequence and, in training, what it should say there."""

    positions: Ints  # ascending
    labels: NDArray | None = None  # one entry per output row
    weight: float = 1.0  # of each row in the head's mean loss
    window_of: tuple[LongText, int] | None = None  # the record, and this window's number in it


@dataclass(slots=True)
class Sequence:
    """One input of the encoder, special tokens included."""

    ids: Ints
    type_ids: Ints
    targets: dict[str, Target] = field(default_factory=dict)  # by head name
    task_id: int = 0
    roles: bool = False  # `type_ids` name dialogue roles, which have their own embedding

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def is_read(self) -> bool:
        return any(len(target.positions) for target in self.targets.values())


@dataclass(slots=True)
class HeadTargets:
    """The targets of one head across a batch."""

    counts: Ints  # of positions, in each sequence that has the head
    rows: Ints  # those positions, as indices into `Batch.output_rows`
    labels: NDArray | None
    weights: Floats  # per sequence


@dataclass(slots=True)
class Batch:
    """Sequences laid end to end, without padding. Only attention sees the boundaries."""

    lengths: Ints  # [sequences]
    ids: Ints  # [tokens], like the next four
    positions: Ints
    type_ids: Ints
    task_ids: Ints
    roles: NDArray[np.bool_]
    output_rows: Ints  # the tokens that some head reads; the last layer computes no others
    output_counts: Ints  # [sequences]
    targets: dict[str, HeadTargets]


def pack(sequences: list[Sequence]) -> Batch:
    lengths = np.array([len(sequence) for sequence in sequences])
    ends = lengths.cumsum()
    starts = ends - lengths
    by_head = {
        name: _gather_targets(sequences, name, starts)
        for name in dict.fromkeys(name for sequence in sequences for name in sequence.targets)
    }
    is_output = np.zeros(ends[-1], dtype=np.bool_)
    for targets in by_head.values():
        is_output[targets.rows] = True
    (output_rows,) = is_output.nonzero()
    for targets in by_head.values():
        targets.rows = output_rows.searchsorted(targets.rows)
    return Batch(
        lengths=lengths,
        ids=np.concatenate([sequence.ids for sequence in sequences], dtype=np.int64),
        positions=ranges(lengths),
        type_ids=np.concatenate([sequence.type_ids for sequence in sequences], dtype=np.int64),
        task_ids=np.array([sequence.task_id for sequence in sequences]).repeat(lengths),
        roles=np.array([sequence.roles for sequence in sequences]).repeat(lengths),
        output_rows=output_rows,
        output_counts=output_rows.searchsorted(ends) - output_rows.searchsorted(starts),
        targets=by_head,
    )


def _gather_targets(sequences: list[Sequence], name: str, starts: Ints) -> HeadTargets:
    owners = np.array([i for i, sequence in enumerate(sequences) if name in sequence.targets])
    targets = [sequence.targets[name] for sequence in sequences if name in sequence.targets]
    counts = np.array([len(target.positions) for target in targets])
    positions = np.concatenate([target.positions for target in targets], dtype=np.int64)
    labels = [target.labels for target in targets if target.labels is not None]
    return HeadTargets(
        counts=counts,
        rows=positions + starts[owners].repeat(counts),
        labels=np.concatenate(labels) if labels else None,
        weights=np.array([target.weight for target in targets], dtype=np.float32),
    )


def ranges(counts: Ints) -> Ints:
    """0..n-1 for each n, end to end."""
    return np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)


def leading(sequences: list[Sequence], tokens: float) -> list[Sequence]:
    """The first few, up to the one that reaches so many tokens."""
    return sequences[: 1 + np.searchsorted(np.cumsum([len(s) for s in sequences]), tokens)]


def deal(numbers: Iterable[int], sequences: list[Sequence], count: int) -> list[list[int]]:
    """These sequences in `count` shares: the longest first, each to the one with fewest tokens."""
    shares: list[list[int]] = [[] for _ in range(count)]
    tokens = [0] * count
    for number in sorted(numbers, key=lambda i: -len(sequences[i])):
        emptiest = tokens.index(min(tokens))
        shares[emptiest].append(number)
        tokens[emptiest] += len(sequences[number])
    return shares


def split_by_tokens(sequences: list[Sequence], budget: int) -> list[Ints]:
    """Indices of batches of about equal size near `budget` tokens, each of similar lengths."""
    return split_evenly(np.array([len(sequence) for sequence in sequences]), budget)


def split_evenly(lengths: Ints, budget: int) -> list[Ints]:
    if not len(lengths):
        return []
    order = np.argsort(-lengths, kind="stable")
    ends = lengths[order].cumsum()
    if ends[-1] <= budget:
        return [order]
    count = -(-ends[-1] // budget)
    middles = ends - lengths[order] / 2
    return np.split(order, np.flatnonzero(np.diff(middles * count // ends[-1])) + 1)
