"""Turn documents into a chunk of the store: tokens, their flags, and the boundaries."""

import hashlib
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Ints, ranges
from bernie.data.characters import code_points, joined_starts, slices
from bernie.data.corpus import store
from bernie.data.corpus.lexicon import Lexicon
from bernie.data.corpus.words import chinese_word_starts, find_units
from bernie.data.sentences import LINE_BREAKS, split_sentences
from bernie.data.spacing import spaced
from bernie.data.tokenizer import Tokenizer, Tokens

Mask = NDArray[np.bool_]


class Annotator:
    """With `turns`, each line is one sentence and each document one paragraph."""

    def __init__(
        self, tokenizer: Tokenizer, entities: list[str], phrases: list[str], turns: bool
    ) -> None:
        self.tokenizer, self.lexicon, self.turns = tokenizer, Lexicon(entities, phrases), turns

    def __call__(self, documents: list[str]) -> store.Chunk:
        # One text for all, so that the work is done in a few array operations.
        text = "\n".join(documents)
        codes = code_points(text)
        breaks = np.flatnonzero(np.isin(codes, code_points(LINE_BREAKS), kind="table"))
        sentence_offsets = line_offsets = np.append(0, breaks)
        if not self.turns:
            sentence_offsets = np.fromiter((start for start, _ in split_sentences(text)), np.intp)
        document_offsets = joined_starts(documents)
        tokens = self._encode(text, np.union1d(sentence_offsets, document_offsets[:-1]))
        opens = tokens.word_starts
        opens[1:] &= tokens.starts[1:] >= tokens.ends[:-1]  # one character may give several tokens
        heads = np.flatnonzero(opens)
        head_starts = tokens.starts[heads]

        def first_tokens(offsets: Ints) -> Ints:
            """The first token that starts a word at or after each character offset."""
            return np.append(heads, len(tokens))[np.searchsorted(head_starts, offsets)]

        def nonempty(offsets: Ints) -> Ints:
            return np.setdiff1d(first_tokens(offsets), [len(tokens)])

        bounds = first_tokens(document_offsets)
        kept = np.flatnonzero(np.diff(bounds))
        sentences, lines = nonempty(sentence_offsets), nonempty(line_offsets)
        document_starts = np.searchsorted(sentences, bounds[kept])
        hashes = (hashlib.sha256(documents[number].encode()).digest()[:8] for number in kept)
        flags, listed = self._flags(text, tokens, opens, sentences)
        return store.Chunk(
            ids=tokens.ids,
            flags=flags | _capitals(codes, tokens, opens),
            sentence_starts=sentences,
            paragraph_starts=np.union1d(_paragraphs(sentences, lines), document_starts),
            document_starts=document_starts,
            hashes=np.frombuffer(b"".join(hashes), "<u8"),
            listed=listed,
        )

    def _encode(self, text: str, sentence_offsets: Ints) -> Tokens:
        """Where white space is part of tokens, each sentence is read alone, after one space.

        Otherwise the line break after a paragraph, or the lack of a space before its first word,
        would give away the answer to objectives that ask for the order of sentences.
        """
        if self.tokenizer.is_wordpiece:
            return self.tokenizer.encode([text])[0]
        text = text.translate(dict.fromkeys(map(ord, LINE_BREAKS), " "))
        cuts = pairwise([*sentence_offsets.tolist(), len(text)])
        sources = [(start, text[start:end].rstrip()) for start, end in cuts]
        sentences = [spaced(source.lstrip()) for _, source in sources]
        columns = []
        for (start, source), sentence, tokens in zip(
            sources, sentences, self.tokenizer.encode(sentences), strict=True
        ):
            shift = start + len(source) - len(sentence)
            rows = [tokens.ids, tokens.starts + shift, tokens.ends + shift, tokens.word_starts]
            columns.append(np.stack(rows)[:, np.cumsum(tokens.word_starts) > 0])
        ids, starts, ends, word_starts = np.concatenate(columns, axis=1)
        return Tokens(ids, starts, ends, word_starts.astype(np.bool_))

    def _flags(
        self, text: str, tokens: Tokens, opens: Mask, sentences: Ints
    ) -> tuple[NDArray[np.uint8], int]:
        """The flags of words and units, and how many of the units are listed terms."""
        outside_chinese_word = chinese_word_starts(text).take(tokens.starts, mode="clip")
        opens_word = np.append(opens & outside_chinese_word, True)
        opens_word[sentences] = True
        words = np.flatnonzero(opens_word)  # ends with the number of tokens
        starts, ends = tokens.starts[words[:-1]], tokens.ends[words[1:] - 1]
        spelled = slices(text.replace("\n", " "), starts, ends)
        first, last, is_entity = find_units(spelled, np.searchsorted(words, sentences))

        flags = opens_word.astype(np.uint8) * np.uint8(store.WORD_START)
        listed = self._listed_units(text, tokens, opens, opens_word, sentences)
        _mark(flags, *listed)
        taken = np.append(0, np.cumsum(flags > store.WORD_START))
        free = taken[words[first]] == taken[words[last]]
        _mark(flags, words[first[free]], words[last[free]], is_entity[free])
        return flags[:-1], len(listed[0])

    def _listed_units(
        self, text: str, tokens: Tokens, opens: Mask, opens_word: Mask, sentences: Ints
    ) -> tuple[Ints, Ints, Ints]:
        """The lexicon's terms as token spans. The leftmost wins an overlap, then the longest."""
        heads, tails = np.flatnonzero(opens), np.flatnonzero(np.roll(opens, -1))
        starts, ends, is_entity = self.lexicon.find(text, tokens.starts[heads])
        if not len(starts):
            return starts, ends, is_entity
        starting, ending = np.full((2, len(text) + 1), -1, np.int32)
        starting[tokens.starts[heads]], ending[tokens.ends[tails]] = heads, tails + 1
        first, last = starting[starts], ending[ends]
        usable = last > first
        usable &= np.searchsorted(sentences, first, "right") == np.searchsorted(sentences, last)
        # A term of one character would break up every word that holds it.
        usable &= (ends - starts > 1) | (opens_word[first] & opens_word[last])
        order = np.flatnonzero(usable)
        order = order[np.lexsort((-last[order], first[order]))]
        candidates = (column.tolist() for column in (order, first[order], last[order]))
        chosen, reached = [], 0
        for number, start, end in zip(*candidates, strict=True):
            if start >= reached:
                chosen.append(number)
                reached = end
        return first[chosen], last[chosen], is_entity[chosen]


def _mark(flags: NDArray[np.uint8], starts: Ints, ends: Ints, is_entity: Ints) -> None:
    lengths = ends - starts
    inside = np.where(is_entity, store.IN_ENTITY, store.IN_PHRASE).astype(np.uint8)
    flags[np.repeat(starts, lengths) + ranges(lengths)] |= np.repeat(inside, lengths)
    flags[starts] |= np.where(is_entity, store.ENTITY_START, store.PHRASE_START).astype(np.uint8)
    # A listed term may begin or end inside what the segmenter took for one word.
    flags[np.append(starts, ends)] |= store.WORD_START


def _capitals(codes: NDArray[np.uint32], tokens: Tokens, opens: Mask) -> NDArray[np.uint8]:
    upper = np.strings.isupper(codes[tokens.starts[opens]].view("<U1"))
    return upper[np.cumsum(opens) - 1] * np.uint8(store.CAPITALIZED)


def _paragraphs(sentences: Ints, lines: Ints) -> Ints:
    """Each line is a paragraph, but a run of one-sentence lines is one, as in BERT's layout."""
    firsts = np.searchsorted(sentences, lines)
    several = np.diff(firsts, append=len(sentences)) > 1
    return firsts[several | np.roll(several, 1)]
