"""Exact offsets and word starts, for tokenizers whose tokens hold spaces or parts of characters.

Byte-level BPE and SentencePiece put the space before a word into its first token, have tokens of
white space alone, and do not mark the pieces that continue a word. So words are found in the text.
"""

import re
import unicodedata
from functools import cache

import numpy as np
import tokenizers
from numpy.typing import NDArray

from bernie.data.spacing import CJK

_UNSPACED = re.compile(f"{CJK.pattern}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # and Thai, etc.
_JOINER = "\u200d"  # makes one emoji of two
_SKIN_TONES = "\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff"


def align(
    text: str, encoding: tokenizers.Encoding, space: str
) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """The ids, starts and ends as [3, tokens], and for each token whether it starts a word.

    `space` is how the tokens spell one. No span begins or ends with white space, so a token of
    white space alone has an empty span. The tokens that share a character each span all of it, and
    belong to one word.
    """
    starts: list[int] = []
    ends: list[int] = []
    word_starts: list[bool] = []
    covered, after_space = 0, False
    for token, (start, end) in zip(encoding.tokens, encoding.offsets, strict=True):
        is_space = token == space and text[start:end] != token
        source = "" if is_space else text[start:end].lstrip()
        start, end = end - len(source), end - len(source) + len(source.rstrip())
        opens = bool(source) and (not covered or (start >= covered and _is_boundary(text, start)))
        if not source:
            start = end = covered
        elif opens and after_space and not token.startswith(space):
            # The vocabulary has no token for the space and the word's beginning together. Taggers
            # are trained to label such a word at its space.
            starts[-1], ends[-1], word_starts[-1], opens = start, start, True, False
        covered, after_space = max(covered, end), is_space
        starts.append(start)
        ends.append(covered)
        word_starts.append(opens)
    return np.array([encoding.ids, starts, ends], np.int32), np.array(word_starts, np.bool_)


def _is_boundary(text: str, offset: int) -> bool:
    before, after = text[offset - 1], text[offset]
    if before.isspace():
        return True
    if before == _JOINER or _modifies(after):
        return False
    return not (is_letter(before) and is_letter(after))


@cache
def _modifies(character: str) -> bool:
    """Is it part of the character before it, as an accent is?"""
    return unicodedata.category(character)[0] == "M" or character in _JOINER + _SKIN_TONES


@cache
def is_letter(character: str) -> bool:
    """Or a digit, in a script that puts spaces between words. In others, any token is a word."""
    return unicodedata.category(character)[0] in "LMN" and not _UNSPACED.match(character)
