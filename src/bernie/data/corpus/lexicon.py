"""Find the user's entities and phrases in text, whatever their case and width."""

import re
import unicodedata

from bernie.data.batch import Ints
from bernie.data.characters import code_points
from bernie.data.corpus.trie import Trie

_FULL_WIDTH = re.compile("[！-～\xa0\u3000İ]")


def _folded(text: str) -> Ints:
    """Lower case and half width, character for character so that offsets hold."""
    for wide in set(_FULL_WIDTH.findall(text)):
        text = text.replace(wide, unicodedata.normalize("NFKD", wide)[0])
    return code_points(text.lower())


class Lexicon:
    def __init__(self, entities: list[str], phrases: list[str]) -> None:
        phrase_lines, entity_lines = ("\n".join([*terms, ""]) for terms in (phrases, entities))
        self.trie = Trie(_folded(phrase_lines + entity_lines), end=ord("\n"))
        self.first_entity = phrase_lines.count("\n")

    def find(self, text: str, starts: Ints) -> tuple[Ints, Ints, Ints]:
        """Every term at these offsets, overlapping ones too: start, end, and if it is an entity."""
        starts, ends, numbers = self.trie.find(_folded(text if self.trie.levels else ""), starts)
        return starts, ends, (numbers >= self.first_entity).astype(starts.dtype)
