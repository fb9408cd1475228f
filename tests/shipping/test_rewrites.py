"""An int8 graph gives the same outputs in every form and by every route that it is run in."""

import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import tiny_checkpoint
from shipping.test_export import TOWERS, sequences

from bernie.backends import rewrites
from bernie.backends.openvino import OpenVinoBackend
from bernie.backends.torch import TorchBackend
from bernie.data.batch import TASK, Head
from bernie.data.rows import rectangles
from bernie.options import RunOptions
from bernie.shipping.quantize import quantize

V1 = Path(__file__).parents[1] / "formats/v1/compressed/first.xml"
LENGTHS = [2, 70, 9, 30, 31, 5, 9, 100] * 3
# What other families add to BERT, in one model.
MIXED = {
    **{"embedding_width": 16, "position_offset": 2, "types": 0, "distance_buckets": 32},
    **{"rotary_base": 100, "pre_norm": True},
    **{"gated": True, "no_bias": ("attention", "ffn", "norm"), "pooler_input": "mean"},
}
SLOW = rewrites.products_are_slow()


def assert_rewrites_change_nothing(graph, batch):
    """Returns how many products became convolutions."""
    core, settings = rewrites.openvino.Core(), rewrites.IN_FP32
    rewritten = rewrites.for_this_cpu(graph)
    plain, ours = (core.compile_model(own, "CPU", settings) for own in (graph, rewritten))
    for rectangle in rectangles(batch, TASK):
        expected = plain(rectangle.inputs)[0]
        # Sums in another order can tip a value over to the next of its 256 levels.
        errors = np.abs(ours(rectangle.inputs)[0] - expected) / np.abs(expected).max()
        assert errors.mean() < 0.002 and errors.max() < 0.05
    return sum(node.get_type_name() == "Convolution" for node in rewritten.get_ops())


@pytest.mark.parametrize(
    ("shape", "kind", "products"),
    [({"tasks": 3, "layers": 1}, "pooled", 8), (TOWERS, "token", 14), (MIXED, "pooled", 17)],
    ids=["ernie", "towers", "other families"],
)
def test_a_new_graph(shape, kind, products):
    head = Head(kind, 3)
    checkpoint = tiny_checkpoint({TASK: head}, spread=0.2, **shape)
    batch = sequences(LENGTHS, TASK, kind)
    graph = quantize(checkpoint.copy(), batch)
    assert assert_rewrites_change_nothing(graph, batch) == products * SLOW

    original = TorchBackend.for_prediction(checkpoint, RunOptions(device="cpu", precision="fp32"))
    expected = np.concatenate(original.run(batch, TASK))
    backend = OpenVinoBackend(graph, head, "fp32")
    backend.warm_up()
    together = np.concatenate(backend.run(batch, TASK))
    alone = np.concatenate([backend.run([sequence], TASK)[0] for sequence in batch])
    assert np.abs(together - expected).mean() < 0.1 * expected.std()
    assert np.abs(together - alone).mean() < 0.002 * expected.std()


def test_a_version_1_graph():
    graph = rewrites.openvino.Core().read_model(V1)
    batch = sequences([2, 9, 30, 5], TASK, "pooled")
    for sequence in batch:
        sequence.ids %= 10
    assert assert_rewrites_change_nothing(graph, batch) >= 6 * SLOW


@pytest.mark.skipif(SLOW or platform.machine() != "x86_64", reason="needs a newer x86 CPU")
def test_new_graphs_as_on_a_cpu_without_vnni(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    # Not the version 1 graph: held to AVX2 on a newer CPU, OpenVINO crashes in int8 attention.
    subprocess.run([sys.executable, "-m", "pytest", f"{__file__}::test_a_new_graph"], check=True)
    probe = "from bernie.backends.rewrites import *; print(products_are_slow())"
    assert subprocess.check_output([sys.executable, "-c", probe]).strip() == b"True"
