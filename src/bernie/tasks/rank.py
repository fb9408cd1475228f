"""Ranks a question's candidates: a pair classifier over ordered grades, scored per question."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise
from operator import mul
from typing import Any

import numpy as np

from bernie.data.batch import Floats
from bernie.data.readers.fields import Grades
from bernie.data.records import LabelledSet, Record
from bernie.data.sentences import split_sentences
from bernie.errors import BernieError
from bernie.tasks.base import Encoded, Result, TaskSpec
from bernie.tasks.classify import Classify

_GRADE_WORDS = {"false": 0, "no": 0, "irrelevant": 0, "true": 1, "yes": 1, "relevant": 1}


class Rank(Classify):
    """Labels stand in order of grade. Relevance is the expected grade, scaled to 0..1."""

    fields = Grades
    metric = "map"

    @cached_property
    def grades(self) -> dict[str, float]:
        return {label: _grade(label, "The model") for label in self.spec.labels}

    @classmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        _require_candidates(data)
        grades = {
            str(record.label): _grade(str(record.label), record.where) for record in data.records
        }
        spec = super().describe(data)
        if len(set(grades.values())) < 2:
            raise BernieError(f"{data.name}: the labels {', '.join(grades)} are all one grade.")
        return replace(spec, labels=tuple(sorted(spec.labels, key=grades.__getitem__)))

    def check(self, data: LabelledSet) -> None:
        super().check(data)
        _require_candidates(data)

    def split_key(self, record: Record) -> Any:
        return record.group

    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]:
        candidates = [_candidates(record) for record in records]
        flat = iter(super().encode([pair for pairs in candidates for pair in pairs], labelled))
        encoded = []
        for pairs in candidates:
            parts = [next(flat).sequences for _ in pairs]
            windows = [window for part in parts for window in part]
            encoded.append(Encoded(windows, parts=[len(part) for part in parts]))
        return encoded

    def decode_all(
        self, records: list[Record], encoded: list[Encoded], outputs: list[list[Floats]]
    ) -> Iterator[Result]:
        candidates, rows = [], []
        for item, own in zip(encoded, outputs, strict=True):
            for first, end in pairwise(accumulate(item.parts, initial=0)):
                candidates.append(Encoded(item.sequences[first:end]))
                rows.append(own[first:end])
        results = super().decode_all(records, candidates, rows) if rows else iter(())
        for record in records:
            yield _ranked(record.pair or "", results) if record.passage else next(results)

    def results(self, logits: Floats) -> Iterator[Result]:
        grades = np.array(list(self.grades.values()))
        scaled = ((grades - grades.min()) / np.ptp(grades)).tolist()
        for result in super().results(logits):
            yield result | {"relevance": sum(map(mul, scaled, result["scores"].values()))}

    @property
    def scores_pairs(self) -> bool:
        return True

    def relevance(self, result: Result) -> float:
        return result["relevance"]

    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]:
        """Means over the questions that have a candidate above the lowest grade."""
        groups, lowest = defaultdict(list), min(self.grades.values())
        for record, result in zip(records, results, strict=True):
            groups[record.group].append((-result["relevance"], self.grades[str(record.label)]))
        # A tie puts the lower grade first, so that the file's order earns nothing.
        rankings = [np.array([grade for _, grade in sorted(group)]) for group in groups.values()]
        scored = [_ranking_scores(grades, lowest) for grades in rankings if grades.max() > lowest]
        mrr, mean_precision, ndcg = np.mean(scored, axis=0).tolist() if scored else (0.0, 0.0, 0.0)
        scores = {"mrr": mrr, "map": mean_precision, "questions": len(scored)}
        if len(self.spec.labels) > 2:
            scores["ndcg"] = ndcg
        return scores | super().score(records, results)


def _ranked(context: str, results: Iterator[Result]) -> Result:
    """Takes one result for each sentence."""
    sentences: list[Result] = [
        {"text": context[a:b], "start": a, "end": b, "score": next(results)["relevance"]}
        for a, b in split_sentences(context)
    ]
    return {"sentences": sorted(sentences, key=lambda sentence: -sentence["score"])}


def _ranking_scores(grades: Floats, lowest: float) -> tuple[float, float, float]:
    """Reciprocal rank, average precision, and nDCG with each grade as its gain."""
    ranks = np.flatnonzero(grades > lowest) + 1
    gains, discounts = grades - min(lowest, 0), 1 / np.log2(np.arange(len(grades)) + 2)
    ndcg = gains @ discounts / (np.sort(gains)[::-1] @ discounts)
    return 1 / ranks[0], float(np.mean(np.arange(1, len(ranks) + 1) / ranks)), float(ndcg)


def _candidates(record: Record) -> list[Record]:
    if not record.passage:
        return [record]
    context = record.pair or ""
    return [Record(record.text, context[start:end]) for start, end in split_sentences(context)]


def _grade(label: str, where: str) -> float:
    try:
        return float(_GRADE_WORDS.get(label.lower(), label))
    except ValueError:
        raise BernieError(
            f"{where}: ranking needs ordered grades, and {label!r} is not one.\n"
            "Use numbers, the highest for the most relevant, or give --task classify."
        ) from None


def _require_candidates(data: LabelledSet) -> None:
    if len({record.group for record in data.records}) == len(data.records):
        raise BernieError(
            f"{data.name}: every group has one row, so there is nothing to rank.\n"
            "Name the question's column with --group-column, or give --task classify."
        )
