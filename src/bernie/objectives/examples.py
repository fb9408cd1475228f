"""A step's examples while objectives work on them: flat arrays, so that no work is per token."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import CLS_POSITION, MLM, Ints, Sequence, Target, ranges
from bernie.data.tokenizer import Tokenizer

NO_LABEL = -1


@dataclass
class Examples:
    """Examples end to end, each of one or more parts between the model's special tokens."""

    lengths: Ints  # [examples]
    tokens: Ints  # [tokens], like the next three; before masking
    inputs: Ints  # after masking
    offsets: Ints  # where each token lies in its source; -1 at special tokens
    type_ids: Ints  # the number of the part, or 0 throughout if the model has one token type
    roles: bool = False  # `type_ids` were changed to dialogue roles
    labels: dict[str, Ints] = field(default_factory=dict)  # by head, one per example
    token_labels: dict[str, Ints] = field(default_factory=dict)  # by head, one per token
    bag: Ints | None = None  # one per token: masked-LM labels that the first token predicts

    @classmethod
    def join(
        cls, tokenizer: Tokenizer, ids: Ints, starts: Ints, ends: Ints, numbered: bool = False
    ) -> "Examples":
        """Part j of example i is `ids[starts[i, j]:ends[i, j]]`. Empty parts are left out.

        With `numbered`, `type_ids` are the parts' numbers whatever the model's template says.
        """
        sizes, template = ends - starts, tokenizer.template
        first = np.broadcast_to(np.arange(sizes.shape[1]) == 0, sizes.shape)
        leading = np.where(first, 1, (sizes > 0) * (template.separators - 1))  # special tokens
        slots = leading + sizes + (sizes > 0)
        part = np.repeat(np.arange(slots.size), slots.ravel())
        within = ranges(slots.ravel()) - leading.ravel()[part]
        text = (within >= 0) & (within < sizes.ravel()[part])
        offsets = np.where(text, starts.ravel()[part] + within, -1)
        tokens = np.where((within < 0) & first.ravel()[part], tokenizer.cls, tokenizer.sep)
        tokens[text] = ids[offsets[text]]
        type_ids = part % sizes.shape[1] * (numbered or template.typed)
        return cls(slots.sum(1), tokens, tokens.copy(), offsets, type_ids)

    @property
    def is_text(self) -> NDArray[np.bool_]:
        return self.offsets >= 0

    @property
    def owners(self) -> Ints:
        """For each token, the number of its example."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def labelled(self, head: str) -> tuple[Ints, Ints]:
        """The head's labels, and for each the number of its example."""
        if head in self.labels:
            return self.labels[head], np.arange(len(self.lengths))
        arrays = [self.token_labels.get(head), self.bag if head == MLM else None]
        labels = np.array([own for own in arrays if own is not None], int).ravel()
        return labels[labels != NO_LABEL], np.resize(self.owners, len(labels))[labels != NO_LABEL]

    def spans(self) -> list[slice]:
        """Where each example lies in the arrays."""
        return [slice(*span) for span in pairwise([0, *np.cumsum(self.lengths).tolist()])]

    def sequences(self, task_id: int) -> list[Sequence]:
        """What the model is fed. An example with nothing to predict would only cost time."""
        sequences = []
        for number, span in enumerate(self.spans()):
            targets = {
                head: Target(CLS_POSITION, labels[number : number + 1])
                for head, labels in self.labels.items()
            }
            for head, labels in self.token_labels.items():
                if len(positions := (labels[span] != NO_LABEL).nonzero()[0]):
                    targets[head] = Target(positions, labels[span][positions])
            if self.bag is not None and len(words := self.bag[span][self.bag[span] != NO_LABEL]):
                masked = targets.get(MLM, Target(words[:0], words[:0]))
                targets[MLM] = Target(
                    np.r_[CLS_POSITION.repeat(len(words)), masked.positions],
                    np.r_[words, masked.labels],
                )
            if targets:
                inputs, type_ids = self.inputs[span], self.type_ids[span]
                sequences.append(Sequence(inputs, type_ids, targets, task_id, self.roles))
        return sequences
