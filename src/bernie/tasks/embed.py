"""An embedder's task: a text's vector lies near those of the texts that belong with it.

A file is judged as a whole: each query searches all of its documents.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any, Self

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import Floats, Head, Ints, Sequence
from bernie.data.chunks import chunks
from bernie.data.readers.fields import Pairs
from bernie.data.records import LabelledSet, Record
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note
from bernie.tasks.base import Encoded, Result, Task, TaskSpec, sequences_of
from bernie.tasks.metrics import correlations
from bernie.tasks.retrieval.scores import DEPTH, query_scores, search_scores
from bernie.tasks.retrieval.top_k import TopK
from bernie.tasks.review import Mistake, Review
from bernie.tasks.vectors import Embedder, EmbeddingSpec, Role

Text = tuple[Role, str]


class Embed(Task):
    fields = Pairs
    metric = "ndcg"
    base_lr = 5e-5
    keeps_head = False
    whole_set = True

    class Settings(Task.Settings):
        graded: bool = False

    settings: Settings

    def __init__(self, spec: TaskSpec, tokenizer: Tokenizer, window: int) -> None:
        super().__init__(spec, tokenizer, window)
        self.metric = spec.metric
        self.embedder = Embedder(EmbeddingSpec(), tokenizer, window)
        self.documents: list[str] | None = None  # to search, in place of the records' own
        self.saved: Iterator[Floats] | None = None  # their vectors, if a file has them

    def using(self, how: EmbeddingSpec, head: str | None = None) -> Self:
        self.embedder = Embedder(how, self.tokenizer, self.window, head)
        return self

    @classmethod
    def describe(cls, data: LabelledSet) -> TaskSpec:
        grades = {record.value for record in data.records}
        if (graded := grades != {None}) and len(grades) == 1:
            raise BernieError(
                f"Every pair of {data.name} has the grade {grades.pop():g}.\n"
                "If they all match, remove that column. If not, name another with --label-column."
            )
        return TaskSpec(data.task, pair=True, graded=graded)

    @classmethod
    def head(cls, spec: TaskSpec) -> Head:
        loss = "cosent" if spec.settings["graded"] else "contrastive"
        return Head("vector", loss=loss, per_sequence=True)

    @classmethod
    def metric_of(cls, spec: TaskSpec) -> str:
        return "spearman" if spec.settings["graded"] else cls.metric

    def check(self, data: LabelledSet) -> None:
        super().check(data)
        if self.describe(data).settings != self.spec.settings:
            has = "no grades, and" if self.settings.graded else "grades, but none of"
            raise BernieError(f"{data.name} has {has} the training data's pairs have one.")

    def require_rivals(self, name: str, records: list[Record]) -> None:
        if not self.settings.graded and len(_documents(records)) < 2:
            raise BernieError(f"{name} has one document only, so there is nothing to find.")

    def note_unreachable(self, records: list[Record]) -> None:
        if not self.settings.graded and (count := len(_documents(records))) <= DEPTH:
            note(f"Their scores say little: any search finds all {count} documents. Give --dev.")

    def texts_of(self, records: list[Record]) -> list[list[Text]]:
        """For each record, those of its texts that no earlier record has."""
        seen: set[Text] = set()
        result = []
        for record in records:
            others = _documents([record]) if self.documents is None or self.settings.graded else []
            own: list[Text] = [("query", record.text), *(("document", text) for text in others)]
            result.append([text for text in own if text not in seen])
            seen.update(own)
        return result

    def encode(self, records: list[Record], labelled: bool = False) -> list[Encoded]:
        texts = self.texts_of(records)
        windows = self.windows(list(chain(*texts)))
        by_record = ([windows[text] for text in own] for own in texts)
        return [Encoded(list(chain(*own)), parts=list(map(len, own))) for own in by_record]

    def windows(self, texts: list[Text]) -> dict[Text, list[Sequence]]:
        found: dict[Text, list[Sequence]] = {}
        for role in dict.fromkeys(role for role, _ in texts):
            own = [text for text in texts if text[0] == role]
            found.update(zip(own, self.embedder.windows([t for _, t in own], role), strict=True))
        return found

    def run(self, backend: Backend, sequences: list[Sequence]) -> list[Any]:
        return backend.run(sequences, self.embedder.head)

    def predict(
        self, backend: Backend, records: list[Record], encoded: list[Encoded]
    ) -> Iterator[Result]:
        outputs = self.run(backend, sequences_of(encoded))
        vectors = self._vectors(records, encoded, outputs)
        if self.documents is None:
            return self._results(records, vectors)
        blocks = self.saved or (
            self.embedder.embed([record.text for record in own], backend, "document")
            for own in chunks(map(Record, self.documents))
        )
        return self._results(
            records, vectors, (self.documents, map(self.embedder.comparable, blocks))
        )

    def decode_all(
        self, records: list[Record], encoded: list[Encoded], outputs: list[list[Floats]]
    ) -> Iterator[Result]:
        return self._results(records, self._vectors(records, encoded, list(chain(*outputs))))

    def _vectors(
        self, records: list[Record], encoded: list[Encoded], outputs: list[Floats]
    ) -> dict[Text, Floats]:
        sequences = iter(sequences_of(encoded))
        windows = [[next(sequences) for _ in range(n)] for item in encoded for n in item.parts]
        vectors = self.embedder.comparable(self.embedder.vectors(windows, outputs))
        return dict(zip(chain(*self.texts_of(records)), vectors, strict=True))

    def _results(
        self,
        records: list[Record],
        vectors: dict[Text, Floats],
        searched: tuple[list[str], Iterator[Floats]] | None = None,
    ) -> Iterator[Result]:
        """`searched` are documents, and their vectors a block at a time."""
        results: list[Result] = [{} for _ in records]
        if self.settings.graded:
            for record, result in zip(records, results, strict=True):
                query, document = (
                    vectors["query", record.text],
                    vectors["document", str(record.pair)],
                )
                result["similarity"] = float(query @ document)
        elif not searched:
            own = _documents(records)
            searched = own, iter([np.array([vectors["document", text] for text in own])])
        if searched:
            (documents, blocks), numbers = searched, _numbered(records)
            queries = np.array([vectors["query", text] for text in numbers])
            best = TopK(len(queries), DEPTH)
            for block in blocks:
                best.add_vectors(queries, block)
            for record, result in zip(records, results, strict=True):
                row = numbers[record.text]
                result["hits"] = [documents[i] for i in best.indices[row]]
                result["score"] = float(best.scores[row, 0])
        return iter(results)

    def search_in(
        self, name: str, documents: list[str], saved: Iterator[Floats] | None, records: list[Record]
    ) -> None:
        """Judge against these documents. Each counts once, however often it is listed."""
        rows: dict[str, int] = {}
        for row, text in enumerate(documents):
            rows.setdefault(text.strip(), row)
        rows.pop("", None)
        self.documents = list(rows)
        self.saved = saved and _only_rows(saved, np.array(list(rows.values())))
        wanted = {text for answers in _answers(records).values() for text in answers}
        absent = wanted.difference(self.documents)
        if absent == wanted:
            raise BernieError(
                f"No answer is among the documents of {name}, such as {min(absent)!r:.60}.\n"
                "Name their column with --document-column."
            )
        if absent:
            note(f"{len(absent):,} of {len(wanted):,} answers are not in {name}, and are missed.")

    def score(self, records: list[Record], results: list[Result]) -> dict[str, float]:
        scores: dict[str, float] = {}
        if self.settings.graded:
            similarities = [result["similarity"] for result in results]
            scores |= correlations([record.value for record in records], similarities)
        if results and "hits" in results[0]:
            hits = {r.text: result["hits"] for r, result in zip(records, results, strict=True)}
            scores |= search_scores((hits[query], own) for query, own in _answers(records).items())
        return scores

    def baselines(self, records: list[Record]) -> dict[str, dict[str, float]]:
        from bernie.tasks.retrieval.bm25 import Bm25  # slow to import

        results: list[Result]
        if self.settings.graded:
            paired = Bm25([r.text for r in records], [str(r.pair) for r in records]).paired()
            results = [{"similarity": score} for score in paired]
        else:
            documents, numbers = self.documents or _documents(records), _numbered(records)
            hits = Bm25(list(numbers), documents).top(DEPTH)
            results = [{"hits": [documents[i] for i in hits[numbers[r.text]]]} for r in records]
        return {"BM25": self.score(records, results)}

    def review(self, records: list[Record], results: list[Result]) -> Review:
        if self.settings.graded:
            return Review(_misplaced(records, [result["similarity"] for result in results]))
        answers, mistakes = _answers(records), []
        for record, result in zip(records, results, strict=True):
            own = answers.pop(record.text, None)
            if own and query_scores(result["hits"], own)["mrr"] < 1:
                found = str(record.pair), result["hits"][0]
                mistakes.append(Mistake(result["score"], record.where, record.text, None, *found))
        return Review(mistakes, free_text=True)

    def gold(self, record: Record) -> Any:
        return record.value

    def split_key(self, record: Record) -> Any:
        return record.text

    def inputs(self, record: Record) -> list[list[str]]:
        return [[text] for text in (record.text, *_documents([record]))]


def _documents(records: list[Record]) -> list[str]:
    texts = (text for r in records for text in (r.pair, *r.more_pairs, *r.negatives))
    return list(dict.fromkeys(text for text in texts if text))


def _only_rows(blocks: Iterator[Floats], rows: Ints) -> Iterator[Floats]:
    first = 0
    for block in blocks:
        yield block[rows[slice(*rows.searchsorted([first, first + len(block)]))] - first]
        first += len(block)


def _numbered(records: list[Record]) -> dict[str, int]:
    return {text: n for n, text in enumerate(dict.fromkeys(record.text for record in records))}


def _answers(records: list[Record]) -> dict[str, set[str]]:
    """By query. Among graded pairs, they are those above the lowest grade."""
    lowest = min((r.value for r in records if r.value is not None), default=None)
    answers: dict[str, set[str]] = {}
    for record in records:
        if record.value is None or record.value != lowest:
            answers.setdefault(record.text, set()).update((str(record.pair), *record.more_pairs))
    return answers


def _misplaced(records: list[Record], similarities: list[float]) -> list[Mistake]:
    """Pairs whose place among the similarities is one that another grade holds."""
    grades = sorted(record.value or 0.0 for record in records)
    implied = dict(zip(np.argsort(similarities).tolist(), grades, strict=True))
    return [
        Mistake(gap, r.where, r.text, r.pair, f"{r.value:g}", f"{implied[i]:g}")
        for i, r in enumerate(records)
        if (gap := abs((r.value or 0.0) - implied[i]))
    ]
