"""From tokens back to text, spaced as Chinese and English are written."""

import re

# Han, kana, and their punctuation and full-width forms: scripts that are written unspaced.
CJK = re.compile(
    "[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]"
)
_CLOSERS, _OPENERS, _JOINERS = ".,;:!?%)]}”…", "([{$£€#“‘", "-/_@"
_APOSTROPHES, _CONTRACTIONS = "'’", ("s", "t", "re", "ve", "ll", "d", "m")


def spaced(text: str) -> str:
    """As it stands in running text: after a space, unless its script has none."""
    return text if CJK.match(text) else f" {text}"


class Speller:
    """Gives each token's text as it comes, so that output can be streamed."""

    def __init__(self, before: str = "") -> None:
        self.tail = before[-5:]
        self.quoting = before.count('"') % 2 == 1

    def __call__(self, token: str) -> str:
        piece = token[2:] if token.startswith("##") else " " * self._spaced(token) + token
        self.quoting ^= token == '"'
        self.tail = (self.tail + piece)[-5:]
        return piece

    def _spaced(self, token: str) -> bool:
        last, first = self.tail[-1:], token[0]
        if not last.strip() or CJK.search(last + first):
            return False
        if self.quoting and '"' in (last, first):
            return False
        # After a year, a stop or a comma is punctuation; so is a comma before no three digits.
        if first.isdecimal() and re.search(r"(?<!\d)\d{1,3}[.,:]$", self.tail):
            return last == "," and len(token) != 3
        if last in _APOSTROPHES:
            return token not in _CONTRACTIONS
        # Half-width punctuation inside Chinese text takes no space either.
        if CJK.match(self.tail[-2:]) and not last.isalnum():
            return False
        return first not in _CLOSERS + _APOSTROPHES + _JOINERS and last not in _OPENERS + _JOINERS
