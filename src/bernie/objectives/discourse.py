"""ERNIE 2.0's discourse relation, mined from the corpus."""

from itertools import chain

import numpy as np

from bernie.data.batch import Ints, ranges
from bernie.data.corpus import WORD_START
from bernie.objectives.base import SentenceObjective, Unserved
from bernie.objectives.examples import Examples

# The classes, in the order of the head's outputs: changing the list spoils every saved head.
# One that is listed with a comma counts only before a comma, having other senses without.
CONNECTIVES = (
    *("但是", "但", "然而", "不过", "可是", "相反,", "否则", "尽管如此"),
    *("因此", "所以", "于是", "为此", "因而", "因为", "可见,", "结果,"),
    *("此外", "另外", "而且", "并且", "同时", "与此同时", "另一方面", "其中"),
    *("例如", "比如", "尤其是", "特别是", "事实上", "实际上", "当然", "也就是说"),
    *("首先", "其次", "然后", "随后", "此后", "此前", "最后,", "总之"),
    *("but", "however,", "yet,", "nevertheless", "nonetheless", "instead,", "still,"),
    *("in contrast,", "by contrast,", "on the other hand", "conversely", "otherwise,"),
    *("therefore", "thus,", "hence", "so,", "consequently", "as a result,", "accordingly"),
    *("also,", "and", "moreover", "furthermore", "in addition,", "additionally", "similarly,"),
    *("likewise", "meanwhile", "for example", "for instance", "in particular,", "specifically,"),
    *("in fact", "indeed", "in other words", "in general,", "first,", "initially,", "then"),
    *("later,", "subsequently", "eventually", "finally", "today,"),
)
MAX_PER_CLASS = 10_000  # as in Sileo et al.
LEVEL_CLASSES, MIN_CAP = 5, 10  # the commonest classes are cut down to one size, but not below


class Discourse(SentenceObjective):
    """Which connective opened the second of two adjacent sentences?

    Sun et al. 2020, "ERNIE 2.0", after Sileo et al. 2019, "Mining Discourse Markers". The
    connective and its comma are removed. Decided here: one fixed list serves both languages, so a
    head carries over to any corpus; a pair is passed over if its connective occurs in it again or
    another one follows; the commonest classes are thinned so that none dominates.
    """

    takes_token_losses = False
    classes = tuple(connective.rstrip(",") for connective in CONNECTIVES)

    def prepare(self) -> None:
        text = self.side.text
        spellings = self.tokenizer.spellings([name.capitalize() for name in self.classes])
        self.spellings = [forms[0] for forms in spellings]
        commas = (forms[-1] for forms in self.tokenizer.spellings(list(",，、:：")))
        self.commas = [ids for ids in commas if len(ids) and self.tokenizer.unk not in ids]
        seconds = text.openers(2, text.room(2)) + 1
        ends = text.starts[seconds + 1]
        labels, rests = self._opening(text.starts[seconds], ends)
        found = np.flatnonzero((labels >= 0) & (ends - rests > 1))
        found = found[self._opening(rests[found], ends[found])[0] < 0]
        rows = np.column_stack([seconds[found], rests[found], labels[found]])
        groups = [self._unrepeated(rows[rows[:, 2] == label]) for label in np.unique(rows[:, 2])]
        sizes = sorted((len(group) for group in groups if len(group)), reverse=True)
        if len(sizes) < 2:
            raise Unserved(
                "sentences that open with at least two different connectives, "
                'such as "However," or "因此"'
            )
        cap = max(sizes[:LEVEL_CLASSES][-1], MIN_CAP)
        self.items = np.concatenate([_thin(group, cap) for group in groups])

    def _opening(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The connective that opens each stretch of tokens, or -1, and where the rest begins."""
        ids, flags = self.side.text.ids, self.side.text.flags
        labels, rests, firsts = np.full(len(starts), -1), starts.copy(), ids[starts]
        # Longer ones come later and so win: 但是 over 但.
        for label in np.argsort([len(spelling) for spelling in self.spellings]):
            spelling = self.spellings[label]
            if self.tokenizer.unk in spelling:
                continue
            rows = np.flatnonzero(firsts == spelling[0])
            rows = rows[starts[rows] + len(spelling) < ends[rows]]
            rows = rows[self._spells(starts[rows], spelling)]
            after = starts[rows] + len(spelling)
            comma = np.zeros_like(after)  # its length, which in bytes may be several tokens
            for mark in self.commas:
                comma[self._spells(after, mark)] = len(mark)
            bare = not CONNECTIVES[label].endswith(",")
            counts = (comma > 0) | (bare & (flags[after] & WORD_START != 0))
            labels[rows[counts]], rests[rows[counts]] = label, (after + comma)[counts]
        return labels, rests

    def _spells(self, offsets: Ints, spelling: Ints) -> np.ndarray:
        tokens = self.side.text.ids.take(offsets[:, None] + np.arange(len(spelling)), mode="clip")
        return (tokens == spelling).all(axis=1)

    def _unrepeated(self, rows: Ints) -> Ints:
        """Those rows of one class whose two sentences hold the connective only once."""
        text, rows = self.side.text, _thin(rows, MAX_PER_CLASS)
        lengths = text.length(rows[:, 0] - 1, rows[:, 0] + 1)
        owners = np.repeat(np.arange(len(rows)), lengths)
        offsets = text.starts[rows[:, 0] - 1][owners] + ranges(lengths)
        name = self.classes[rows[0, 2]]
        hits = np.zeros(len(offsets), dtype=bool)  # where it ends: its spellings differ in length
        for form in chain(*self.tokenizer.spellings([name, name.capitalize()])):
            hits |= self._spells(offsets + 1 - len(form), form)
        return rows[np.bincount(owners, hits) == 1]

    def build(self, items: Ints, rng: np.random.Generator) -> tuple[Examples, Ints]:
        text, (seconds, rests, labels) = self.side.text, items.T
        starts = np.stack([text.starts[seconds - 1], rests], axis=1)
        ends = np.stack([text.starts[seconds], text.starts[seconds + 1]], axis=1)
        return Examples.join(self.tokenizer, text.ids, starts, ends), labels


def _thin(rows: Ints, count: int) -> Ints:
    """At most `count` rows, evenly spread."""
    return rows if len(rows) <= count else rows[np.arange(count) * len(rows) // count]
