"""ERNIE 1.0's dialogue language model."""

import numpy as np

from bernie.data.batch import MLM, Head, Ints
from bernie.objectives.base import SentenceObjective, Unserved
from bernie.objectives.examples import Examples
from bernie.objectives.masking import RATE, Masker, Rate
from bernie.objectives.text import starts_unit

# The turns of each pattern, counted from its first. Speakers alternate, so a turn's parity is its
# role: 0 for the query and 1 for the response. -1 is no turn.
PATTERNS = np.array([[0, 1, 2], [0, 1, 3], [0, 2, 3], [0, 1, -1]])  # QRQ, QRR, QQR, QR


class Dialogue(SentenceObjective):
    """Is a conversation real (0) or fake (1)? Its masked words are predicted as well.

    Sun et al. 2019, "ERNIE": a role embedding takes the place of the type embedding, in the
    patterns QRQ, QRR and QQR. Left open and decided here: two speakers alternate, so QRR and QQR
    skip one turn; a dialogue of two turns is QR; half are fake, with one turn replaced by a turn
    of like length from another dialogue; masking is knowledge masking; the two losses are added.
    """

    needs = "dialogues"
    takes_token_losses = False
    classes = ("real", "fake")
    types, roles = 1, 2

    def prepare(self, rate: Rate = RATE) -> None:
        text, self.masker = self.side.dialogues, Masker(self.tokenizer, rate)
        openers = text.openers(2, len(text.ids))
        first, stop = text.document(openers)
        items = []
        for number, pattern in enumerate(PATTERNS):
            turns = pattern[pattern >= 0]
            starts = openers[openers + turns[-1] < stop if len(turns) > 2 else stop - first == 2]
            fits = text.length(starts[:, None] + turns).sum(axis=1) <= text.room(len(turns))
            items.append(starts[fits] * len(PATTERNS) + number)
        self.items = np.concatenate(items)
        if not len(self.items) or not text.has_stand_ins:
            raise Unserved("two or more dialogues whose turns fit the window")

    @property
    def heads(self) -> dict[str, Head]:
        return {**super().heads, MLM: Head("vocabulary")}

    def build(self, items: Ints, rng: np.random.Generator) -> tuple[Examples, Ints]:
        text, rows = self.side.dialogues, np.arange(len(items))
        openers, patterns = items // len(PATTERNS), PATTERNS[items % len(PATTERNS)]
        present = patterns >= 0
        turns = openers[:, None] + patterns * present
        counts = present.sum(axis=1)
        slots = rng.integers(counts)
        real = turns[rows, slots]
        rooms = np.array([text.room(count) for count in counts])
        spare = rooms - text.length(turns, turns + present).sum(axis=1)
        others = text.elsewhere(real, rng)
        fake, _ = text.stand_in((real, real + 1), (others, others + 1), text.length(real) + spare)
        turns[rows, slots] = np.where(rng.random(len(items)) < 0.5, fake, real)

        examples = text.join(turns, turns + present, numbered=True)
        examples.type_ids, examples.roles = patterns[examples.owners, examples.type_ids] % 2, True
        opens = starts_unit(text.flags[examples.offsets])
        examples.token_labels[MLM] = self.masker(examples, opens, None, rng)
        return examples, (turns[rows, slots] != real).astype(np.int64)
