"""Exported graphs against the network that they come from."""

import os

import numpy as np
import pytest
import torch
from helpers import VOCABULARY, reviews, save_tiny, tiny_checkpoint
from tiny_families import random_reference

import bernie
from bernie import BernieError
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.config import TowersConfig
from bernie.data.batch import HIDDEN, TASK, Head, Sequence, Target
from bernie.data.records import Record
from bernie.data.rows import rectangles
from bernie.nn.graph import PackedGraph, PaddedGraph
from bernie.options import RunOptions
from bernie.tasks.base import TaskSpec

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
TOWERS = {
    "towers": TowersConfig(layers=1, width=16, attention_heads=2, ffn_width=24, bridge=True),
    "relative": True,
    "pre_norm": True,
    "layers": 1,
}


def sequences(lengths, head, kind):
    generator, result = np.random.default_rng(0), []
    for length in lengths:
        ids = generator.integers(5, len(VOCABULARY), size=length)
        types = (np.arange(length) >= length // 2).astype(np.int64)
        ids[length // 2 - 1] = VOCABULARY.index("[SEP]")
        read = {"pooled": np.array([0]), "mean": np.flatnonzero(types), "token": np.arange(length)}
        result.append(Sequence(ids, types, {head: Target(read[kind])}))
    return result


def padded(batch):
    arrays = np.zeros((3, len(batch), max(map(len, batch))), dtype=np.int64)
    for row, sequence in enumerate(batch):
        arrays[:, row, : len(sequence)] = sequence.ids, sequence.type_ids, np.ones(len(sequence))
    return dict(zip(("input_ids", "token_type_ids", "attention_mask"), arrays, strict=True))


def assert_rows_match(found, expected):
    for rows, own in zip(found, expected, strict=True):
        np.testing.assert_allclose(np.atleast_2d(rows)[: len(own)], own, 0, 1e-4)


@pytest.mark.parametrize("shape", [{"tasks": 3}, TOWERS], ids=["ernie", "towers"])
@pytest.mark.parametrize("kind", ["pooled", "mean", "token"])
def test_both_graphs_equal_the_network(shape, kind):
    checkpoint = tiny_checkpoint({TASK: Head(kind, 3)}, spread=0.2, **shape)
    backend = TorchBackend.for_prediction(checkpoint, RunOptions(device="cpu", precision="fp32"))
    batch = sequences([2, 70, 9, 30, 31, 5, 9, 100] * 3, TASK, kind)
    expected = backend.run(batch, TASK)
    inputs = {name: torch.tensor(array) for name, array in padded(batch).items()}
    reads = {"pooled": "first token", "mean": "second text"}.get(kind)
    graph = PaddedGraph(backend.network, TASK, reads, checkpoint.tokenizer.template)
    assert_rows_match(graph(**inputs), expected)

    found = {}
    for rectangle in rectangles(batch, TASK):
        rows = PackedGraph(backend.network, TASK)(*map(torch.tensor, rectangle.inputs.values()))
        for number, row, own in rectangle.members:
            found[number] = rows[row, own].mean(0) if kind == "mean" else rows[row, own]
    assert_rows_match([found[number] for number in range(len(batch))], expected)


@pytest.mark.parametrize(
    ("task", "shape"),
    [(TaskSpec("multilabel", ("a", "b", "c")), {"tasks": 3, "layers": 1}), (None, TOWERS)],
    ids=["ernie", "towers"],
)
def test_onnx_runtime_gives_the_same_outputs_at_any_shape(tmp_path, task, shape):
    import onnxruntime

    heads = {TASK: Head("pooled", 3, "sigmoid")} if task else {}
    source = save_tiny(tmp_path / "model", heads=heads, task=task, spread=0.2, **shape)
    path = bernie.export(source, out=tmp_path / "onnx")
    model = bernie.load(source, device="cpu", precision="fp32")
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    head, kind = (TASK, "pooled") if task else (HIDDEN, "token")
    for lengths in ([2], [40, 3, 128]):
        batch = sequences(lengths, head, kind)
        assert_rows_match(session.run(None, padded(batch))[0], model.backend.run(batch, head))
    if task:
        logits = session.run(None, padded(model.task.encode([Record("很好")])[0].sequences))[0][0]
        scores = list(model.predict(["很好"])[0]["scores"].values())
        assert 1 / (1 + np.exp(-logits)) == pytest.approx(scores, abs=1e-5)
    assert b"graph.py" not in path.read_bytes()
    for out, overwrite in [(tmp_path / "onnx", False), (source, True)]:
        with pytest.raises(BernieError, match="another --out"):
            bernie.export(source, out=out, overwrite=overwrite)


def test_a_model_without_token_types_exports_its_pair_pooling(tmp_path):
    import onnxruntime

    random_reference(tmp_path / "base", "ModernBert", "Model")
    rows = [row | {"pair": "a good day"} for row in reviews(8)]
    job = {"dev": rows, "steps": 1, "pooling": "pair", "out": tmp_path / "model"}
    model = bernie.finetune(rows, model=tmp_path / "base", precision="fp32", **job)
    session = onnxruntime.InferenceSession(bernie.export(model, out=tmp_path / "onnx"))
    encoded = model.task.encode([Record("好", "the second text"), Record("a longer first", "b")])
    batch = [item.sequences[0] for item in encoded]
    assert_rows_match(session.run(None, padded(batch))[0], model.backend.run(batch, TASK))


def test_rows_are_nearly_full():
    batch = sequences(np.random.default_rng(0).integers(4, 60, size=500), TASK, "pooled")
    slots = sum(rectangle.inputs["ids"].size for rectangle in rectangles(batch, TASK))
    assert sum(map(len, batch)) / slots > 0.95


def test_batches_have_few_areas_since_each_needs_its_own_kernels():
    rng, areas = np.random.default_rng(0), set()
    for _ in range(300):
        lengths = rng.integers(3, rng.integers(4, 513), size=rng.integers(1, 20))
        found = rectangles(sequences(lengths, TASK, "token"), TASK, int(rng.integers(128, 513)))
        areas |= {rectangle.inputs["ids"].size for rectangle in found}
    assert len(areas) <= 28


def test_a_last_row_is_not_left_nearly_empty():
    (rectangle,) = rectangles(sequences([10] * 8, TASK, "pooled"), TASK)
    assert rectangle.inputs["ids"].shape == (2, 48)
