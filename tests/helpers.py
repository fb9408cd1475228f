"""Tiny models and data, built in code."""

import string

import numpy as np
import torch

from bernie.backends.build import build
from bernie.checkpoint.config import EncoderConfig, ModelSpec
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.save import save_checkpoint
from bernie.data.batch import MLM, NEXT_SENTENCE, Head, Sequence, Target
from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.tasks.vectors import Dense, EmbeddingSpec

HAN = (
    "好差很太了还行的是在不我他你们住去来吃看做北京上海深圳成都年发布会议明天举哪里今气"
    "房间干净脏服务热情冷淡酒店位置价格早餐患者用阿司匹林嗯张三李四王五谁一二人大小，。？！"
)
ASCII = string.ascii_lowercase + string.digits
VOCABULARY = list(
    dict.fromkeys([*SPECIAL_TOKENS, *HAN, *ASCII, *(f"##{c}" for c in ASCII), *".,?!-'$"])
)
PRETRAINING_HEADS = {MLM: Head("vocabulary"), NEXT_SENTENCE: Head("pooled", 2)}


def tiny_tokenizer(**settings):
    return Tokenizer(VOCABULARY, TokenizerSettings(**settings))


def tiny_checkpoint(
    heads=PRETRAINING_HEADS, task=None, tokenizer=None, spread=0.0, towers=None, **encoder
):
    """Random weights. A `spread` adds noise to all, so that no bias or norm is trivially right."""
    tokenizer = tokenizer or tiny_tokenizer()
    shape = {"layers": 2, "width": 32, "attention_heads": 4, "ffn_width": 64, "positions": 128}
    config = EncoderConfig(**{"vocab_size": len(tokenizer), **shape, **encoder})
    spec = ModelSpec(encoder=config, towers=towers, heads=heads, task=task)
    torch.manual_seed(0)
    weights = build(Checkpoint(spec, tokenizer, {}, "tiny", fresh=("",))).state_dict()
    weights = {name: w + spread * torch.randn_like(w) for name, w in weights.items()}
    return Checkpoint(spec, tokenizer, weights, "tiny")


def save_tiny(folder, **settings):
    save_checkpoint(tiny_checkpoint(**settings), folder)
    return folder


def random_sequences(lengths, seed=0):
    generator = np.random.default_rng(seed)
    result = []
    for length in lengths:
        masked = np.flatnonzero(generator.random(length) < 0.3)
        targets = {MLM: Target(masked, generator.integers(len(VOCABULARY), size=len(masked)))}
        if generator.random() < 0.7 or not result:
            targets[NEXT_SENTENCE] = Target(np.array([0]), generator.integers(2, size=1))
        ids = generator.integers(1, len(VOCABULARY), size=length)
        result.append(Sequence(ids, np.sort(generator.integers(2, size=length)), targets))
    return result


def filler(generator, low=3, high=12):
    """Characters that carry no label."""
    return "".join(
        generator.choice(list("的是在了我他你们一二人大小"), generator.integers(low, high))
    )


def reviews(count, seed=0):
    """Rows whose label is told by one character."""
    generator = np.random.default_rng(seed)
    return [
        {"text": filler(generator) + word + filler(generator), "label": label}
        for word, label in [("好", "pos"), ("差", "neg")] * (count // 2)
    ]


def matches(count, seed=0):
    """Rows whose query and positive share two characters, among others that say nothing."""
    generator, keys = np.random.default_rng(seed), list("北京上海深圳成都房间干净酒店价格")
    shared = ("".join(generator.choice(keys, 2, replace=False)) for _ in range(count))
    return [
        {"query": own + filler(generator, 2, 6), "positive": filler(generator, 4, 9) + own}
        for own in shared
    ]


def save_embedder(folder, prompts=None, pooling="mean", dense=None):
    """As sentence-transformers has one. `dense` is the width of a last layer."""
    checkpoint, steps = tiny_checkpoint({}, spread=0.05), ()
    if dense:
        weights = np.random.default_rng(0).normal(0, 0.1, (dense, 33)).astype(np.float32)
        steps = (Dense(outputs=dense, activation="tanh", weights=weights.tobytes()),)
    how = EmbeddingSpec(declared=True, pooling=pooling, prompts=prompts or {}, steps=steps)
    checkpoint.spec = checkpoint.spec.model_copy(update={"embedding": how})
    save_checkpoint(checkpoint, folder)
    return folder
