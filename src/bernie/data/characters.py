"""Text as arrays of code points, and a WordPiece encoder that works on them.

The `tokenizers` library tracks an alignment for every byte, which is slow, above all in Chinese.
But spaces, punctuation and Chinese characters end a word whatever stands around them. So those
are looked up in a table, and the library sees each distinct run between them only once.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import filterfalse, pairwise

import numpy as np
import tokenizers
from numpy.typing import NDArray

from bernie.data.batch import Ints

# Entries of the table, besides the id of a character that is a token on its own.
_SPACE, _IN_RUN, _UNSEEN = -1, -2, -3
_BLOCK_CHARS = 1 << 21
_MAX_RUNS = 100_000
_TOKEN_BYTES = 12  # id, start and end


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def slices(text: str, starts: Ints, ends: Ints) -> list[str]:
    """Spans that hold no line feed. One `split` makes strings much faster than slicing does."""
    sizes = ends - starts + 1
    stops = np.cumsum(sizes)
    indices = np.repeat(ends + 1 - stops, sizes) + np.arange(sizes.sum())
    codes = code_points(text).take(indices, mode="clip")
    codes[stops - 1] = ord("\n")
    return codes.tobytes().decode("utf-32-le").split("\n")[:-1]


def joined_starts(texts: list[str]) -> Ints:
    """Where each text, and one more, starts when they are joined by single characters."""
    return np.append(0, np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1))


def _localize(encoded: NDArray[np.int32], texts: list[str]) -> Ints:
    """Count the offsets of joined texts from each text's own start, and give its token bounds."""
    starts = joined_starts(texts)
    bounds = np.searchsorted(encoded[1], starts)
    encoded[1:] -= np.repeat(starts[:-1], np.diff(bounds))
    return bounds


def encode_plainly(wordpiece: tokenizers.Tokenizer, text: str) -> NDArray[np.int32]:
    """The library's own result: ids, starts and ends as [3, tokens]."""
    encoding = wordpiece.encode(text, add_special_tokens=False)
    result = np.empty((3, len(encoding)), np.int32)
    if len(encoding):
        result[0] = encoding.ids
        result[1], result[2] = zip(*encoding.offsets, strict=True)
    return result


class CharacterTable:
    """Encodes exactly as `wordpiece` does, provided that no added token holds a space."""

    def __init__(self, wordpiece: tokenizers.Tokenizer, unk: int, added: Iterable[str]) -> None:
        self.wordpiece, self.unk = wordpiece, unk
        self.in_added = set(wordpiece.normalizer.normalize_str(" ".join(added)))
        self.table = np.full(sys.maxunicode + 1, _UNSEEN, np.int32)
        self.runs: dict[str, bytes] = {}  # tokens of the runs seen lately

    def encode(self, texts: list[str]) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Each text's ids, starts and ends."""
        # A line break ends every token, so a block of texts is encoded as one.
        blocks = np.flatnonzero(np.diff(joined_starts(texts)[:-1] // _BLOCK_CHARS, prepend=-1))
        for first, last in pairwise([*blocks, len(texts)]):
            encoded = self._encode_one("\n".join(texts[first:last]))
            bounds = _localize(encoded, texts[first:last])
            ids, starts, ends = encoded
            yield from ((ids[a:b], starts[a:b], ends[a:b]) for a, b in pairwise(bounds.tolist()))

    def _encode_one(self, text: str) -> NDArray[np.int32]:
        entries = self._look_up(code_points(text))
        edges = np.flatnonzero(np.diff(entries == _IN_RUN, prepend=False, append=False))
        run_starts = edges[::2]
        run_counts, pieces = self._encode_runs(slices(text, run_starts, edges[1::2]))
        counts = (entries >= 0).astype(np.int32)  # of the tokens that each character brings
        counts[run_starts] = run_counts
        starts = np.repeat(np.arange(len(text), dtype=np.int32), counts)
        result = np.stack([entries[starts], starts, starts + 1])
        in_runs = np.flatnonzero(result[0] == _IN_RUN)
        pieces[1:] += starts[in_runs]
        result[:, in_runs] = pieces
        return result

    def _encode_runs(self, runs: list[str]) -> tuple[Ints, NDArray[np.int32]]:
        """Each run's number of tokens, and all of those with offsets from their run's start."""
        if len(self.runs) > _MAX_RUNS:
            self.runs = {}  # replaced, not cleared: another thread may be reading it
        known = self.runs
        if new := list(filterfalse(known.__contains__, dict.fromkeys(runs))):
            pieces = encode_plainly(self.wordpiece, " ".join(new))
            bounds = _localize(pieces, new)
            packed = pieces.T.tobytes()
            parts = (packed[start:end] for start, end in pairwise((bounds * _TOKEN_BYTES).tolist()))
            known.update(zip(new, parts, strict=True))
        found = list(map(known.__getitem__, runs))
        counts = np.fromiter(map(len, found), np.intp, len(found)) // _TOKEN_BYTES
        return counts, np.frombuffer(bytearray().join(found), np.int32).reshape(-1, 3).T

    def _look_up(self, codes: NDArray[np.uint32]) -> NDArray[np.int32]:
        entries = self.table.take(codes)
        unseen = entries == _UNSEEN
        if not unseen.any():
            return entries
        for code in np.unique(codes[unseen]).tolist():
            self.table[code] = self._classify(chr(code))
        return self.table.take(codes)

    def _classify(self, character: str) -> int:
        """Ask the library, so that the table follows its settings and its Unicode version."""
        probe = self.wordpiece.normalizer.normalize_str(f"a{character}a")
        words = [word for word, _ in self.wordpiece.pre_tokenizer.pre_tokenize_str(probe)]
        if words == ["a", "a"]:
            return _SPACE
        if words != ["a", character, "a"] or character in self.in_added:
            return _IN_RUN
        known = self.wordpiece.token_to_id(character)
        return self.unk if known is None else known
