"""A loaded model, and the one path from records to results: encode, pack, run, decode."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any, cast

import numpy as np

from bernie import searching
from bernie.checkpoint import checksums
from bernie.checkpoint.config import ModelSpec
from bernie.checkpoint.dense_files import with_stored_dense
from bernie.checkpoint.describe import Model, describe
from bernie.checkpoint.files import SPEC_FILE, ModelFiles
from bernie.checkpoint.own_parts import require_parts
from bernie.data.backend import Backend
from bernie.data.batch import LM, MLM, RELATION, Floats
from bernie.data.chunks import chunks
from bernie.data.readers import read_inputs, read_labelled
from bernie.data.readers.fields import Texts
from bernie.data.readers.sources import is_path
from bernie.data.records import Record
from bernie.data.result_files import check_output
from bernie.data.text import StrPath
from bernie.data.tokenizer import Tokenizer
from bernie.data.unreadable import flagged
from bernie.errors import BernieError
from bernie.options import (
    DecodeOptions,
    ReadOptions,
    RunOptions,
    require_positive,
    with_saved_columns,
)
from bernie.report.errors import check_errors_file, write_errors
from bernie.tasks.base import NEW_TOKENS, Result, Task
from bernie.tasks.decoding import Search
from bernie.tasks.fill_mask import fill_mask
from bernie.tasks.language_model import opening
from bernie.tasks.relations import relation_scores
from bernie.tasks.vectors import Embedder, Role


def load(model: Model, **options: Any) -> "Predictor":
    """Open a Hub name, an alias or a folder. Options: device, precision, max_length, parts."""
    run, files = RunOptions(**options), ModelFiles(model)
    parts = require_parts(files, run.parts)
    if files.json(SPEC_FILE).get("runtime") == "openvino":
        from bernie.backends.openvino import open_compressed

        spec, tokenizer = describe(files)
        # Its spec lists no head but the task's, so nothing asks it for more than `run`.
        runner = cast(Backend, open_compressed(files, spec, run))
        spec, window = with_stored_dense(spec, files), spec.window(run.max_length)
        fingerprint = checksums.of_values(files.json(SPEC_FILE))  # which has those of all files
        return Predictor(files.name, spec, tokenizer, runner, window, parts, fingerprint)

    from bernie.backends.torch import TorchBackend
    from bernie.checkpoint.load import read_checkpoint

    checkpoint = read_checkpoint(files)
    spec, fingerprint = checkpoint.spec, checkpoint.fingerprint()
    fingerprint += spec.embedding.fingerprint()
    window = spec.window(run.max_length)
    backend = TorchBackend.for_prediction(checkpoint, run)
    return Predictor(files.name, spec, checkpoint.tokenizer, backend, window, parts, fingerprint)


class Predictor:
    """What `load`, `finetune` and `pretrain` return.

    `data` is a list of texts, (text, pair) tuples or dicts, a DataFrame, a `datasets.Dataset`,
    or a file. Keyword options are `encoding` and the column choices, such as `text_column`.
    """

    def __init__(
        self,
        name: str,
        spec: ModelSpec,
        tokenizer: Tokenizer,
        backend: Backend,
        window: int,
        parts: Collection[str] = (),
        fingerprint: str = "",
    ) -> None:
        self.name = name
        self.spec = spec
        self.tokenizer = tokenizer
        self.backend = backend
        self.window = window
        self.parts = parts  # the names of the user's own, among which may be layouts
        self.fingerprint = fingerprint  # differs between models whose vectors do

    def __repr__(self) -> str:
        return f"<bernie model {self.name!r}, task {self.spec.task and self.spec.task.name}>"

    def __fspath__(self) -> str:
        """So that a model can be given wherever its name can."""
        return self.name

    @cached_property
    def task(self) -> Task:
        if self.spec.task is None and self.spec.embedding.declared:
            raise BernieError(
                f"{self.name} is an embedder, which has not been fine-tuned to predict.\n"
                f"Use embed or search, or train it: bernie finetune TRAIN --model {self.name}"
            )
        if self.spec.task is None:
            raise BernieError(
                f"{self.name} has not been fine-tuned, so it has nothing to predict.\n"
                f"Train it first: bernie finetune TRAIN --model {self.name} --out DIR"
            )
        return self.spec.task.kind(self.spec.task, self.tokenizer, self.window)

    def predict(self, data: Any, **options: Any) -> list[Result]:
        """One result for each record, in order. The options are those of `stream`."""
        return list(self.stream(data, **options))

    def stream(
        self, data: Any, *, top_k: int = 1, unanswerable: bool | None = None, **options: Any
    ) -> Iterator[Result]:
        """`predict` in flat memory. `top_k` and `unanswerable` are for question answering."""
        task = self.task_with(top_k, unanswerable)
        reading = self.reading(**options)
        records = read_inputs(_listed(data), reading, task.spec.fields(), parts=self.parts)
        return predict_records(task, self.backend, records)

    def evaluate(
        self,
        data: Any,
        *,
        documents: Any = None,
        document_column: str | None = None,
        unanswerable: bool | None = None,
        errors: StrPath | None = None,
        overwrite: bool = False,
        **options: Any,
    ) -> dict[str, float]:
        """`examples`, and the task's metrics as fractions.

        A model that is not fine-tuned takes a corpus, and gives its masked loss or perplexity.
        An embedder takes pairs, and looks for each answer among `documents`, or else the file's.
        `errors` is an .html or .csv file for the wrong examples, with their text.
        """
        spec, named = self.spec, options.get("pair_column")
        pretrained = spec.task is None and {LM, MLM} & spec.heads.keys()
        embeds = spec.task is None and (named or (spec.embedding.declared and not pretrained))
        if pretrained and not embeds and documents is None and errors is None:
            from bernie.corpus_scores import score_corpus  # slow to import

            return score_corpus(self, data, ReadOptions(**options))
        if errors is not None:
            check_errors_file(errors, overwrite, [data, documents])
        task: Task
        if embeds or documents is not None:
            reading = ReadOptions(**options)
            task, labelled = searching.scoring_task(self, data, documents, document_column, reading)
        else:
            task, reading = self.task_with(1, unanswerable), self.reading(**options)
            labelled = read_labelled(data, reading, task.spec.fields(), parts=self.parts)
        task.check(labelled)
        records = labelled.records
        results = list(map(task.slimmed, records, predict_records(task, self.backend, records)))
        if errors is not None:
            write_errors(task, records, results, errors, overwrite)
        return {"examples": len(results)} | task.score(records, results)

    def reading(self, **options: Any) -> ReadOptions:
        """With the columns of the training file."""
        return with_saved_columns(ReadOptions(**options), self.spec.columns)

    @cached_property
    def embedder(self) -> Embedder:
        spec = self.spec
        if spec.towers and "understanding" not in spec.towers.sides:
            raise BernieError(f"{self.name} was fine-tuned to generate, so it cannot embed.")
        if spec.runtime != "torch" and spec.task:
            raise BernieError(f"{self.name} is compressed for its task, so it cannot embed.")
        spec.embedding.require_supported(self.name)
        return Embedder(spec.embedding, self.tokenizer, self.window)

    def embed(self, data: Any, *, role: Role | None = None, **options: Any) -> Floats:
        """[records, width]. A sentence-transformers model gives the vectors that it does there.

        With the `role` "query" or "document", each text gets the model's prompt for that.
        """
        none = np.zeros((0, self.spec.embedding.width(self.spec.width)), np.float32)
        return np.concatenate([none, *(own for _, _, own in self._embed(data, role, options))])

    def stream_embeddings(
        self, data: Any, *, role: Role | None = None, **options: Any
    ) -> Iterator[Result]:
        for _, results, vectors in self._embed(data, role, options):
            yield from (r | {"embedding": own} for r, own in zip(results, vectors, strict=True))

    def _embed(
        self, data: Any, role: Role | None, options: dict[str, Any]
    ) -> Iterator[searching.Embedded]:
        records = searching.read_texts(self, data, role, ReadOptions(**options))
        return searching.embedded(self, records, role)

    def save_embeddings(
        self,
        data: Any,
        out: StrPath,
        *,
        role: Role = "document",
        overwrite: bool = False,
        **options: Any,
    ) -> int:
        """Write texts and their vectors to a .parquet file for `search`. Returns their number."""
        check_output(out, overwrite, data if is_path(data) else None, endings=(".parquet",))
        records = searching.read_texts(self, data, role, ReadOptions(**options))
        return searching.save_vectors(self, records, role, out, overwrite)

    def search(self, documents: Any, queries: Any, **options: Any) -> list[Result]:
        """The `hits` of each query, best first. The options are those of `stream_hits`."""
        return list(self.stream_hits(documents, queries, **options))

    def stream_hits(
        self,
        documents: Any,
        queries: Any,
        *,
        top_k: int = 10,
        rerank: "Model | Predictor | None" = None,
        query_column: str | None = None,
        **options: Any,
    ) -> Iterator[Result]:
        """`search` in flat memory. `documents` are texts, or a file from `save_embeddings`.

        `rerank` is a model for pairs, which puts the hits in its own order. Column options other
        than `query_column` are for the documents.
        """
        require_positive(top_k=top_k)
        reading, judge = ReadOptions(**options), None
        if rerank is not None:
            judge = (rerank if isinstance(rerank, Predictor) else load(rerank)).relevance
            judge([])  # an unfit model is refused before the documents are read
        own = ReadOptions(encoding=reading.encoding, text_column=query_column)
        records = searching.read_texts(self, queries, "query", own)
        return searching.search(self, documents, records, top_k, judge, reading)

    def relevance(self, pairs: list[Record]) -> list[float]:
        """How well each second text answers its first."""
        if not (self.spec.task and self.task.scores_pairs):
            raise BernieError(
                f"{self.name} does not score how well two texts match.\nGive a cross-encoder, or a "
                "model fine-tuned on pairs: to rank, to regress, or with the labels 0 and 1."
            )
        return list(map(self.task.relevance, predict_records(self.task, self.backend, pairs)))

    def fill_mask(self, text: str, top_k: int = 5) -> Result:
        """`text` with each `[MASK]` filled in, and under `masks` the candidates for each."""
        require_positive(top_k=top_k)
        if MLM not in self.spec.heads:
            raise BernieError(
                f"{self.name} has no masked-LM head, so it cannot fill a mask.\n"
                "Use a pre-trained model, such as bert-base-chinese or one from `bernie pretrain`."
            )
        (record,) = read_inputs([text], ReadOptions(), Texts())
        return fill_mask(record.text, self.backend, self.tokenizer, self.window, top_k)

    def generate(self, prompts: Any, **options: Any) -> Any:
        """The continuation of a text, or a list of them for a list of texts.

        A model that was fine-tuned to generate writes its target, and may take (text, pair)
        tuples. Options: max_new_tokens, beams, temperature, top_k, top_p and seed.
        """
        alone = isinstance(prompts, str | tuple)
        prompts = [prompts] if alone else list(prompts)
        texts = [""] * len(prompts)
        for number, piece in self._generate(prompts, options):
            texts[number] += piece
        return texts[0] if alone else texts

    def stream_text(self, prompt: str | tuple[str, str], **options: Any) -> Iterator[str]:
        """`generate` for one prompt, piece by piece as it is written."""
        return (piece for _, piece in self._generate([prompt], options))

    def _generate(self, prompts: list[Any], options: dict[str, Any]) -> Iterator[tuple[int, str]]:
        decoding = DecodeOptions(**options)
        if LM not in self.spec.heads:
            raise BernieError(
                f"{self.name} cannot generate: it has no generation tower.\n"
                f"Give it one with: bernie pretrain --recipe ernie-3.0 --model {self.name}"
            )
        spec = self.spec.task
        records = list(read_inputs(prompts, ReadOptions(), Texts(pair=bool(spec and spec.pair))))
        if spec:
            sequences = [item.sequences[0] for item in self.task.encode(records)]
        else:
            sequences = [opening(record.text, self.tokenizer) for record in records]
        spellers = [self.tokenizer.detokenizer("" if spec else r.text) for r in records]
        search = Search(
            self.backend, self.tokenizer, decoding, self.task.max_new_tokens if spec else NEW_TOKENS
        )
        return ((i, spellers[i](token)) for i, token in search.stream(sequences))

    def rank_relations(self, head: str, tail: str, text: str = "") -> list[Result]:
        """The relations that the model was pre-trained on, likeliest first, each with a `score`."""
        if RELATION not in self.spec.heads:
            raise BernieError(
                f"{self.name} knows no relations. Pre-train with --recipe ernie-3.0 --triples."
            )
        texts = [record.text for record in read_inputs([head, tail, text], ReadOptions(), Texts())]
        ids = self.spec.task_ids
        task_id = ids.get(RELATION, ids.get("knowledge-text", 0))  # 0.1.0 stored only the second
        scores = relation_scores(texts, self.backend, self.tokenizer, self.window, task_id)
        ranked = sorted(zip(scores.tolist(), self.spec.relations, strict=True), reverse=True)
        return [{"relation": relation, "score": score} for score, relation in ranked]

    def task_or(self, learned: Task) -> Task:
        """Its own task. An embedder saves none, so that is the one which it `learned`."""
        return self.task if self.spec.task else learned

    def task_with(self, top_k: int, unanswerable: bool | None) -> Task:
        require_positive(top_k=top_k)
        if top_k == 1 and unanswerable is None:
            return self.task
        return self.task.with_answer_options(top_k, unanswerable)


def predict_records(task: Task, backend: Backend, records: Iterable[Record]) -> Iterator[Result]:
    if task.whole_set:
        groups: Iterable[list[Record]] = [list(records)]
    else:
        groups = chunks(records, len(task.spec.labels), per_token=task.per_token)
    for chunk in groups:
        encoded = task.encode(chunk)
        results = task.predict(backend, chunk, encoded)
        yield from flagged(chunk, results, [item.sequences for item in encoded], task.tokenizer)


def _listed(data: Any) -> Any:
    """A lone record would otherwise be read as its keys."""
    return [data] if isinstance(data, dict) else data
