"""Greedy decoding beside transformers' `generate` on a GPT-2 of the same shape.

    python benchmarks/decoding.py [small] [base] [length] [--repeats N] [--precision P]

Weights are random. GPT-2 has as many layers as trunk and tower together. The two sides take turns,
and each figure is the median of its runs. Without --precision, the peer takes bf16 where the
hardware has it, and Bernie its default.
"""

import argparse
import time
from functools import partial
from statistics import median

import numpy as np
import torch
import transformers

from bernie.backends.torch import TorchBackend
from bernie.checkpoint.config import ModelSpec, TowersConfig
from bernie.checkpoint.describe import load_description
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.presets import preset
from bernie.data.batch import LM, Head, Sequence
from bernie.nn.hardware import Hardware
from bernie.options import DecodeOptions, RunOptions
from bernie.tasks.decoding import Search

PROMPT = Sequence(np.arange(1000, 1032), np.zeros(32, dtype=int))
SHAPES = {"small": (1, 256), "base": (4, 64)}  # the tower's layers, and tokens to write


def two_towers(size, tokenizer):
    """An untrained checkpoint with the preset's layers in trunk and tower together."""
    whole, tower = preset(size, len(tokenizer)), SHAPES[size][0]
    shape = whole.model_dump(include={"width", "attention_heads", "ffn_width"})
    kind = {"layers": whole.layers - tower, "pre_norm": True, "absolute": False, "relative": True}
    spec = ModelSpec(
        encoder=whole.model_copy(update=kind),
        towers=TowersConfig(layers=tower, **shape),
        heads={LM: Head("next")},
    )
    return Checkpoint(spec, tokenizer, {}, size, ("",))


def gpt2(spec):
    config = transformers.GPT2Config(
        vocab_size=spec.encoder.vocab_size,
        n_embd=spec.encoder.width,
        n_inner=spec.encoder.ffn_width,
        n_layer=spec.encoder.layers + spec.towers.layers,
        n_head=spec.encoder.attention_heads,
        bos_token_id=0,
        eos_token_id=None,
    )
    return transformers.GPT2LMHeadModel(config).eval()


def ours(backend, tokenizer, rows, count):
    search = Search(backend, tokenizer, DecodeOptions(), count)
    search.banned[tokenizer.sep] = -np.inf  # like the peer, it may not stop early
    assert all(len(text) == count for text in search.complete([PROMPT] * rows))


@torch.inference_mode()
def theirs(peer, rows, count):
    ids = torch.tensor(PROMPT.ids, device=peer.device).expand(rows, -1)
    mask = torch.ones_like(ids)
    peer.generate(ids, attention_mask=mask, max_new_tokens=count, pad_token_id=0).tolist()


def speeds(sides, rows, count, repeats):
    """Each side's tokens per second."""

    def seconds(side, count):
        began = time.perf_counter()
        side(rows, count)
        return time.perf_counter() - began

    _, *runs = [[seconds(side, n) for side in sides] for n in [4] + [count] * repeats]
    return [rows * count / median(times) for times in zip(*runs, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", default=[*SHAPES, "length"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--precision", default="auto")
    flags = parser.parse_args()
    options = RunOptions(precision=flags.precision)
    hardware = Hardware.choose(options)
    tokenizer = load_description("bert-base-chinese")[1]
    for part in flags.parts:
        checkpoint = two_towers("small" if part == "length" else part, tokenizer)
        backend = TorchBackend.for_prediction(checkpoint, options)
        bernie = partial(ours, backend, tokenizer)
        if part == "length":
            for count in (512, 1024, 4096):
                print(f"small, {count:,} tokens: {speeds([bernie], 1, count, 1)[0]:,.0f} tokens/s")
            continue
        peer = gpt2(checkpoint.spec).to(hardware.device, hardware.dtype)
        for rows in (1, 8):
            a, b = speeds([bernie, partial(theirs, peer)], rows, SHAPES[part][1], flags.repeats)
            print(f"{part}, batch {rows}: {a:,.0f} tokens/s, GPT-2 {b:,.0f}, ratio {a / b:.2f}")


if __name__ == "__main__":
    main()
