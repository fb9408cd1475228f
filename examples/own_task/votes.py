"""A task of your own: predict how a text's readers would vote, where they often disagree."""

import numpy as np

from bernie.data.readers.fields import OwnGold
from bernie.losses import Loss
from bernie.tasks import TaskSpec
from bernie.tasks.review import Mistake, Review
from bernie.tasks.whole_text import WholeText, has_pairs, pooled_head


class VoteCounts(OwnGold):
    """A cell such as {"happy": 3, "angry": 1}, read as shares."""

    label_names = (["votes"], *OwnGold.label_names)

    def parse(self, cell):
        counts = list(cell.values()) if isinstance(cell, dict) else []
        if not any(counts) or not all(isinstance(n, int) and n >= 0 for n in counts):
            raise ValueError(f'{cell!r} is no count of votes. Write it like {{"happy": 3}}.')
        return {label: count / sum(counts) for label, count in sorted(cell.items())}


class SoftCrossEntropy(Loss):
    def __call__(self, logits, labels, counts):
        return -(labels * logits.log_softmax(-1)).sum(-1)


class Votes(WholeText):
    fields = VoteCounts
    metric = "overlap"

    @classmethod
    def describe(cls, data):
        labels = sorted({label for record in data.records for label in record.gold})
        return TaskSpec(data.task, tuple(labels), has_pairs(data))

    @classmethod
    def head(cls, spec):
        return pooled_head(spec, len(spec.labels), SoftCrossEntropy)

    def target(self, record):
        return np.array([self.gold(record)], np.float32)

    def results(self, logits):
        for odds in np.exp(logits - logits.max(1, keepdims=True)):
            yield {"shares": dict(zip(self.spec.labels, (odds / odds.sum()).tolist(), strict=True))}

    def gold(self, record):
        return tuple(record.gold.get(label, 0.0) for label in self.spec.labels)

    def gold_labels(self, record):
        return list(record.gold)

    def score(self, records, results):
        return {"overlap": float(np.mean(list(map(overlap, records, results))))}

    def review(self, records, results):
        return Review(
            [
                Mistake(1 - agreed, r.where, r.text, r.pair, shown(r.gold), shown(result["shares"]))
                for r, result in zip(records, results, strict=True)
                if (agreed := overlap(r, result)) < 0.8
            ]
        )


def overlap(record, result):
    """1 where the predicted shares are the true ones, and 0 where they have nothing in common."""
    return sum(min(share, result["shares"][label]) for label, share in record.gold.items())


def shown(shares):
    return ", ".join(f"{label} {share:.0%}" for label, share in shares.items())
