"""A model's spec and tokenizer, whichever library wrote it. Needs no torch."""

import os

from bernie.checkpoint import checksums, foreign, sbert
from bernie.checkpoint.config import FORMAT_VERSION, ModelSpec
from bernie.checkpoint.files import SPEC_FILE, WEIGHT_FILES, ModelFiles, as_damage, damaged
from bernie.checkpoint.migrate import migrated
from bernie.checkpoint.names import OWN
from bernie.checkpoint.vocab import read_tokenizer
from bernie.data.batch import RELATION, TASK
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError
from bernie.families import FAMILIES
from bernie.tasks import TASKS

Model = str | os.PathLike[str]


def load_description(model: Model) -> tuple[ModelSpec, Tokenizer]:
    """The spec and tokenizer, without reading weights. A foreign model's heads are not listed."""
    return describe(ModelFiles(model))


def trained_columns(model: Model, task: str | None) -> dict[str, str]:
    """Those of the file that a model was fine-tuned on, unless that was for another task."""
    files = ModelFiles(model)
    with as_damage(files.name):
        saved = files.json(SPEC_FILE) or files.json("config.json").get(foreign.REMEMBERED, {})
        same_task = task in (None, (saved.get("task") or {}).get("name"))
        return dict(saved.get("columns", {})) if same_task else {}


def describe(files: ModelFiles) -> tuple[ModelSpec, Tokenizer]:
    with as_damage(files.name):
        own = read_spec(files)
        spec = _foreign_spec(files) if own is None or saved_by_transformers(files) else own
        tokenizer = read_tokenizer(files, spec.encoder.types)
        if sbert.lowercases(files):
            tokenizer = tokenizer.lowercased(keep_accents=True)
    if len(tokenizer) > spec.encoder.vocab_size:
        raise BernieError(
            f"{files.name}: the vocabulary has {len(tokenizer)} entries and the model only "
            f"{spec.encoder.vocab_size}. Use the vocab.txt that came with the weights."
        )
    return spec, tokenizer


def saved_by_transformers(files: ModelFiles) -> bool:
    """Saving over Bernie's folder, transformers leaves a bernie.json that may no longer be true."""
    if "transformers_version" not in files.json("config.json"):
        return False
    if (path := files.weights()[0]).name != WEIGHT_FILES[0]:
        return True
    import safetensors  # which a serving install lacks

    # It drops the tensors that only Bernie knows. If they are there, it saved just the config.
    with as_damage(path), safetensors.safe_open(path, "numpy") as file:
        return not any(name.startswith(OWN) for name in file.offset_keys())


def read_spec(files: ModelFiles) -> ModelSpec | None:
    """What bernie.json says, if there is one."""
    if (path := files.find(SPEC_FILE)) is None:
        return None
    saved = files.json(SPEC_FILE)
    with as_damage(path):
        if saved["format_version"] > FORMAT_VERSION:
            raise BernieError(
                f"{files.name} has format version {saved['format_version']}, and this Bernie "
                f"reads up to {FORMAT_VERSION}. Upgrade Bernie to open it."
            )
        expected = saved.pop(checksums.KEY, {}).get(SPEC_FILE)
        spec = ModelSpec.model_validate(migrated(saved))
        if fault := _contradiction(spec):
            raise damaged(path, fault)
    checksums.verify(path, checksums.of_values(saved), expected)
    return spec


def _contradiction(spec: ModelSpec) -> str | None:
    if spec.runtime == "openvino" and not (spec.task or spec.embedding.declared):
        return "it names no task"
    if (head := spec.heads.get(RELATION)) and head.size != len(spec.relations):
        return f"it lists {len(spec.relations)} relations for a head of {head.size} outputs"
    if (task := spec.task) is None:
        return None
    kind = TASKS[task.name]
    if kind.head_name not in spec.heads:
        return f"it lists no head for its task, {task.name}"
    if kind.head_name == TASK and kind.head(task).size != (size := spec.heads[TASK].size):
        return f"it lists {len(task.labels)} labels for a head of {size} outputs"
    repeats = len(set(task.labels)) < len(task.labels)
    return "it lists a label twice" if repeats and spec.heads[kind.head_name].per_sequence else None


def _foreign_spec(files: ModelFiles) -> ModelSpec:
    config = foreign.read_config(files)
    family = foreign.family_name(files, config)
    encoder = foreign.encoder_config(files, config, FAMILIES.find(family)())
    longest = sbert.max_length(files)
    return ModelSpec(
        family=family,
        encoder=encoder,
        embedding=sbert.embedding_spec(files),
        max_length=longest and min(longest, encoder.positions),
    )
