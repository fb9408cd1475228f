"""A small tokenizer of each kind, with the steps and the template that released models have."""

import json
import math
from collections import Counter
from functools import cache

import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, processors

from bernie.data.tokenizer import Tokenizer
from bernie.data.wordpiece import SpecialTokens

KINDS = ("byte-level", "sentencepiece")
SPECIAL = SpecialTokens("<pad>", "<unk>", "<s>", "</s>", "<mask>")
TEXT = (
    "Anna Berg lives in Oslo. However, she works in Paris for the river museum. "
    "Therefore, the train is her home. 张三住在北京。但是，他在上海工作。因此，房间很干净。"
)


def _byte_level():
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=340,
        special_tokens=list(SPECIAL),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator([TEXT], trainer)
    return backend


def _sentencepiece():
    words = [f"▁{word}" for word in TEXT.replace(".", " ").split() if word.isalpha()]
    pieces = Counter([*TEXT.replace(" ", "▁"), *words, "北京", "上海", *"<>/bcdfgjpqxyz👍"])
    scored = [(piece, math.log(count / pieces.total())) for piece, count in pieces.items()]
    backend = tokenizers.Tokenizer(models.Unigram([*((s, 0.0) for s in SPECIAL), *scored], 1))
    backend.normalizer = normalizers.NFKC()
    steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.Sequence(steps), decoders.Metaspace()
    backend.add_special_tokens(list(SPECIAL))
    return backend


@cache
def tokenizer_of(kind):
    backend = _byte_level() if kind == "byte-level" else _sentencepiece()
    ends = [(token, backend.token_to_id(token)) for token in (SPECIAL.sep, SPECIAL.cls)]
    backend.post_processor = processors.RobertaProcessing(*ends, add_prefix_space=False)
    vocabulary = [backend.id_to_token(i) for i in range(backend.get_vocab_size())]
    return Tokenizer(vocabulary, json.loads(backend.to_str()), SPECIAL)
