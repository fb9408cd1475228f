"""What the config.json of transformers and PaddleNLP says, both ways."""

import json
from collections import Counter
from typing import Any, get_args

from bernie.checkpoint.config import Activation, EncoderConfig, ModelSpec
from bernie.checkpoint.files import CONFIG_FILES, ModelFiles
from bernie.checkpoint.names import ANSWER, SEQUENCE, TOKEN, architecture, family_of
from bernie.checkpoint.sbert import activation_class
from bernie.data.batch import TASK
from bernie.errors import BernieError, note
from bernie.families import FAMILIES
from bernie.families.base import Family, UnsupportedSetting
from bernie.parts import is_own
from bernie.tasks.base import TaskSpec

# transformers' other names for our activations. The first of each is the one written.
_SYNONYMS = {
    "gelu_tanh": (
        "gelu_pytorch_tanh",
        "gelu_new",
        "gelu_fast",
        "gelu_accurate",
        "gelu_python_tanh",
    ),
    "gelu": ("gelu", "gelu_python"),
    "silu": ("silu", "swish"),
}
_ACTIVATION_FIELDS = ("activation", "mlm_activation")
# Keys that make any family another model when they are set.
_UNSUPPORTED = ("is_decoder", "add_cross_attention", "pruned_heads", "quantization_config")
# transformers keeps a key that it does not know, so this survives its saving to another folder.
REMEMBERED = "bernie"
_PROBLEMS = {"multilabel": "multi_label_classification", "regress": "regression"}


def read_config(files: ModelFiles) -> dict[str, Any]:
    """Without its null values, which stand for the default."""
    files.require(*CONFIG_FILES)
    config = files.json(*CONFIG_FILES)
    # Old PaddleNLP files nest the encoder's settings inside the task model's.
    config = next(iter(config.get("init_args") or [{}])) | config
    return {key: value for key, value in config.items() if value is not None}


def family_name(files: ModelFiles, config: dict[str, Any]) -> str:
    """The user's own family comes first, so that it can replace a built-in one."""
    known = FAMILIES.built_in() | FAMILIES.supplied()
    names = {family.model_type: name for name, family in known.items()}
    # Baidu's configs name no type, and neither do the first ones of BERT.
    baidus = "sent_type_vocab_size" in config or "Ernie" in config.get("init_class", "")
    if (model_type := config.get("model_type", "ernie" if baidus else "bert")) not in names:
        raise BernieError(
            f"{files.name} is a {model_type} model, a family that Bernie lacks. "
            f"It has {', '.join(sorted(names))}.\n"
            "Choose a model of one of those, or describe the family in a file and give --parts."
        )
    return names[model_type]


def encoder_config(files: ModelFiles, config: dict[str, Any], family: Family) -> EncoderConfig:
    try:
        _require_plain(config, family)
        fields = family.read_config(config)
        for field in set(_ACTIVATION_FIELDS) & fields.keys():
            given = fields[field]
            fields[field] = next((ours for ours in _SYNONYMS if given in _SYNONYMS[ours]), given)
            if fields[field] not in get_args(Activation):
                raise UnsupportedSetting(family.keys[field][0])
    except UnsupportedSetting as error:
        value = json.dumps(config.get(str(error)))[:80]
        raise BernieError(
            f'{files.require(*CONFIG_FILES)} sets "{error}" to {value}, which Bernie cannot '
            "follow.\nChoose a model without that setting."
        ) from None
    return EncoderConfig(**fields)


def _require_plain(config: dict[str, Any], family: Family) -> None:
    for key in _UNSUPPORTED:
        if config.get(key):
            raise UnsupportedSetting(key)
    if config.get("position_embedding_type", "absolute") not in ("absolute", "rope", "sans_pos"):
        raise UnsupportedSetting("position_embedding_type")
    # The model is then defined by code in its folder. A user's own family may stand in for that.
    built_in = type(family) in FAMILIES.built_in().values()
    if built_in and any(key.startswith("AutoModel") for key in config.get("auto_map", ())):
        raise UnsupportedSetting("auto_map")


def stated_architecture(config: dict[str, Any]) -> str | None:
    """What follows "For" in the name of the model's class. None if the config names no class."""
    name = (config.get("architectures") or [config.get("init_class")])[0]
    return name and next((task for task in (SEQUENCE, TOKEN, ANSWER) if name.endswith(task)), name)


def likely_architecture(config: dict[str, Any], family: Family, names: list[str]) -> str | None:
    """Of a file that has these tensors, where the config does not say."""
    fitting = [
        task
        for task in (SEQUENCE, TOKEN, ANSWER)
        if task in family.heads and f"{family.heads[task]['heads.task']}.weight" in names
    ]
    pooler = (family.names | family.heads.get(SEQUENCE, {})).get("pooler")
    has_pooler = any(name.endswith(f"{pooler}.weight") for name in names)
    has_tags = any(str(label)[:2] in ("B-", "I-") for label in config.get("id2label", {}).values())
    if TOKEN in fitting and (has_tags or not has_pooler):
        return TOKEN
    return next(iter(fitting), None)


def task_spec(config: dict[str, Any], architecture: str | None, outputs: int) -> TaskSpec | None:
    """The task of a model whose last layer has so many outputs, if Bernie knows its kind."""
    if architecture == ANSWER:
        return TaskSpec("qa", pair=True)
    if architecture == TOKEN:
        return TaskSpec("tag", _labels(config, outputs), pair=False)
    if architecture != SEQUENCE:
        return None
    problem = config.get("problem_type")
    if problem == _PROBLEMS["multilabel"]:
        return TaskSpec("multilabel", _distinct(_labels(config, outputs)))
    if outputs == 1:
        return TaskSpec("regress")
    if problem == _PROBLEMS["regress"]:
        return None
    return TaskSpec("classify", _distinct(_labels(config, outputs)))


def _labels(config: dict[str, Any], outputs: int) -> tuple[str, ...]:
    names = config.get("id2label", {})
    # Where nobody named the labels, a config may list two placeholders for any number.
    if len(names) != outputs and set(names.values()) - {"LABEL_0", "LABEL_1"}:
        raise ValueError(f"id2label has {len(names)} labels for {outputs} outputs")
    return tuple(str(names.get(str(i), f"LABEL_{i}")) for i in range(outputs))


def _distinct(labels: tuple[str, ...]) -> tuple[str, ...]:
    """Scores are given by label, so outputs that share a name each get their number after it."""
    counts = Counter(labels)
    distinct = tuple(f"{name} ({i})" if counts[name] > 1 else name for i, name in enumerate(labels))
    if renamed := [name for name in distinct if name not in counts]:
        note(f"id2label repeats a name, so outputs are told apart by number, as in {renamed[0]!r}.")
    return distinct


def transformers_config(spec: ModelSpec, pad_id: int) -> dict[str, Any]:
    if spec.towers:  # so that transformers refuses it, and does not load the trunk alone
        return {"model_type": "bernie_towers"}
    family, task = family_of(spec), architecture(spec)
    config: dict[str, Any] = {
        "model_type": family.model_type,
        "architectures": [family.class_prefix + (f"For{task}" if task else "Model")],
        "pad_token_id": pad_id,
    } | family.write_config(spec.encoder)
    for field in set(_ACTIVATION_FIELDS) & family.keys.keys():
        ours = config[family.keys[field][0]]
        config[family.keys[field][0]] = _SYNONYMS.get(ours, [ours])[0]
    # Without the head, label names would make transformers' random one look trained.
    if spec.task and task in (SEQUENCE, TOKEN):
        labels, size = spec.task.labels or ("value",), spec.heads[TASK].size
        if len(labels) != size:  # a user's task, whose outputs are not its labels
            labels = tuple(f"LABEL_{i}" for i in range(size))
        config["id2label"] = dict(enumerate(labels))
        config["label2id"] = {label: i for i, label in enumerate(labels)}
        config["problem_type"] = _PROBLEMS.get(spec.task.name)
        if spec.task.name == "regress":  # or its CrossEncoder would add a sigmoid
            activation = activation_class(spec.task.settings["activation"])
            config["sentence_transformers"] = {"activation_fn": activation}
    if spec.task and not is_own(spec.task.name):
        config[REMEMBERED] = spec.model_dump(mode="json", include={"task", "columns", "max_length"})
    return {key: value for key, value in config.items() if value is not None}
