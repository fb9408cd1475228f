"""ONNX, from the one encoder."""

import logging
import warnings
from pathlib import Path
from typing import Any, get_args

import torch

from bernie.backends.build import build
from bernie.checkpoint.describe import Model
from bernie.checkpoint.load import Checkpoint, load_checkpoint
from bernie.checkpoint.own_parts import require_parts
from bernie.checkpoint.publish import publish, require_free, write_description
from bernie.data.batch import HIDDEN, TASK
from bernie.data.records import Record
from bernie.data.rows import INPUTS
from bernie.data.text import StrPath
from bernie.errors import BernieError, needs_extra, note
from bernie.nn.graph import EmbeddingGraph, PackedGraph, PaddedGraph, Reads
from bernie.options import RunOptions
from bernie.tasks.vectors import Role

OPSET = 18
PACKED_OPSET = 20  # the first with GELU as one step
ONNX_FILE = "model.onnx"


def export(model: Model, *, out: StrPath, overwrite: bool = False, parts: Any = ()) -> Path:
    """Write the model as ONNX, with its tokenizer and labels. Returns the ONNX file."""
    with needs_extra("compress"):
        import onnxscript  # noqa: F401  (the exporter's own message names no remedy)
    folder = require_free(out, overwrite, "onnx")
    require_parts(model, RunOptions(parts=parts).parts)
    checkpoint = load_checkpoint(model)
    spec = checkpoint.spec
    if spec.towers and "understanding" not in spec.towers.sides:
        raise BernieError(f"{checkpoint.name} generates text. Only understanding tasks export.")
    graph, outputs = _graph_and_outputs(checkpoint)
    inputs = dict.fromkeys(("input_ids", "token_type_ids", "attention_mask"), "length")

    def write(draft: Path) -> None:
        write_description(spec.model_copy(update={"runtime": "onnx"}), checkpoint.tokenizer, draft)
        _write(graph, inputs, outputs, draft / ONNX_FILE, opset_version=OPSET)

    publish(folder, write)
    note(f"Saved {folder / ONNX_FILE}.")
    return folder / ONNX_FILE


def _graph_and_outputs(checkpoint: Checkpoint) -> tuple[torch.nn.Module, list[str]]:
    spec, tokenizer, how = checkpoint.spec, checkpoint.tokenizer, checkpoint.spec.embedding
    if spec.task:
        if (activation := spec.task.settings.get("activation", "identity")) != "identity":
            note(f"This model's value is the {activation} of the exported logit.")
        reads = _tokens_read(checkpoint) if spec.heads[TASK].per_sequence else None
        return PaddedGraph(build(checkpoint), TASK, reads, tokenizer.template), ["logits"]
    how.require_supported(checkpoint.name)
    states = PaddedGraph(build(checkpoint), HIDDEN, None, tokenizer.template)
    if not how.declared:
        return states, ["last_hidden_state"]
    for role in get_args(Role):
        if prompt := how.prompt_for(role):
            note(f"Put this model's prompt, {prompt!r}, before each {role} that you tokenize.")
    graph = EmbeddingGraph(states, how, how.first_pooled(tokenizer))
    return graph, ["last_hidden_state", "sentence_embedding"]


def _tokens_read(checkpoint: Checkpoint) -> Reads:
    """Only the task knows, and it may be the user's own, so it is asked to encode an example."""
    spec, tokenizer = checkpoint.spec, checkpoint.tokenizer
    assert spec.task is not None
    task = spec.task.kind(spec.task, tokenizer, spec.window(None))
    sequence = task.encode([Record("a", "b" if spec.task.pair else None)])[0].sequences[0]
    second = tokenizer.template.second_start(len(tokenizer.template.split(sequence.ids)[0]))
    choices: dict[Reads, range] = {
        "first token": range(1),
        "second text": range(second, len(sequence)),
        "all tokens": range(len(sequence)),
    }
    for name, positions in choices.items():
        if sequence.targets[TASK].positions.tolist() == list(positions):
            return name
    raise BernieError(
        f"The task of {checkpoint.name} pools tokens of its own choice. An exported model can pool "
        f"only one of: {', '.join(choices)}."
    )


def write_packed(checkpoint: Checkpoint, path: Path) -> None:
    """The graph that the OpenVINO back end runs, unsimplified: OpenVINO does that faster."""
    inputs = dict.fromkeys(INPUTS, "length") | {"kept": "kept"}
    graph = PackedGraph(build(checkpoint), TASK)
    _write(graph, inputs, ["logits"], path, opset_version=PACKED_OPSET, optimize=False)


def _write(
    graph: torch.nn.Module, inputs: dict[str, str], outputs: list[str], path: Path, **settings: Any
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
                output_names=outputs,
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
