"""ERNIE 2.0's search relevance."""

import numpy as np

from bernie.data.batch import Ints
from bernie.errors import note
from bernie.objectives.base import SentenceObjective, Unserved
from bernie.objectives.examples import Examples

IRRELEVANT = 2


class Relevance(SentenceObjective):
    """Is a title strongly (0), weakly (1) or not (2) relevant to a query?

    Sun et al. 2020, "ERNIE 2.0": clicked, shown but not clicked, and random. In a file a higher
    grade is better, as in QBQTC, which is the reverse of these classes. A file of two grades is a
    click log, and gets its third class from the titles of other queries. The paper gives no
    shares, so the classes are drawn equally often.
    """

    needs = "search_log"
    takes_token_losses = False
    classes = ("strong", "weak", "irrelevant")

    def prepare(self) -> None:
        log = self.side.search_log
        self.ids, queries, titles, labels = log.ids, log.queries, log.titles, log.ranks
        if log.grades < len(self.classes):
            others = np.random.default_rng(0).permutation(len(labels))
            # Equal texts share one span, so a start names a text.
            pairs = queries[:, 0] * len(log.ids)
            new = ~np.isin(pairs + titles[others, 0], pairs + titles[:, 0])
            queries = np.concatenate([queries, queries[new]])
            titles = np.concatenate([titles, titles[others[new]]])
            labels = np.concatenate([labels, np.full(new.sum(), IRRELEVANT)])
        groups = [np.flatnonzero(labels == label) for label in range(len(self.classes))]
        if not all(map(len, groups)):
            raise Unserved("rows of two or three grades, for several queries")
        self.items = np.concatenate([np.resize(group, max(map(len, groups))) for group in groups])
        self.labels, self.starts = labels, np.stack([queries[:, 0], titles[:, 0]], axis=1)
        lengths = np.stack([queries[:, 1], titles[:, 1]], axis=1) - self.starts
        room = self.side.window - self.tokenizer.template.overhead(2)
        kept = np.minimum(lengths, np.maximum(room - lengths[:, ::-1], room // 2))
        self.ends = self.starts + kept
        if (cut := (kept < lengths).any(axis=1).sum()) and not self.side.held_out:
            note(f"{self.name}: {cut:,} pairs are cut to fit the window; --max-length widens it.")

    def build(self, items: Ints, rng: np.random.Generator) -> tuple[Examples, Ints]:
        examples = Examples.join(self.tokenizer, self.ids, self.starts[items], self.ends[items])
        return examples, self.labels[items]
