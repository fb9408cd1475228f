"""Opens a model by Hub name, alias or folder, whichever library wrote it."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from bernie.checkpoint import checksums, foreign, sbert
from bernie.checkpoint.config import ModelSpec
from bernie.checkpoint.describe import Model, describe, read_spec, saved_by_transformers
from bernie.checkpoint.files import CONFIG_FILES, ModelFiles, as_damage, damaged
from bernie.checkpoint.names import SEQUENCE, architecture, family_of
from bernie.checkpoint.weights import WeightFiles
from bernie.data.batch import MLM, NEXT_SENTENCE, TASK, Head
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note
from bernie.tasks import TASKS
from bernie.tasks.vectors import Dense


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

    def fingerprint(self) -> str:
        """Tells one model from another, wherever its folder lies."""
        digest = hashlib.sha256("\n".join(self.tokenizer.vocabulary).encode())
        encoder = self.spec.encoder
        digest.update(f"{encoder.layers} {encoder.width} {list(self.spec.heads)}".encode())
        for name in sorted(self.weights):
            digest.update(self.weights[name].flatten()[:256].numpy().tobytes())
        return digest.hexdigest()[:16]


def load_checkpoint(model: Model) -> Checkpoint:
    return read_checkpoint(ModelFiles(model))


def read_checkpoint(files: ModelFiles) -> Checkpoint:
    spec, tokenizer = describe(files)
    if spec.runtime != "torch":
        made_by = "compress" if spec.runtime == "openvino" else "export"
        raise BernieError(
            f"{files.name} was written by `bernie {made_by}`. Give the original model."
        )
    paths, own = files.weights(), read_spec(files)
    family, layers = family_of(spec), spec.encoder.layers
    if own and not saved_by_transformers(files):
        stored = WeightFiles(paths, checksums.recorded(files, paths[0].name))
        weights = stored.take(family, architecture(spec), layers)
        return Checkpoint(_with_dense(spec, files, own=True), tokenizer, weights, files.name)
    config, stored = foreign.read_config(files), WeightFiles(paths)
    if stored.paddle and spec.family not in ("bert", "ernie"):
        raise BernieError(
            f"{files.name} is a {spec.family} model. From Paddle, Bernie reads BERT and ERNIE."
        )
    with as_damage(files.require(*CONFIG_FILES)):
        kind = foreign.stated_architecture(config)
        if not kind and (kind := foreign.likely_architecture(config, family, list(stored.tensors))):
            note(
                f"{files.name} is read as {family.class_prefix}For{kind}, going by its tensors. "
                'If it is not, set "architectures" in its config.json.'
            )
        weights = stored.take(family, kind, layers)
        spec = _complete(spec, config, kind, weights)
        if spec.task and kind == SEQUENCE:
            task = sbert.as_cross_encoder(spec.task, files, config)
            heads = spec.heads | {TASK: task.kind.head(task)}
            spec = spec.model_copy(update={"task": task, "heads": heads})
        if not own and (kept := config.get(foreign.REMEMBERED)):
            own = ModelSpec(encoder=spec.encoder, embedding=spec.embedding, **kept)
            own.heads.update({TASK: own.task.kind.head(own.task)} if own.task else {})
    if own:
        spec = _with_remembered(spec, own, files)
    return Checkpoint(_with_dense(spec, files, own=False), tokenizer, weights, files.name)


def _with_dense(spec: ModelSpec, files: ModelFiles, own: bool) -> ModelSpec:
    """Read the weights of the Dense modules that follow the pooling."""
    steps, width = list(spec.embedding.steps), spec.width
    dense = [(number, step) for number, step in enumerate(steps) if isinstance(step, Dense)]
    if not dense:
        return spec
    with as_damage(files.require(sbert.MODULES)):
        folders = list(zip(dense, sbert.dense_folders(files), strict=True))
    for (number, step), folder in folders:
        paths = files.weights(folder)
        checksum = checksums.recorded(files, f"{folder}/{paths[0].name}") if own else None
        tensors = WeightFiles(paths, checksum).tensors
        with as_damage(paths[0]):
            bias = tensors.get("linear.bias", torch.zeros(step.outputs))
            rows = torch.cat([tensors["linear.weight"], bias[:, None]], 1).float()
        if rows.shape != (step.outputs, width + 1) or not rows.isfinite().all():
            raise damaged(paths[0], f"it is no finite layer from {width} to {step.outputs} numbers")
        steps[number] = step.model_copy(update={"weights": rows.numpy().tobytes()})
        width = step.outputs
    embedding = spec.embedding.model_copy(update={"steps": tuple(steps)})
    return spec.model_copy(update={"embedding": embedding})


def _with_remembered(spec: ModelSpec, own: ModelSpec, files: ModelFiles) -> ModelSpec:
    """Add what transformers has no place for, from what Bernie had saved before it."""
    update: dict[str, Any] = {"max_length": spec.max_length or own.max_length}
    if not files.find(sbert.MODULES):
        update["embedding"] = own.embedding
    if spec.encoder.tasks == own.encoder.tasks:
        update["task_ids"] = own.task_ids
    same_head = spec.heads.get(TASK) == own.heads.get(TASK)
    if spec.task and own.task and same_head and spec.task.labels == own.task.labels:
        update |= {"task": own.task, "columns": own.columns}
    return spec.model_copy(update=update)


def _complete(
    spec: ModelSpec, config: dict[str, Any], kind: str | None, weights: dict[str, Tensor]
) -> ModelSpec:
    """Add what only the tensors tell: flags such as `use_task_id` differ between versions."""
    if config.get("use_task_id") is False:
        weights.pop("embeddings.task.weight", None)
    elif row := config.get("task_id"):  # PaddleNLP adds this row, and Bernie adds the first
        weights["embeddings.task.weight"] = weights["embeddings.task.weight"].roll(-row, 0)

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
        task := foreign.task_spec(config, kind, len(last))
    ):
        heads[TASK] = TASKS[task.name].head(task)
    # If a head needs the pooler and the file has none, building the network names it.
    pooled = "pooler.weight" in weights or any(head.kind == "pooled" for head in heads.values())
    encoder = {
        "tasks": len(weights.get("embeddings.task.weight", ())),
        "pooler": family_of(spec).pooler(spec.encoder) if pooled else None,
    }
    update = {"encoder": spec.encoder.model_copy(update=encoder), "heads": heads, "task": task}
    return spec.model_copy(update=update)
