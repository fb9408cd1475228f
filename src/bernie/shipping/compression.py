"""`compress`: from a fine-tuned model and its data to a faster model in a folder."""

import random
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bernie.backends.graph_files import write_graph
from bernie.backends.openvino import FIRST, SECOND
from bernie.backends.quiet import import_quietly
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.config import ModelSpec
from bernie.checkpoint.dense_files import store_dense
from bernie.checkpoint.describe import Model
from bernie.checkpoint.load import Checkpoint, load_checkpoint
from bernie.checkpoint.own_parts import require_parts
from bernie.checkpoint.publish import write_description
from bernie.data.batch import TASK, Head
from bernie.data.readers import read_labelled
from bernie.data.readers.fields import Fields, Pairs
from bernie.data.readers.inputs import read_unlabelled
from bernie.data.records import LabelledSet, Record
from bernie.data.text import StrPath
from bernie.errors import BernieError, note
from bernie.options import (
    ReadOptions,
    RunOptions,
    TrainOptions,
    require_positive,
    split_options,
    with_saved_columns,
)
from bernie.predictor import Predictor, load
from bernie.shipping.evaluator import CandidateEvaluator, Trial
from bernie.shipping.run import CompressionRun
from bernie.shipping.search import Search
from bernie.tasks.base import Task, sequences_of
from bernie.tasks.embed import Embed
from bernie.training.fingerprints import records_fingerprint
from bernie.training.holdout import held_out_from


def compress(
    model: Model,
    train: Any,
    *,
    out: StrPath,
    dev: Any = None,
    max_drop: float = 0.01,
    time_budget: float = 30,
    unlabelled: Any = None,
    int8_only: bool = False,
    steps: int | None = None,
    seed: int = 0,
    save_every: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> Predictor:
    """Save in `out` a faster model whose dev score is at most `max_drop` below that of `model`.

    `dev` may be left out if fine-tuning held its own out of `train`. `time_budget` is in minutes;
    `steps` for each student take its place. `unlabelled` is further text for the students.
    """
    reading, running = split_options(options, ReadOptions, RunOptions)
    training = TrainOptions(
        steps=steps, seed=seed, save_every=save_every, resume=resume, overwrite=overwrite
    )
    require_positive(time_budget=time_budget)
    if not 0 <= max_drop < 1:
        raise BernieError(
            f"--max-drop is a fraction, so 0.01 is one point. It cannot be {max_drop}."
        )
    import_quietly("nncf")
    with CompressionRun(out, training, 60 * time_budget) as folder:
        parts = require_parts(model, running.parts)
        teacher = load_checkpoint(model)
        reading = with_saved_columns(reading, teacher.spec.columns)
        data = read_labelled(train, reading, _fields(teacher), parts=parts)
        teacher, task = _with_task(teacher, data, running.max_length)
        spec = teacher.spec
        records, held = _read(model, task, data, dev, unlabelled, reading, parts)
        encoded = task.encode(held)  # now, so that a bad record leaves no folder
        # A student is taught on raw text, where every word is read.
        texts = task.encode([replace(record, words=None) for record in records])
        sequences = sequences_of(texts)
        random.Random(seed).shuffle(sequences)

        original = TorchBackend.for_prediction(teacher, running)
        identity = {
            "command": "compress",
            "model": teacher.fingerprint(),
            "training data": records_fingerprint(records),
            "dev data": records_fingerprint(held),
            "max drop": max_drop,
            "time budget": time_budget,
            "int8 only": int8_only,
            "steps": steps,
            "seed": seed,
            "max length": task.window,
            "precision": original.hardware.precision,
        }
        if resume and folder.finished:
            folder.require_same(identity)
            note(f"The run in {folder.path} has already finished.")
            return load(folder.path, parts=running.parts)
        folder.begin(identity)
        search = Search(
            teacher, CandidateEvaluator(task, held, encoded, original), sequences, max_drop, folder
        )
        if not int8_only:
            search.try_students(original, running)
        best = search.best()
        folder.finish(partial(_write, best, spec, task))
    after = sum((folder.path / f"{name}.bin").stat().st_size for name in _graphs(best))
    before = sum(tensor.nbytes for tensor in teacher.weights.values())
    note(f"Saved in {folder.path}: {best.name}.")
    note(f"  before  {before / 1e6:6.1f} MB  {search.describe(search.evaluator.original)}")
    note(f"  after   {after / 1e6:6.1f} MB  {search.describe(best)}")
    return load(folder.path, parts=running.parts)


def _fields(teacher: Checkpoint) -> Fields:
    spec = teacher.spec
    if spec.task and TASK in spec.heads:
        return spec.task.fields()
    if spec.task or not spec.embedding.declared:
        raise BernieError(
            f"{teacher.name} is not fine-tuned for an understanding task, and is no embedder: "
            "it has no score to keep."
        )
    if spec.embedding.pooling == "max":
        raise BernieError(f"{teacher.name} pools by the maximum, which compress cannot follow.")
    return Pairs("embed")


def _with_task(
    teacher: Checkpoint, data: LabelledSet, max_length: int | None
) -> tuple[Checkpoint, Task]:
    """An embedder's task is set by the data. It gets a head, as every compressed model has."""
    spec, tokenizer, window = teacher.spec, teacher.tokenizer, teacher.spec.window(max_length)
    if spec.task:
        return teacher, spec.task.kind(spec.task, tokenizer, window)
    weights = {name: w for name, w in teacher.weights.items() if not name.startswith("heads.")}
    heads = {TASK: Head("vector", loss="squared", per_sequence=True)}
    teacher = replace(teacher, spec=spec.model_copy(update={"heads": heads}), weights=weights)
    return teacher, Embed(Embed.describe(data), tokenizer, window).using(spec.embedding, TASK)


def _read(
    model: Model,
    task: Task,
    data: LabelledSet,
    dev: Any,
    unlabelled: Any,
    reading: ReadOptions,
    parts: list[str],
) -> tuple[list[Record], list[Record]]:
    """The records to learn from and those to judge by. No text is among both."""
    fields = task.spec.fields()
    task.require_readable(data.name, data.records)
    if dev is None:
        held = held_out_from(model, data, task)
    else:
        given = read_labelled(dev, reading, fields, parts=parts)
        task.check(given)
        held = given.records
    records = data.records
    if unlabelled is not None:
        further = read_unlabelled(unlabelled, reading, fields, parts)
        task.require_readable("--unlabelled", further)
        records = records + further
    judged = {(record.text, record.pair) for record in held}
    others = [record for record in records if (record.text, record.pair) not in judged]
    if not others:
        raise BernieError(
            f"Every text of {data.name} is in the dev set too, so its score would mislead.\n"
            "Give as --dev a labelled file that the model was not trained on."
        )
    if dev is not None and len(others) < len(records):
        note(f"{len(records) - len(others):,} texts are in the dev set too, and are not taught.")
    return others, held


def _graphs(trial: Trial) -> dict[str, Any]:
    return dict(zip((FIRST, SECOND), trial.graphs, strict=False))


def _write(best: Trial, spec: ModelSpec, task: Task, draft: Path) -> None:
    sums = store_dense(spec, draft)
    for name, graph in _graphs(best).items():
        sums |= write_graph(graph, draft, name)
    update = {"runtime": "openvino", "cascade": best.threshold, "max_length": task.window}
    spec = spec.model_copy(update=update | {"heads": {TASK: spec.heads[TASK]}})
    write_description(spec, task.tokenizer, draft, sums)
