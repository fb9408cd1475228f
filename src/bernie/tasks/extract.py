"""Nested entities, relations and events. One head scores the spans of a text and their links."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import TASK, Floats, Head, Sequence, Target
from bernie.data.chunks import CHUNK_TOKEN_SCORES, chunks
from bernie.data.readers.fields import Extractions
from bernie.data.records import LabelledSet, Record, count_overlaps
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note
from bernie.losses.pair_scores import bias_for
from bernie.losses.pointer import PairGold
from bernie.tasks.base import Encoded, Result, Task, TaskSpec, sequences_of
from bernie.tasks.extraction import mistakes, scores
from bernie.tasks.extraction.candidates import Candidates, Thresholds, collect
from bernie.tasks.extraction.results import ExtractionSettings, Results
from bernie.tasks.extraction.schema import (
    Schema,
    lacks_offsets,
    links_of,
    name_in,
    nodes_of,
)
from bernie.tasks.extraction.targets import pair_golds, prior_odds
from bernie.tasks.extraction.thresholds import LOWEST, best_thresholds
from bernie.tasks.extraction.windows import Window, windows_of
from bernie.tasks.review import Review
from bernie.tasks.words import note_faults, words_of

PRIOR_RECORDS = 2000  # enough to tell how rare each type is


@dataclass(slots=True)
class Windowed(Encoded):
    windows: list[Window] = field(default_factory=list)


class Extraction(Task):
    fields = Extractions
    metric = "f1"
    base_lr = 5e-5

    class Settings(ExtractionSettings):
        """Declared beside `Results`, which reads them."""

    settings: Settings

    def __init__(self, spec: TaskSpec, tokenizer: Tokenizer, window: int) -> None:
        super().__init__(spec, tokenizer, window)
        self.schema = Schema(spec.labels)
        self.results = Results(self.schema, self.settings)
        self.thresholds = Thresholds(self.settings.span_threshold, self.settings.link_threshold)

    @classmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        records = data.records
        spans = sorted({node.label for record in records for node in nodes_of(record)})
        if not spans:
            raise BernieError(
                f"{data.name} marks no entities, relations or events, so there is nothing to learn."
            )
        ends, slots = defaultdict(set), defaultdict(set)
        for record in records:
            for source, label, target in links_of(record):
                ends[label].add((source.label, target.label))
            for relation in record.relations:
                for slot, _ in relation.qualifiers:
                    slots[relation.predicate].add(slot)
        return TaskSpec(
            data.task,
            (*spans, *sorted(ends)),
            pair=False,
            overlapping=any(map(_may_overlap, records)),
            by_text=lacks_offsets(records),
            ends={label: sorted(ends[label]) for label in sorted(ends)},
            slots={predicate: sorted(slots[predicate]) for predicate in sorted(slots)},
        )

    @classmethod
    def head(cls, spec: TaskSpec) -> Head:
        return Head("pointer", Schema(spec.labels).outputs.size, "pointer")

    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]:
        encoded = self._windowed(records)
        if labelled:
            faults: dict[str, list[str]] = {}
            for item, golds in zip(encoded, self._golds(records, encoded, faults), strict=True):
                for sequence, gold in zip(item.sequences, golds, strict=True):
                    sequence.targets[TASK].labels = np.array([gold], dtype=object)
            note_faults(faults)
        return list(encoded)

    def _windowed(self, records: list[Record]) -> list[Windowed]:
        """The head reads the first token of each word."""
        encoded, room = [], self.window - self.tokenizer.template.overhead()
        for tokens in self.tokenizer.encode([record.text for record in records]):
            firsts = tokens.word_starts.nonzero()[0]
            item = Windowed(
                [], words_of(tokens, firsts), windows=windows_of(len(tokens), room, firsts)
            )
            for window in item.windows:
                sequence = self.tokenizer.join([tokens.ids[window.start : window.end]])
                sequence.targets[TASK] = Target(window.places + (1 - window.start))
                item.sequences.append(sequence)
            encoded.append(item)
        return encoded

    def _golds(
        self, records: list[Record], encoded: list[Windowed], faults: dict[str, list[str]]
    ) -> list[list[PairGold]]:
        """Adds to `faults` the places of the gold that cannot be taught, by cause."""
        golds = []
        for record, item in zip(records, encoded, strict=True):
            assert item.tokens is not None
            own, own_faults = pair_golds(record, item.tokens, item.windows, self.schema)
            golds.append(own)
            for fault in own_faults:
                faults.setdefault(fault, []).append(record.where)
        return golds

    @property
    def least_steps(self) -> int:
        """Links are learned after their spans, and each rare type needs steps of its own."""
        return 800 + 15 * len(self.spec.labels) if self.schema.links else 240

    def initial_bias(self, records: list[Record]) -> Floats:
        """Nearly no pair has a type. A head that had to learn that first would start slowly."""
        sample = records[:: 1 + len(records) // PRIOR_RECORDS]
        golds = [g for own in self._golds(sample, self._windowed(sample), {}) for g in own]
        outputs = self.schema.outputs
        spans = sum(gold.words * (gold.words + 1) // 2 for gold in golds)
        links = sum(len(gold.linkable) ** 2 for gold in golds)
        return bias_for(
            outputs,
            prior_odds([gold.spans for gold in golds], spans, outputs.span_types),
            prior_odds([gold.links for gold in golds], links, outputs.link_types),
        )

    def predict(
        self, backend: Backend, records: list[Record], encoded: list[Encoded]
    ) -> Iterator[Result]:
        found = self._candidates(encoded, lambda own: self.run(backend, own), self.thresholds)
        if crowded := [r.where for r, own in zip(records, found, strict=True) if own.crowded]:
            note(
                f"{len(crowded):,} texts have thousands of likely spans or links, and keep only "
                f"the likeliest (first: {crowded[0]}). The model may need more training."
            )
        return self._results(records, encoded, found, self.thresholds)

    def decode_all(
        self, records: list[Record], encoded: list[Encoded], outputs: list[list[Floats]]
    ) -> Iterator[Result]:
        rows = (window for own in outputs for window in own)
        found = self._candidates(encoded, lambda own: [next(rows) for _ in own], self.thresholds)
        return self._results(records, encoded, found, self.thresholds)

    def _candidates(
        self,
        encoded: list[Encoded],
        run: Callable[[list[Sequence]], list[Floats]],
        least: Thresholds,
    ) -> list[Candidates]:
        """The head's outputs are large, so only those of a few windows are held at a time."""
        found, sequences = [Candidates() for _ in encoded], sequences_of(encoded)
        items = zip(cast(list[Windowed], encoded), found, strict=True)
        windows = [(window, own) for item, own in items for window in item.windows]
        sizes = np.cumsum([len(window) for window, _ in windows]) * self.schema.outputs.size
        ends = np.unique(sizes // CHUNK_TOKEN_SCORES, return_counts=True)[1].cumsum().tolist()
        for block in map(slice, [0, *ends], ends):
            collect(windows[block], run(sequences[block]), self.schema.outputs, least)
        return found

    def _results(
        self,
        records: list[Record],
        encoded: list[Encoded],
        found: list[Candidates],
        least: Thresholds,
    ) -> Iterator[Result]:
        for record, item, own in zip(records, encoded, found, strict=True):
            assert item.tokens is not None
            yield self.results.of(record, item.tokens, own, least)

    def tuned(self, open_backend: Callable[[], Backend], dev: list[Record]) -> "Extraction":
        backend, encoded = open_backend(), [e for own in chunks(dev) for e in self.encode(own)]
        found = self._candidates(encoded, lambda own: self.run(backend, own), LOWEST)

        def quality(least: Thresholds) -> float:
            scored = self.score(dev, list(self._results(dev, encoded, found, least)))
            return scored["f1"] + scored["entity_f1"]

        span, link = best_thresholds(quality, self.thresholds, bool(self.schema.links))
        links = f", and {link:g} for relations and arguments" * bool(self.schema.links)
        note(f"Thresholds, chosen on the dev set: {span:g} for spans{links}.")
        spec = self.spec.with_settings(span_threshold=span, link_threshold=link)
        return type(self)(spec, self.tokenizer, self.window)

    def gold(self, record: Record) -> Any:
        return frozenset((*(record.spans or ()), *record.relations, *record.events))

    def gold_labels(self, record: Record) -> list[str]:
        return [n.label for n in nodes_of(record)] + [link.label for link in links_of(record)]

    def check(self, data: LabelledSet) -> None:
        """Schemas have many rare types, so one that training never saw only counts as missed."""
        self.require_readable(data.name, data.records)
        labels = [(label, r.where) for r in data.records for label in self.gold_labels(r)]
        if unknown := [own for own in labels if own[0] not in self.numbers]:
            label, where = unknown[0]
            finding = (
                f"{where}: the label {name_in(label)!r} never occurs in the model's training data"
            )
            if 2 * len(unknown) > len(labels):
                raise BernieError(f"{finding}, nor do most others.\nGive a file with its labels.")
            note(f"{finding}. All {len(unknown):,} spans and links like it are scored as missed.")
        self.note_unreachable(data.records)

    def note_unreachable(self, records: list[Record]) -> None:
        faults: dict[str, list[str]] = {}
        for chunk in chunks(records):
            self._golds(chunk, self._windowed(chunk), faults)
        note_faults(faults, training=False)

    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]:
        return scores.score(records, results, self.schema)

    def review(self, records: list[Record], results: list[Result]) -> Review:
        return mistakes.review(records, results)


def _may_overlap(record: Record) -> bool:
    """Mentions without offsets may, where the text of one holds that of another."""
    typed = {node.mention for node in nodes_of(record) if node.mention.type}
    loose = [mention for mention in typed if mention.start is None]
    spans = [(m.start, m.end) for m in typed if m.start is not None and m.end is not None]
    return count_overlaps(spans) > 0 or any(
        a != b and a.text in b.text for a in loose for b in typed
    )
