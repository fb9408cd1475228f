"""Learns to write a target text from a text or a pair, on ERNIE 3.0's generation tower."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import LM, Head, Sequence, Target
from bernie.data.readers.fields import TargetTexts
from bernie.data.records import LabelledSet, Record
from bernie.data.spacing import CJK
from bernie.options import DecodeOptions
from bernie.tasks.base import Encoded, Result, Task, TaskSpec
from bernie.tasks.decoding import Search
from bernie.tasks.review import Mistake, Review
from bernie.tasks.whole_text import has_pairs

_WORD = re.compile(rf"{CJK.pattern}(?<=\w)|(?:(?!{CJK.pattern})\w)+")


class Generate(Task):
    """`[CLS] text [SEP] pair [SEP] target [SEP]`, of any length: the model reads it in chunks.

    The target, and the `[SEP]` before it, have type id 1 if the model has token types.
    """

    fields = TargetTexts
    metric = "rouge_l"
    base_lr = 1e-4
    head_name = LM

    class Settings(Task.Settings):
        max_answer: int = 30  # tokens

    settings: Settings

    @property
    def max_new_tokens(self) -> int:
        return self.settings.max_answer

    @classmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        # No token is shorter than a character.
        longest = max(len(record.label or "") for record in data.records)
        return TaskSpec(data.task, pair=has_pairs(data), max_answer=longest + 1)

    @classmethod
    def head(cls, spec: TaskSpec) -> Head:
        return Head("next")

    def texts(self, record: Record) -> tuple[str | None, ...]:
        return record.text, record.pair, record.label

    def split_key(self, record: Record) -> Any:
        return max(record.text, record.pair or "", key=len)

    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]:
        parts = [
            [text for text in (r.text, r.pair, r.label if labelled else None) if text is not None]
            for r in records
        ]
        tokens = iter(self.tokenizer.encode([text for texts in parts for text in texts]))
        encoded = []
        for texts in parts:
            own = [next(tokens).ids for _ in texts]
            # The prompt ends with one separator, whatever stands between two texts.
            ids = self.tokenizer.join(own[:-1] if labelled else own).ids
            start = len(ids) - 1
            if labelled:
                ids = np.concatenate([ids, own[-1], ids[-1:]])
            inputs = ids[:-1] if labelled else ids
            is_target = (np.arange(len(inputs)) >= start) & self.tokenizer.template.typed
            sequence = Sequence(inputs, is_target.astype(np.int32))
            if labelled:
                sequence.targets[LM] = Target(np.arange(start, len(sequence)), ids[start + 1 :])
            encoded.append(Encoded([sequence]))
        return encoded

    def run(self, backend: Backend, sequences: list[Sequence]) -> list[Any]:
        return Search(backend, self.tokenizer, DecodeOptions(), self.max_new_tokens).complete(
            sequences
        )

    def decode_all(
        self, records: list[Record], encoded: list[Encoded], outputs: list[list[Any]]
    ) -> Iterator[Result]:
        for (ids,) in outputs:
            yield {"output": "".join(map(self.tokenizer.detokenizer(), ids))}

    def gold(self, record: Record) -> Any:
        return record.label

    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]:
        pairs = zip(records, results, strict=True)
        return {"rouge_l": float(np.mean([rouge_l(p["output"], self.gold(r)) for r, p in pairs]))}

    def review(self, records: list[Record], results: list[Result]) -> Review:
        return Review(
            [
                Mistake(1 - score, r.where, r.text, r.pair, self.gold(r), result["output"])
                for r, result in zip(records, results, strict=True)
                if (score := rouge_l(result["output"], self.gold(r))) < 1
            ],
            free_text=True,
        )


def rouge_l(output: str, gold: str) -> float:
    """F1 of the longest common subsequence of words and Chinese characters, ignoring case."""
    a, b = (np.array(_WORD.findall(text.lower()), dtype=object) for text in (output, gold))
    lengths = np.zeros(len(b) + 1, dtype=np.int64)
    for word in a:
        lengths[1:] = np.maximum.accumulate(np.maximum(lengths[1:], lengths[:-1] + (b == word)))
    return 2 * int(lengths[-1]) / max(1, len(a) + len(b))
