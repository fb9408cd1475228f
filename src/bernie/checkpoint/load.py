"""Opens a model by Hub name, alias or folder, whichever library wrote it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic
import safetensors.torch
import torch
from torch import Tensor

from bernie.checkpoint import foreign
from bernie.checkpoint.config import FORMAT_VERSION, ModelSpec
from bernie.checkpoint.files import SPEC_FILE, ModelFiles
from bernie.checkpoint.names import Format, our_names
from bernie.checkpoint.pdparams import read_pdparams
from bernie.checkpoint.vocab import read_foreign_tokenizer, read_vocabulary
from bernie.data.batch import MLM, NEXT_SENTENCE, TASK, Head
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note
from bernie.tasks import TASKS

Model = str | os.PathLike[str]


@dataclass
class Checkpoint:
    spec: ModelSpec
    tokenizer: Tokenizer
    weights: dict[str, Tensor]  # float32, under Bernie's names
    name: str
    fresh: tuple[str, ...] = ()  # prefixes of the tensors that training is to initialise


def load_description(model: Model) -> tuple[ModelSpec, Tokenizer]:
    """The spec and tokenizer, without reading weights. A foreign model's heads are not listed."""
    return _describe(ModelFiles(model))


def load_checkpoint(model: Model) -> Checkpoint:
    files = ModelFiles(model)
    spec, tokenizer = _describe(files)
    path = files.weights()
    config = {} if files.find(SPEC_FILE) else foreign.read_config(files)
    format: Format = "distilbert" if config.get("model_type") == "distilbert" else "bert"
    weights = _read_weights(path, "paddle" if path.suffix == ".pdparams" else format, spec)
    if config:
        spec = _complete(spec, config, weights)
    return Checkpoint(spec, tokenizer, weights, files.name)


@contextmanager
def _as_damage(what: object) -> Iterator[None]:
    """Parsers raise all kinds of errors on a broken file, and each means the same to a user."""
    try:
        yield
    except (BernieError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        if isinstance(error, pydantic.ValidationError):
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise BernieError(
            f"{what} is damaged or not a BERT checkpoint ({cause}).\nCopy or download it again."
        ) from error


def _describe(files: ModelFiles) -> tuple[ModelSpec, Tokenizer]:
    with _as_damage(files.name):
        if files.find(SPEC_FILE):
            saved = files.json(SPEC_FILE)
            if saved["format_version"] > FORMAT_VERSION:
                raise BernieError(
                    f"{files.name} has format version {saved['format_version']}, and this Bernie "
                    f"reads up to {FORMAT_VERSION}. Upgrade Bernie to open it."
                )
            spec = ModelSpec.model_validate(saved)
            tokenizer = Tokenizer(read_vocabulary(files.require("vocab.txt")), spec.tokenizer)
        else:
            encoder = foreign.encoder_config(foreign.read_config(files))
            tokenizer = read_foreign_tokenizer(files)
            spec = ModelSpec(
                encoder=encoder,
                tokenizer=tokenizer.settings,
                embedding=foreign.embedding_spec(files),
                max_length=files.json("sentence_bert_config.json").get("max_seq_length"),
            )
    if len(tokenizer) > spec.encoder.vocab_size:
        raise BernieError(
            f"{files.name}: the vocabulary has {len(tokenizer)} entries and the model only "
            f"{spec.encoder.vocab_size}. Use the vocab.txt that came with the weights."
        )
    return spec, tokenizer


def _read_weights(path: Path, format: Format, spec: ModelSpec) -> dict[str, Tensor]:
    with _as_damage(path):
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
