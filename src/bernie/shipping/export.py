"""ONNX, from the one encoder."""

import logging
import warnings
from pathlib import Path
from typing import Any

import torch

from bernie.backends.build import build
from bernie.checkpoint.describe import Model
from bernie.checkpoint.load import Checkpoint, load_checkpoint
from bernie.checkpoint.publish import publish, require_free, write_description
from bernie.data.batch import HIDDEN, TASK
from bernie.data.rows import INPUTS
from bernie.data.text import StrPath
from bernie.errors import BernieError, needs_extra, note
from bernie.nn.graph import PackedGraph, PaddedGraph

OPSET = 18
PACKED_OPSET = 20  # the first with GELU as one step
ONNX_FILE = "model.onnx"


def export(model: Model, *, out: StrPath, overwrite: bool = False) -> Path:
    """Write the model as ONNX, with its tokenizer and labels. Returns the ONNX file."""
    with needs_extra("compress"):
        import onnxscript  # noqa: F401  (the exporter's own message names no remedy)
    folder = require_free(out, overwrite, "onnx")
    checkpoint = load_checkpoint(model)
    spec = checkpoint.spec
    if spec.towers and "understanding" not in spec.towers.sides:
        raise BernieError(f"{checkpoint.name} generates text. Only understanding tasks export.")
    graph = PaddedGraph(build(checkpoint), TASK if spec.task else HIDDEN)
    inputs = dict.fromkeys(("input_ids", "token_type_ids", "attention_mask"), "length")

    def write(draft: Path) -> None:
        write_description(spec.model_copy(update={"runtime": "onnx"}), checkpoint.tokenizer, draft)
        output = "logits" if spec.task else "last_hidden_state"
        _write(graph, inputs, output, draft / ONNX_FILE, opset_version=OPSET)

    publish(folder, write)
    note(f"Saved {folder / ONNX_FILE}.")
    return folder / ONNX_FILE


def write_packed(checkpoint: Checkpoint, path: Path) -> None:
    """The graph that the OpenVINO back end runs, unsimplified: OpenVINO does that faster."""
    inputs = dict.fromkeys(INPUTS, "length") | {"kept": "kept"}
    graph = PackedGraph(build(checkpoint), TASK)
    _write(graph, inputs, "logits", path, opset_version=PACKED_OPSET, optimize=False)


def _write(
    graph: torch.nn.Module, inputs: dict[str, str], output: str, path: Path, **settings: Any
) -> None:
    """`inputs` names each input's second dimension."""
    sizes = {"length": 7, "kept": 3}
    examples = tuple(torch.ones(2, sizes[axis], dtype=torch.long) for axis in inputs.values())
    shapes: Any = tuple({0: "batch", 1: axis} for axis in inputs.values())
    # The exporter warns of operators and packages that this graph does not use.
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                graph.eval().requires_grad_(False),
                examples,
                input_names=list(inputs),
                output_names=[output],
                dynamic_shapes=shapes,
                verbose=False,
                **settings,
            )
    finally:
        logger.setLevel(level)
    assert program is not None
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    program.save(path)
