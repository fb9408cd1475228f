"""A tiny random model of each family, built and saved by transformers."""

import tokenizers
import torch
import transformers as hf
from helpers import VOCABULARY

_BYTES = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
_BYTES += sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
_SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
_BERT = _SHAPE | {"intermediate_size": 48, "max_position_embeddings": 200}
_ROBERTA = _BERT | {"vocab_size": len(_BYTES), "type_vocab_size": 1, "layer_norm_eps": 1e-5}
# Activations other than GELU show whether each head takes the right one.
CONFIGS = {
    "Bert": _BERT | {"hidden_act": "gelu_new"},
    "Ernie": _BERT | {"use_task_id": True, "hidden_act": "relu"},
    "DistilBert": {"dim": 32, "n_layers": 2, "n_heads": 4, "hidden_dim": 48},
    "Roberta": _ROBERTA | {"hidden_act": "silu"},
    "XLMRoberta": _ROBERTA,
    "MPNet": _BERT | {"vocab_size": len(_BYTES), "hidden_act": "relu"},
    "Electra": _BERT | {"embedding_size": 16, "hidden_act": "relu"},
    "ModernBert": _BERT
    | {"vocab_size": len(_BYTES), "num_hidden_layers": 3, "global_attn_every_n_layers": 3}
    | {"local_attention": 8, "classifier_pooling": "mean", "classifier_activation": "silu"}
    | {f"{role}_token_id": i for i, role in enumerate(["cls", "pad", "sep"])}
    | {"bos_token_id": 0, "eos_token_id": 2},
}


def random_reference(folder, family, kind, **changes):
    torch.manual_seed(0)
    usual = {"vocab_size": len(VOCABULARY), "num_labels": 2 + ("Class" in kind)}
    config = getattr(hf, f"{family}Config")(**usual | CONFIGS[family] | changes)
    reference = getattr(hf, family + kind)(config)
    for parameter in reference.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    reference.save_pretrained(folder)
    if config.vocab_size == len(_BYTES):
        vocabulary = {token: i for i, token in enumerate(_BYTES)}
        hf.RobertaTokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
    else:
        (folder / "vocab.txt").write_text("\n".join(VOCABULARY), "utf-8")
    return reference.eval()


def logits(result):
    if "start_logits" in result:
        return torch.stack([result.start_logits, result.end_logits], -1)
    return result[0]
