"""BERT's WordPiece tokenizer, with offsets into the untouched text."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import tokenizers
from numpy.typing import NDArray

from bernie.data.batch import Ints, Sequence
from bernie.data.characters import CharacterTable, encode_plainly
from bernie.errors import BernieError

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
_TABLE_PAYS_FROM = 300  # characters in a call


@dataclass(frozen=True)
class TokenizerSettings:
    lowercase: bool = True
    strip_accents: bool | None = None  # None follows `lowercase`
    split_chinese: bool = True
    added: tuple[str, ...] = ()  # vocabulary entries that are matched whole, before WordPiece


@dataclass(slots=True)
class Tokens:
    """One text's tokens. `text[starts[i]:ends[i]]` is the source of `ids[i]`."""

    ids: Ints
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.ids)


class Tokenizer:
    """Text is only ever text: a literal "[SEP]" in it is not the special token."""

    def __init__(self, vocabulary: list[str], settings: TokenizerSettings) -> None:
        self.vocabulary = vocabulary
        self.settings = settings
        # A repeated entry keeps its place in the list, and its last id wins.
        self.ids = {token: i for i, token in enumerate(vocabulary)}
        if missing := [token for token in SPECIAL_TOKENS if token not in self.ids]:
            raise BernieError(f"The vocabulary lacks {', '.join(missing)}: it is not BERT's kind.")
        self.special_ids = [self.ids[token] for token in SPECIAL_TOKENS]
        self.pad, self.unk, self.cls, self.sep, self.mask = self.special_ids
        self._opening, self._closing = np.array([[self.cls], [self.sep]], dtype=np.int32)
        # By id: is it a `##` piece, which continues a word?
        self.continues: NDArray[np.bool_] = np.array([t.startswith("##") for t in vocabulary])
        self.wordpiece = self.build_wordpiece()

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __reduce__(self) -> tuple[type, tuple[list[str], TokenizerSettings]]:
        return type(self), (self.vocabulary, self.settings)

    @cached_property
    def ordinary_ids(self) -> Ints:
        """The entries that may be drawn or generated: neither special nor unused."""
        used = [i for token, i in self.ids.items() if not token.startswith("[unused")]
        return np.setdiff1d(used, self.special_ids)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        """By id: is it a word, a number or a piece of one, and not punctuation or special?"""
        return np.array([token[-1:].isalnum() for token in self.vocabulary])

    def build_wordpiece(self) -> tokenizers.Tokenizer:
        settings = self.settings
        wordpiece = tokenizers.Tokenizer(tokenizers.models.WordPiece(self.ids, unk_token="[UNK]"))
        wordpiece.normalizer = tokenizers.normalizers.BertNormalizer(
            handle_chinese_chars=settings.split_chinese,
            strip_accents=settings.strip_accents,
            lowercase=settings.lowercase,
        )
        wordpiece.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
        wordpiece.add_tokens(list(settings.added))
        return wordpiece

    def encode(self, texts: list[str]) -> list[Tokens]:
        """Tokenize each text whole, without special tokens."""
        if sum(map(len, texts)) < _TABLE_PAYS_FROM or self._table is None:
            return [Tokens(*encode_plainly(self.wordpiece, text)) for text in texts]
        return [Tokens(*encoded) for encoded in self._table.encode(texts)]

    @cached_property
    def _table(self) -> CharacterTable | None:
        added = self.settings.added
        if any(character.isspace() for token in added for character in token):
            return None
        return CharacterTable(self.wordpiece, self.unk, added)

    def join(self, parts: Iterable[Ints]) -> Sequence:
        """`[CLS] a [SEP] b [SEP] ...`, where part n and its `[SEP]` have type id n."""
        pieces: list[Ints] = [self._opening]
        for part in parts:
            pieces += part, self._closing
        ids = np.concatenate(pieces, dtype=np.int32, casting="unsafe")
        type_ids, start = np.zeros(len(ids), dtype=np.int32), 1
        for number, part in enumerate(pieces[1:-2:2], 1):
            start += len(part) + 1
            type_ids[start:] = number
        return Sequence(ids, type_ids)
