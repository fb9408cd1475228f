"""Words, and the entities and phrases that they form without any lexicon.

Each word gets one letter for its kind, and units are patterns over those letters.

    e  Chinese name of a person, place, organisation or other thing
    i  Chinese idiom or set expression
    n  Chinese noun           a  Chinese adjective
    C  capitalized word       w  other content word
    o  a word that may join the parts of a name
    <  《    >  》    -  hyphen or name dot    ^  start of a sentence    .  anything else
"""

import re
import sys
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bernie.data.batch import Ints
from bernie.data.characters import code_points
from bernie.data.sentences import HAN

_HAN_RUN = re.compile(f"[{HAN}]+")
_KIND_OF_TAG = {
    **dict.fromkeys(["nr", "nrt", "nrfg", "ns", "nt", "nz"], "e"),
    **dict.fromkeys(["i", "l"], "i"),
    **dict.fromkeys(["n", "vn", "an", "j"], "n"),
    **dict.fromkeys(["a", "b"], "a"),
}
_KIND_OF_MARK = {"《": "<", "》": ">", "-": "-", "·": "-", "of": "o", "de": "o", "von": "o"}
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those some any each every no all both either neither such other
        another many much more most few several less own same i me my we us our you your he him his
        she her it its they them their who whom whose which what there here itself themselves
        about above across after against along among around as at before behind below between beyond
        by despite down during for from in including into like near of off on onto out over per
        since through throughout to toward towards under until up upon via with within without
        and or but nor so yet if because although though while whereas unless whether than when
        where why how however therefore thus then also too very not only just even still now often
        never always already again ever almost rather quite later once yes oh please instead
        am is are was were be been being have has had having do does did can could may might must
        shall should will would become becomes became s t d m ll re ve don didn doesn isn""",
    )
)
# A title in 《》 and names, then phrases. A lone capital that opens a sentence says nothing.
_UNIT = re.compile(
    r"""(?=[^.^]|(?<=<))
    ( (?<=<)[^<>^]{1,8}(?=>) | e(?:-e){0,3} | C(?:[-o]?C){1,5} | (?<!\^)C
    | i | [an]n{1,2} | w(?:-?w){1,2} )""",
    re.VERBOSE,
)


def chinese_word_starts(text: str) -> NDArray[np.bool_]:
    """For each character: False if it continues a Chinese word."""
    result = np.ones(len(text), np.bool_)
    # Only the Chinese is segmented, so that a few characters among English cost little.
    if runs := _HAN_RUN.findall(text):
        import rjieba  # loads its dictionary

        joined = " ".join(runs)
        lengths = np.fromiter(map(len, rjieba.cut(joined)), np.intp)
        opens = np.zeros(len(joined), np.bool_)
        opens[np.cumsum(lengths) - lengths] = True
        result[_han_table().take(code_points(text))] = opens[code_points(joined) != ord(" ")]
    return result


@cache
def _han_table() -> NDArray[np.bool_]:
    table = np.zeros(sys.maxunicode + 1, np.bool_)
    for first, last in zip(HAN[::3], HAN[2::3], strict=True):
        table[ord(first) : ord(last) + 1] = True
    return table


def _kind(word: str) -> str:
    if word in _KIND_OF_MARK:
        return _KIND_OF_MARK[word]
    if _HAN_RUN.match(word):
        import rjieba

        # A word's tag does not depend on its neighbours, so it is asked for once.
        tags = rjieba.tag(word)
        return _KIND_OF_TAG.get(tags[0][1], ".") if len(tags) == 1 and len(word) > 1 else "."
    acronym = len(word) > 1 and word.isupper()
    if not word[0].isalpha() or (word.lower() in _FUNCTION_WORDS and not acronym):
        return "."
    return "C" if word[0].isupper() else "w"


class _Kinds(dict[str, str]):
    """A bounded memo of `_kind`, with hits several times cheaper than `lru_cache`'s."""

    def __missing__(self, word: str) -> str:
        if len(self) > 150_000:
            self.clear()
        return self.setdefault(word, _kind(word))


_KINDS = _Kinds()


def find_units(words: list[str], sentence_starts: Ints) -> tuple[Ints, Ints, Ints]:
    """Each unit's first word, the word after its last, and whether it is an entity."""
    kinds = np.frombuffer("".join(map(_KINDS.__getitem__, words)).encode(), np.uint8)
    kinds = np.insert(kinds, sentence_starts, ord("^"))
    parts = _UNIT.split(kinds.tobytes().decode())  # gap, unit, gap, ...
    starts, ends = np.cumsum(np.fromiter(map(len, parts), np.intp))[:-1].reshape(-1, 2).T
    titles = (kinds[starts - 1] == ord("<")) & (np.append(kinds, 0)[ends] == ord(">"))
    is_entity = titles | np.isin(kinds[starts], list(b"eC"))
    marks_before = np.searchsorted(sentence_starts + np.arange(len(sentence_starts)), starts)
    return starts - marks_before, ends - marks_before, is_entity
