"""A model's tokenizer.json, run by `tokenizers`, with offsets into the untouched text."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import tokenizers
from numpy.typing import NDArray

from bernie.data.alignment import align, is_letter
from bernie.data.batch import Ints, Sequence
from bernie.data.characters import CharacterTable, encode_plainly
from bernie.data.spacing import CJK, Speller, spaced
from bernie.data.template import Template
from bernie.data.wordpiece import (
    PREFIX,
    SPECIAL_TOKENS,
    Definition,
    SpecialTokens,
    TokenizerSettings,
    added_token,
    settings_of,
    wordpiece_definition,
)
from bernie.errors import BernieError

__all__ = ["SPECIAL_TOKENS", "Tokenizer", "TokenizerSettings", "Tokens"]

_TABLE_PAYS_FROM = 300  # characters in a call


@dataclass(slots=True)
class Tokens:
    """One text's tokens. `text[starts[i]:ends[i]]` is the source of `ids[i]`, without its spaces.

    Several tokens may share a character, and a token of white space has an empty span. So a span
    of the text should be made of whole words.
    """

    ids: Ints
    starts: Ints
    ends: Ints
    word_starts: NDArray[np.bool_]  # is this the first token of a word or a punctuation mark?

    def __len__(self) -> int:
        return len(self.ids)

    def word_edges(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """For each token: may a span of whole words start with it, and may one end with it?"""
        (visible,) = (self.starts < self.ends).nonzero()
        words = self.word_starts.cumsum()[visible]
        may_start, may_end = np.zeros((2, len(self)), np.bool_)
        may_start[visible[words.searchsorted(words)]] = True
        may_end[visible[words.searchsorted(words, "right") - 1]] = True
        return may_start, may_end


class Tokenizer:
    """Text is only ever text: a literal "[SEP]" in it is not the special token.

    `vocabulary` spells each id. `definition` is the contents of a tokenizer.json, or the flags
    from which BERT's is made.
    """

    def __init__(
        self,
        vocabulary: list[str],
        definition: Definition | TokenizerSettings,
        special: SpecialTokens = SPECIAL_TOKENS,
    ) -> None:
        self.vocabulary, self.special = vocabulary, special
        self.ids = {token: i for i, token in enumerate(vocabulary)}
        if missing := [token for token in special if token not in self.ids]:
            raise BernieError(
                f"The vocabulary lacks {', '.join(missing)}, which an encoder needs.\n"
                "Other spellings go in tokenizer_config.json, under keys such as mask_token."
            )
        self.pad, self.unk, self.cls, self.sep, self.mask = (self.ids[token] for token in special)
        if isinstance(definition, TokenizerSettings):
            definition = wordpiece_definition(vocabulary, definition, special.unk)
        self.definition = self._completed(definition)
        self._added = {token["id"]: token for token in self.definition["added_tokens"]}
        self.special_ids = [i for i, token in self._added.items() if token["special"]]
        self.bert_settings = settings_of(self.definition)
        self.backend = tokenizers.Tokenizer.from_str(json.dumps(self.definition))
        self.is_wordpiece = isinstance(self.backend.model, tokenizers.models.WordPiece)
        self.template = Template.of(self.backend, self.cls, self.sep)
        self.backend.post_processor = None  # `join` does its work, and it would move offsets
        self._keep_special_tokens_as_text()

    def _completed(self, definition: Definition) -> Definition:
        """With the special tokens marked, a template, and nothing that cuts or pads a text."""
        added = {token["content"]: token for token in definition.get("added_tokens") or ()}
        for token in self.special:
            known = added.get(token) or added_token(token, self.ids[token], special=True)
            added[token] = known | {"special": True}
        template = Template(self.cls, self.sep).post_processor(self.special)
        model = definition["model"]  # whose BPE dropout would give other tokens each time
        return definition | {
            "truncation": None,
            "padding": None,
            "added_tokens": sorted(added.values(), key=lambda token: token["id"]),
            "post_processor": definition.get("post_processor") or template,
            "model": model | {"dropout": None} if model.get("dropout") else model,
        }

    def _keep_special_tokens_as_text(self) -> None:
        self.backend.encode_special_tokens = True
        # SentencePiece also has them as ordinary pieces, so their first character is cut off.
        found = [
            f"{re.escape(token[0])}(?={re.escape(token[1:])})"
            for token in (self.vocabulary[i] for i in self.special_ids)
            if not token[0].isalnum()
            and self.backend.encode(token, add_special_tokens=False).tokens[-1:] == [token]
        ]
        if found:
            steps = tokenizers.pre_tokenizers
            split = steps.Split(tokenizers.Regex("|".join(found)), "merged_with_previous")
            own = self.backend.pre_tokenizer
            self.backend.pre_tokenizer = steps.Sequence([own, split]) if own else split

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __reduce__(self) -> tuple[type, tuple[list[str], Definition, SpecialTokens]]:
        return type(self), (self.vocabulary, self.definition, self.special)

    @property
    def lowercases(self) -> bool:
        return self.normalize("A") == self.normalize("a")

    def normalize(self, text: str) -> str:
        return self.backend.normalizer.normalize_str(text) if self.backend.normalizer else text

    def pre_tokenize(self, text: str) -> list[str]:
        """The normalized stretches of a text, each of which is cut into tokens on its own."""
        text, splitter = self.normalize(text), self.backend.pre_tokenizer
        return [word for word, _ in splitter.pre_tokenize_str(text)] if splitter else [text]

    @cached_property
    def space(self) -> str:
        """How tokens spell a space: "Ġ" in byte-level BPE, and "▁" in SentencePiece."""
        return self.pre_tokenize("a b")[-1][-2:-1] or " "

    def lowercased(self, keep_accents: bool = False) -> Self:
        """Uncased BERT strips accents too, unless they are to be kept."""
        if self.lowercases:
            return self
        own = self.definition.get("normalizer")
        if own and own["type"] == "BertNormalizer":
            accents = bool(own.get("strip_accents")) if keep_accents else own.get("strip_accents")
            return self._with(normalizer=own | {"lowercase": True, "strip_accents": accents})
        steps = [{"type": "Lowercase"}, *([own] if own else [])]
        return self._with(normalizer={"type": "Sequence", "normalizers": steps})

    def with_one_type(self) -> Self:
        """For a model that has no embedding for the second text of a pair."""
        if not self.template.typed:
            return self
        template = Template(self.cls, self.sep, self.template.separators, typed=False)
        return self._with(post_processor=template.post_processor(self.special))

    def _with(self, **steps: Any) -> Self:
        return type(self)(self.vocabulary, self.definition | steps, self.special)

    @cached_property
    def ordinary_ids(self) -> Ints:
        """The entries that may be drawn or generated: neither special nor unused."""
        used = [i for token, i in self.ids.items() if not token.startswith("[unused")]
        return np.setdiff1d(used, self.special_ids)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        """By id: is it a word, a number or a piece of one, and not punctuation or special?"""
        return np.array([token[-1:].isalnum() for token in self.vocabulary])

    @cached_property
    def continues(self) -> NDArray[np.bool_]:
        """By id: would it continue a word that came before it?"""
        if self.is_wordpiece:
            return np.array([token.startswith(PREFIX) for token in self.vocabulary])
        after_space = np.array([token.startswith(self.space) for token in self.vocabulary])
        letters = [is_letter((self.token_text(i) or " ")[0]) for i in range(len(self))]
        return ~after_space & letters

    def encode(self, texts: list[str]) -> list[Tokens]:
        """Tokenize each text whole, without special tokens."""
        if self._table is None:
            encodings = ((t, self.backend.encode(t, add_special_tokens=False)) for t in texts)
            aligned = (align(text, encoding, self.space) for text, encoding in encodings)
            return [Tokens(ids, starts, ends, firsts) for (ids, starts, ends), firsts in aligned]
        encoded: Iterable[Any]
        if sum(map(len, texts)) < _TABLE_PAYS_FROM:
            encoded = (encode_plainly(self.backend, text) for text in texts)
        else:
            encoded = self._table.encode(texts)
        return [Tokens(ids, starts, ends, ~self.continues[ids]) for ids, starts, ends in encoded]

    @cached_property
    def _table(self) -> CharacterTable | None:
        """The faster way to encode, which is exact only for BERT's own rules."""
        if (settings := self.bert_settings) is None or re.search(r"\s", "".join(settings.added)):
            return None
        return CharacterTable(self.backend, self.unk, settings.added)

    def spellings(self, terms: list[str]) -> list[list[Ints]]:
        """The ids of each term in running text: first as a sentence would open with it, and last
        as it follows other text without a space. WordPiece has one spelling for both."""
        opening = self.encode([spaced(term) for term in terms])
        if self.is_wordpiece:
            return [[tokens.ids] for tokens in opening]
        attached = self.encode([f"({term}" for term in terms])
        return [
            [first.ids, last.ids[last.ends > 1]]
            for first, last in zip(opening, attached, strict=True)
        ]

    def join(self, parts: Iterable[Ints]) -> Sequence:
        """The model's input for these texts' ids, with its special tokens and type ids."""
        return self.template.join(parts)

    def token_text(self, token: int) -> str:
        """What a token reads as on its own. A part of a character reads as U+FFFD."""
        spelling = self.vocabulary[token]
        if self.is_wordpiece:
            return spelling.removeprefix(PREFIX)
        if token in self._added:
            return spelling.strip()
        return self.backend.decode([token], skip_special_tokens=False).strip()

    def detokenizer(self, before: str = "") -> Callable[[int], str]:
        """Gives the text that each generated token adds to `before`, so that it can be streamed."""
        if self.is_wordpiece:
            spell = Speller(before)
            return lambda token: spell(self.vocabulary[token])
        stream = tokenizers.decoders.DecodeStream(skip_special_tokens=False)
        stream.step(self.backend, self.cls)  # or the first token would lose its space
        last = before[-1:]

        def step(token: int) -> str:
            nonlocal last
            if added := self._added.get(token):  # which is spelled as text, not in bytes
                piece = spaced(added["content"]) if added["lstrip"] else added["content"]
            else:
                piece = stream.step(self.backend, token) or ""
            if not last.strip() or CJK.match(last):
                piece = piece.removeprefix(" ")
            last = piece[-1:] or last
            return piece

        return step
