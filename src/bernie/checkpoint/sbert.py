"""What the files of sentence-transformers say, both ways. Needs no torch."""

import json
from pathlib import Path
from typing import Any

from bernie.checkpoint.config import ModelSpec
from bernie.checkpoint.files import ModelFiles
from bernie.checkpoint.prompts import known_prompts
from bernie.errors import BernieError
from bernie.tasks.base import TaskSpec
from bernie.tasks.vectors import Dense, EmbeddingSpec

MODULES, SETTINGS = "modules.json", "config_sentence_transformers.json"
_ENCODER_SETTINGS = [
    f"sentence_{name}_config.json" for name in ("bert", "roberta", "distilbert", "xlm-roberta")
]
# Patterns of all that `write_modules` and the Dense modules' weights leave in a folder.
FILES = (MODULES, SETTINGS, *_ENCODER_SETTINGS, "[0-9]_Pooling/config.json", "[0-9]_Dense/*.*")

_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
_ACTIVATIONS = {"Identity": "linear", "Tanh": "tanh", "ReLU": "relu", "Sigmoid": "sigmoid"}
# Of the encoder's settings, those that Bernie follows or that change no result.
_UNDERSTOOD = {
    *("max_seq_length", "do_lower_case", "unpad_inputs"),
    *("transformer_task", "modality_config", "module_output_name"),
}
_POOLED = "sentence_embedding"


class _Unsupported(Exception):
    pass


def max_length(files: ModelFiles) -> int | None:
    """Current versions keep it with the tokenizer."""
    if given := files.json(*_ENCODER_SETTINGS).get("max_seq_length"):
        return given
    limit = files.find(MODULES) and files.json("tokenizer_config.json").get("model_max_length")
    return int(limit) if limit else None


def lowercases(files: ModelFiles) -> bool:
    return bool(files.json(*_ENCODER_SETTINGS).get("do_lower_case"))


def embedding_spec(files: ModelFiles) -> EmbeddingSpec:
    """What Bernie cannot follow is only named here, since the model can still be trained."""
    settings = files.json(SETTINGS)
    if not files.find(MODULES) or settings.get("model_type") == "CrossEncoder":
        return EmbeddingSpec()
    prompts = {name: text or "" for name, text in (settings.get("prompts") or {}).items()}
    if not any(prompts.values()):
        prompts |= known_prompts(files.folder.absolute().as_posix())
    try:
        if (default := settings.get("default_prompt_name")) not in (None, *prompts):
            raise _Unsupported(f"a default prompt {default!r} that it does not define")
        _require_plain_encoder(files)
        return EmbeddingSpec(
            declared=True,
            prompts=prompts,
            default_prompt=default,
            truncate_dim=settings.get("truncate_dim"),
            similarity=settings.get("similarity_fn_name"),
            **_module_fields(files),
        )
    except _Unsupported as error:
        return EmbeddingSpec(unsupported=str(error))


def _require_plain_encoder(files: ModelFiles) -> None:
    for key, value in files.json(*_ENCODER_SETTINGS).items():
        if value and key not in _UNDERSTOOD:
            raise _Unsupported(f"the setting {key}")


def _kind(module: dict[str, str]) -> str:
    """A class from another package keeps its whole name, and so matches none that Bernie knows."""
    name = module["type"]
    return name.rpartition(".")[2] if name.startswith("sentence_transformers.") else name


def _module_fields(files: ModelFiles) -> dict[str, Any]:
    fields: dict[str, Any] = {"steps": []}
    for number, module in enumerate(files.json(MODULES)):
        kind, config = _kind(module), files.json(f"{module['path']}/config.json") if number else {}
        names = {config.get(f"module_{end}_name") or _POOLED for end in ("input", "output")}
        if (number, kind) == (1, "Pooling"):
            fields |= _pooling(config)
        elif number > 1 and kind in ("Dense", "Normalize") and names == {_POOLED}:
            fields["steps"].append(_dense(config) if kind == "Dense" else "normalize")
        elif (number, kind) != (0, "Transformer") and kind != "Dropout":
            raise _Unsupported(f"a {kind} module in that place")
    if "pooling" not in fields:
        raise _Unsupported("modules that do no pooling")
    return fields


def _pooling(config: dict[str, Any]) -> dict[str, Any]:
    flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if on is True]
    older = [_POOLINGS.get(flag, flag) for flag in flags if flag != "include_prompt"]
    modes = config.get("pooling_mode") or older or "mean"
    if (mode := modes if isinstance(modes, str) else "+".join(modes)) not in _POOLINGS.values():
        raise _Unsupported(f"{mode} pooling")
    return {"pooling": mode, "pools_prompt": config.get("include_prompt", True)}


def _dense(config: dict[str, Any]) -> Dense:
    if config.get("use_residual"):
        raise _Unsupported("a Dense module with use_residual")
    activation = _activation(config.get("activation_function", "torch.nn.Tanh"))
    return Dense.model_validate({"outputs": config["out_features"], "activation": activation})


def _activation(name: str) -> str:
    if not name.startswith("torch.") or name.rpartition(".")[2] not in _ACTIVATIONS:
        raise _Unsupported(f"the activation {name}")
    return _ACTIVATIONS[name.rpartition(".")[2]]


def dense_folders(files: ModelFiles) -> list[str]:
    return [module["path"] for module in files.json(MODULES) if _kind(module) == "Dense"]


def as_cross_encoder(task: TaskSpec, files: ModelFiles, config: dict[str, Any]) -> TaskSpec:
    """A sequence classifier, with the activation that sentence-transformers saved for it."""
    settings = files.json(SETTINGS)
    is_cross_encoder = settings.get("model_type") == "CrossEncoder"
    name = (
        settings.get("activation_fn")
        or config.get("sentence_transformers", {}).get("activation_fn")
        or config.get("sbert_ce_default_activation_function")
    )
    try:
        if is_cross_encoder:
            _require_plain_encoder(files)
            if (settings.get("prompts") or {}).get(settings.get("default_prompt_name")):
                raise _Unsupported("a default prompt")
        activation = _activation(name) if name and not name.endswith(".Softmax") else "linear"
        if activation == "linear":
            return task
        if task.name == "regress" and activation != "relu":
            return task.with_settings(activation=activation)
        if activation == "sigmoid":  # of each output by itself
            return TaskSpec("multilabel", task.labels)
        raise _Unsupported(f"the activation {name}")
    except _Unsupported as error:
        raise BernieError(f"{files.name} scores pairs with {error}, which Bernie lacks.") from None


def activation_class(activation: str) -> str:
    """`torch.nn.Tanh` for `tanh`. A regression's `identity` is `linear` elsewhere."""
    names = {ours: theirs for theirs, ours in _ACTIVATIONS.items()} | {"identity": "Identity"}
    return f"torch.nn.{names[activation]}"


def write_modules(spec: ModelSpec, folder: Path) -> dict[str, Dense]:
    """In the spelling that every version reads. Returns the Dense modules by their folders."""
    how, width = spec.embedding, spec.width
    pooling = {f"pooling_mode_{flag}": how.pooling == mode for flag, mode in _POOLINGS.items()}
    files: dict[str, Any] = {
        _ENCODER_SETTINGS[0]: {"max_seq_length": spec.window(None), "do_lower_case": False},
        SETTINGS: {
            "prompts": how.prompts,
            "default_prompt_name": how.default_prompt,
            "similarity_fn_name": how.similarity,
            "truncate_dim": how.truncate_dim,
        },
        "1_Pooling/config.json": pooling
        | {"word_embedding_dimension": width, "include_prompt": how.pools_prompt},
    }
    kinds, dense = ["Transformer", "Pooling"], {}
    for number, step in enumerate(how.steps, len(kinds)):
        kinds.append("Dense" if isinstance(step, Dense) else "Normalize")
        if isinstance(step, Dense):
            dense[f"{number}_Dense"] = step
            files[f"{number}_Dense/config.json"] = {
                "in_features": width,
                "out_features": step.outputs,
                "activation_function": activation_class(step.activation),
            }
            width = step.outputs
    files[MODULES] = [
        {
            "idx": number,
            "name": str(number),
            "path": f"{number}_{kind}" if number else "",
            "type": f"sentence_transformers.models.{kind}",
        }
        for number, kind in enumerate(kinds)
    ]
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(json.dumps(content, indent=2, ensure_ascii=False).encode())
    return dense
