"""Opens a model by Hub name, alias or folder, whichever library wrote it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from bernie.checkpoint import foreign
from bernie.checkpoint.config import ModelSpec
from bernie.checkpoint.describe import Model, as_damage, describe
from bernie.checkpoint.files import SPEC_FILE, ModelFiles
from bernie.checkpoint.names import Format, our_names
from bernie.checkpoint.pdparams import read_pdparams
from bernie.data.batch import MLM, NEXT_SENTENCE, TASK, Head
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note
from bernie.tasks import TASKS


@dataclass
class Checkpoint:
    spec: ModelSpec
    tokenizer: Tokenizer
    weights: dict[str, Tensor]  # float32, under Bernie's names
    name: str
    fresh: tuple[str, ...] = ()  # prefixes of the tensors that training is to initialise

    def copy(self) -> "Checkpoint":
        """With tensors of its own, since a network takes over those that it is built from."""
        return replace(self, weights={name: w.clone() for name, w in self.weights.items()})


def load_checkpoint(model: Model) -> Checkpoint:
    return read_checkpoint(ModelFiles(model))


def read_checkpoint(files: ModelFiles) -> Checkpoint:
    spec, tokenizer = describe(files)
    if spec.runtime != "torch":
        made_by = "compress" if spec.runtime == "openvino" else "export"
        raise BernieError(
            f"{files.name} was written by `bernie {made_by}`. Give the original model."
        )
    path = files.weights()
    config = {} if files.find(SPEC_FILE) else foreign.read_config(files)
    format: Format = "distilbert" if config.get("model_type") == "distilbert" else "bert"
    weights = _read_weights(path, "paddle" if path.suffix == ".pdparams" else format, spec)
    if config:
        spec = _complete(spec, config, weights)
    return Checkpoint(spec, tokenizer, weights, files.name)


def _read_weights(path: Path, format: Format, spec: ModelSpec) -> dict[str, Tensor]:
    with as_damage(path):
        if format == "paddle":
            tensors = {name: torch.tensor(array) for name, array in read_pdparams(path).items()}
        elif path.suffix == ".bin":
            tensors = torch.load(path, map_location="cpu", weights_only=True)
        else:
            tensors = safetensors.torch.load_file(path)
        weights = {}
        names = our_names(list(tensors), format, spec.encoder.layers)
        for name, tensor in zip(names, tensors.values(), strict=True):
            # Paddle's linear layers are [in, out].
            linear = tensor.ndim == 2 and not name.startswith(("embeddings.", "heads.mlm.weight"))
            weights[name] = (
                (tensor.T if linear and format == "paddle" else tensor).float().contiguous()
            )
    weights.pop("embeddings.position_ids", None)
    if broken := next((name for name, w in weights.items() if not w.sum().isfinite()), None):
        raise BernieError(f"{path} is damaged: {broken} holds NaN or infinity.")
    return weights


def _complete(spec: ModelSpec, config: dict[str, Any], weights: dict[str, Tensor]) -> ModelSpec:
    """Add what only the tensors tell: flags such as `use_task_id` differ between versions."""
    distilled = config.get("model_type") == "distilbert"
    if distilled:  # which is BERT with a segment embedding of zeros
        weights["embeddings.segment.weight"] = torch.zeros(spec.encoder.types, spec.encoder.width)
    if config.get("use_task_id") is False:
        weights.pop("embeddings.task.weight", None)
    if row := config.get("task_id"):  # PaddleNLP adds this row, and Bernie adds the first
        weights["embeddings.task.weight"] = weights["embeddings.task.weight"].roll(-row, 0)
    pooler = ("relu" if distilled else "tanh") if "pooler.weight" in weights else None
    encoder = {"tasks": len(weights.get("embeddings.task.weight", ())), "pooler": pooler}

    heads = {}
    decoder = weights.pop("heads.mlm.weight", None)
    words = weights.get("embeddings.word.weight", torch.empty(0))
    if decoder is not None and not decoder.equal(words):
        note("This model's masked-LM head is not tied to its word embedding, so it is left out.")
        for name in [name for name in weights if name.startswith("heads.mlm.")]:
            del weights[name]
    if "heads.mlm.dense.weight" in weights:
        heads[MLM] = Head("vocabulary")
    if "heads.next-sentence.weight" in weights:
        heads[NEXT_SENTENCE] = Head("pooled", 2)
    task = None
    if (last := weights.get(f"heads.{TASK}.weight")) is not None and (
        task := foreign.task_spec(config, len(last))
    ):
        heads[TASK] = TASKS[task.name].head(task)
    if any(head.kind == "pooled" for head in heads.values()):
        encoder["pooler"] = pooler or "tanh"  # if it is absent, building names it
    update = {"encoder": spec.encoder.model_copy(update=encoder), "heads": heads, "task": task}
    return spec.model_copy(update=update)
