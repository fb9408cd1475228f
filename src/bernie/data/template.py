"""Where a model wants its special tokens: `[CLS] a [SEP] b [SEP]`, or `<s> a </s></s> b </s>`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import tokenizers

from bernie.data.batch import Ints, Sequence
from bernie.data.wordpiece import SpecialTokens
from bernie.errors import BernieError


@dataclass(frozen=True)
class Template:
    cls: int
    sep: int
    separators: int = 1  # between two texts
    typed: bool = True  # text n has type id n; otherwise all have 0

    @classmethod
    def of(cls, backend: tokenizers.Tokenizer, opening: int, closing: int) -> Self:
        """Learned from what the library makes of a text and a pair."""
        text = np.array(backend.encode("a", add_special_tokens=False).ids)
        single, pair = backend.encode("a"), backend.encode("a", "a")
        separators = len(pair) - 2 * len(text) - 2
        template = cls(opening, closing, separators, typed=any(pair.type_ids))
        for wanted, parts in (single, [text]), (pair, [text, text]):
            made = template.join(parts)
            if (made.ids.tolist(), made.type_ids.tolist()) != (wanted.ids, wanted.type_ids):
                raise BernieError(
                    f"The post_processor in tokenizer.json writes {' '.join(wanted.tokens)}, with "
                    f"the type ids {wanted.type_ids}.\nBernie follows only BERT's and RoBERTa's "
                    "templates, which open with one special token and end each text with another."
                )
        return template

    def overhead(self, texts: int = 1) -> int:
        """How many special tokens a sequence of so many texts has."""
        return 2 + (texts - 1) * self.separators

    def second_start(self, first_length: int) -> int:
        """The position at which the second text of a pair starts."""
        return 1 + first_length + self.separators

    def join(self, parts: Iterable[Ints]) -> Sequence:
        """A text's type id also covers the one separator that ends it."""
        pieces: list[Any] = []
        for part in parts:
            pieces += [self.sep] * self.separators if pieces else [self.cls], part
        ids = np.concatenate([*pieces, [self.sep]], dtype=np.int32, casting="unsafe")
        type_ids, end = np.zeros(len(ids), dtype=np.int32), 0
        for number in range(1, len(pieces) // 2 if self.typed else 0):
            end += len(pieces[2 * number - 2]) + len(pieces[2 * number - 1])
            type_ids[end + 1 :] = number
        return Sequence(ids, type_ids)

    def split(self, ids: Ints) -> list[Ints]:
        """The texts that `join` was given."""
        ends = np.flatnonzero(ids == self.sep)[:: self.separators]
        starts = [1, *(ends[:-1] + self.separators)]
        return [ids[start:end] for start, end in zip(starts, ends, strict=True)]

    def post_processor(self, special: SpecialTokens) -> dict[str, Any]:
        """As tokenizer.json has it."""

        def item(name: str, type_id: int = 0) -> dict[str, Any]:
            kind = "SpecialToken" if name in special else "Sequence"
            return {kind: {"id": name, "type_id": type_id}}

        single = [item(special.cls), item("A"), item(special.sep)]
        second = [*[special.sep] * (self.separators - 1), "B", special.sep]
        return {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, *(item(name, int(self.typed)) for name in second)],
            "special_tokens": {
                token: {"id": token, "ids": [number], "tokens": [token]}
                for token, number in ((special.cls, self.cls), (special.sep, self.sep))
            },
        }
