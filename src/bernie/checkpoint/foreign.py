"""What the config files of transformers, sentence-transformers and PaddleNLP say, both ways."""

from typing import Any

from bernie.checkpoint.config import EmbeddingSpec, EncoderConfig, ModelSpec
from bernie.checkpoint.files import CONFIG_FILES, ModelFiles
from bernie.checkpoint.names import family
from bernie.data.batch import MLM, NEXT_SENTENCE, TASK
from bernie.errors import BernieError
from bernie.tasks.base import TaskSpec

# Our field, then its keys: transformers' BERT first, then DistilBERT's or Baidu's.
_KEYS = {
    "vocab_size": ["vocab_size"],
    "layers": ["num_hidden_layers", "n_layers"],
    "width": ["hidden_size", "dim"],
    "attention_heads": ["num_attention_heads", "n_heads"],
    "ffn_width": ["intermediate_size", "hidden_dim"],
    "activation": ["hidden_act", "activation"],
    "positions": ["max_position_embeddings"],
    "types": ["type_vocab_size", "sent_type_vocab_size"],
    "norm_eps": ["layer_norm_eps"],
    "dropout": ["hidden_dropout_prob", "dropout"],
    "attention_dropout": ["attention_probs_dropout_prob", "attention_dropout"],
}
_GELU_TANH = ("gelu_pytorch_tanh", "gelu_new", "gelu_fast")
_PROBLEMS = {"multilabel": "multi_label_classification", "regress": "regression"}
_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}


def read_config(files: ModelFiles) -> dict[str, Any]:
    files.require(*CONFIG_FILES)
    config = files.json(*CONFIG_FILES)
    # Old PaddleNLP files nest the encoder's settings inside the task model's.
    config = next(iter(config.get("init_args") or [{}])) | config
    kind = config.get("model_type", "bert")
    if kind not in ("bert", "ernie", "distilbert"):
        raise BernieError(
            f"{files.name} is a {kind} model. Bernie loads BERT, ERNIE and DistilBERT."
        )
    if config.get("position_embedding_type", "absolute") != "absolute" or config.get("is_decoder"):
        raise BernieError(f"{files.name} has relative positions or is a decoder, unlike BERT.")
    return config


def encoder_config(config: dict[str, Any]) -> EncoderConfig:
    fields = {
        field: config[key] for field, keys in _KEYS.items() for key in keys[::-1] if key in config
    }
    fields.setdefault("ffn_width", 4 * fields.get("width", 768))
    if fields.get("activation") in _GELU_TANH:
        fields["activation"] = "gelu_tanh"
    return EncoderConfig(**fields)


def task_spec(config: dict[str, Any], outputs: int) -> TaskSpec | None:
    """The task of a model whose last layer has so many outputs, if Bernie knows its kind."""
    architecture = (config.get("architectures") or [config.get("init_class", "")])[0]
    names = config.get("id2label") or {}
    labels = tuple(str(names.get(str(i), f"LABEL_{i}")) for i in range(outputs))
    problem = config.get("problem_type")
    if architecture.endswith("QuestionAnswering"):
        return TaskSpec("qa", pair=True)
    if architecture.endswith("TokenClassification"):
        return TaskSpec("tag", labels, pair=False)
    if not architecture.endswith("SequenceClassification"):
        return None
    if problem == _PROBLEMS["multilabel"]:
        return TaskSpec("multilabel", labels)
    if outputs == 1:
        return TaskSpec("regress")
    return None if problem == _PROBLEMS["regress"] else TaskSpec("classify", labels)


def embedding_spec(files: ModelFiles) -> EmbeddingSpec:
    """A sentence-transformers model's pooling. What Bernie cannot follow is named for `embed`."""
    fields: dict[str, Any] = {}
    for module in files.json("modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            config = files.json(f"{module['path']}/config.json")
            modes = [
                _POOLINGS.get(key.removeprefix("pooling_mode_"), key)
                for key, on in config.items()
                if key.startswith("pooling_mode_") and on
            ]
            mode = config.get("pooling_mode") or "+".join(modes)
            fields["pooling" if mode in _POOLINGS.values() else "unsupported"] = str(mode)
        elif kind == "Normalize":
            fields["normalize"] = True
        elif kind != "Transformer":
            fields["unsupported"] = kind
    return EmbeddingSpec(**fields)


def transformers_config(spec: ModelSpec, pad_id: int) -> dict[str, Any]:
    if spec.towers:  # so that transformers refuses it, and does not load the trunk alone
        return {"model_type": "bernie_towers"}
    encoder = spec.encoder
    config: dict[str, Any] = {keys[0]: getattr(encoder, field) for field, keys in _KEYS.items()}
    if encoder.activation == "gelu_tanh":
        config["hidden_act"] = _GELU_TANH[0]
    config |= {"model_type": family(spec), "pad_token_id": pad_id}
    if encoder.tasks:
        config |= {"use_task_id": True, "task_type_vocab_size": encoder.tasks}
    config["architectures"] = [config["model_type"].title() + _architecture(spec)]
    if spec.task and spec.task.name != "qa":
        labels = spec.task.labels or ("value",)
        config["id2label"] = dict(enumerate(labels))
        config["label2id"] = {label: i for i, label in enumerate(labels)}
        config["problem_type"] = _PROBLEMS.get(spec.task.name)
    return config


def _architecture(spec: ModelSpec) -> str:
    head = spec.heads.get(TASK)
    if head and head.kind == "pooled":
        return "ForSequenceClassification"
    if head and head.kind == "token":
        return "ForQuestionAnswering" if head.loss == "span" else "ForTokenClassification"
    if MLM in spec.heads:
        return "ForPreTraining" if NEXT_SENTENCE in spec.heads else "ForMaskedLM"
    return "Model"
