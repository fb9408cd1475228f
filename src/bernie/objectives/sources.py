"""The data that objectives draw on. Each kind is prepared when one first asks for it."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bernie.data.corpus import Corpus, prepare_corpus, prepare_dialogues
from bernie.data.examples import show_examples
from bernie.data.readers import read_labelled
from bernie.data.readers.fields import Grades
from bernie.data.text import StrPath, expand
from bernie.data.tokenizer import Tokenizer
from bernie.data.triples import Facts, align, read_triples
from bernie.data.unreadable import require_readable
from bernie.errors import BernieError, note
from bernie.objectives.search_log import SearchLog
from bernie.objectives.text import Text
from bernie.options import ReadOptions

Paths = StrPath | Sequence[StrPath] | None


def _as_list(paths: Paths) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    lexicon: Paths = None  # entities
    phrases: Paths = None
    dialogues: Paths = None
    search_log: StrPath | None = None
    triples: Paths = None
    corpus_cache: StrPath | None = None  # a folder in which to keep prepared corpora

    def __post_init__(self) -> None:
        # Now, not after a large corpus has been prepared.
        for paths in (self.lexicon, self.phrases, self.dialogues, self.search_log, self.triples):
            for path in _as_list(paths):
                if not expand(path).exists():
                    raise BernieError(f"{os.fspath(path)}: no such file or folder. Check the path.")


@dataclass(eq=False)
class Sources:
    documents: Any  # whatever `prepare_corpus` reads
    tokenizer: Tokenizer
    window: int
    options: DataOptions
    reading: ReadOptions

    def _prepare(self, prepare: Callable[..., Corpus], source: Any) -> Corpus:
        lexicons, phrases = _as_list(self.options.lexicon), _as_list(self.options.phrases)
        return prepare(
            source,
            self.tokenizer,
            lexicons=lexicons,
            phrases=phrases,
            options=self.reading,
            cache=self.options.corpus_cache,
        )

    @cached_property
    def corpus(self) -> Corpus:
        return self._prepare(prepare_corpus, self.documents)

    @cached_property
    def dialogues(self) -> Corpus:
        return self._prepare(prepare_dialogues, self.options.dialogues)

    @cached_property
    def search_log(self) -> SearchLog:
        # The column options describe the corpus, not this file.
        reading = ReadOptions(encoding=self.reading.encoding)
        log = read_labelled(self.options.search_log, reading, Grades())
        show_examples(log)
        texts = [f"{record.text} {record.pair}" for record in log.records]
        require_readable(log.name, texts, self.tokenizer)
        return SearchLog.encode(log, self.tokenizer)

    @cached_property
    def facts(self) -> Facts:
        paths = _as_list(self.options.triples)
        triples = [triple for path in paths for triple in read_triples(path, self.reading.encoding)]
        facts = align(triples, self.corpus, self.tokenizer)
        if not len(facts.mentions):
            raise BernieError(
                f"No sentence of {self.corpus.name} mentions both ends of a triple "
                f"in {', '.join(map(str, paths))}.\nSpell the entities as the corpus does."
            )
        found = len(set(facts.mentions[:, 1].tolist()))
        note(
            f"{found:,} triples have both ends in a sentence, {len(facts.mentions):,} times in all."
        )
        return facts

    def fingerprints(self) -> dict[str, str]:
        """Of the data that has been used."""
        used = vars(self)
        prints = {name: data.fingerprint for name, data in used.items() if isinstance(data, Corpus)}
        if log := used.get("search_log"):
            arrays = (log.ids, log.queries, log.titles, log.ranks)
            prints["search_log"] = hashlib.sha256(b"".join(a.tobytes() for a in arrays)).hexdigest()
        if facts := used.get("facts"):
            whole = (
                repr(facts.relations).encode() + facts.triples.tobytes() + facts.mentions.tobytes()
            )
            prints["triples"] = hashlib.sha256(whole).hexdigest()
        return prints


@dataclass(eq=False)
class Side:
    """The training or the held-out part of every source."""

    sources: Sources
    held_out: bool
    shorter: int | None = None  # a window in place of the run's own

    @property
    def tokenizer(self) -> Tokenizer:
        return self.sources.tokenizer

    @property
    def window(self) -> int:
        return self.shorter or self.sources.window

    @cached_property
    def text(self) -> Text:
        return self._of(self.sources.corpus)

    @cached_property
    def dialogues(self) -> Text:
        return self._of(self.sources.dialogues)

    @cached_property
    def search_log(self) -> SearchLog:
        log = self.sources.search_log
        return log.rows(log.held_out == self.held_out)

    def _of(self, corpus: Corpus) -> Text:
        documents = corpus.held_out if self.held_out else corpus.train
        return Text(corpus, documents, self.tokenizer, self.window)
