"""The peer of from_scratch.py: transformers' ModernBERT, with as many weights as a Bernie size.

It follows ModernBERT's own recipe: 30% masks, no dropout, and a rate that warms up, holds and
decays. It projects only the masked positions, and reads Bernie's windows in batches of like length.
"""

import argparse

import numpy as np
import torch
import transformers
from pretraining_common import curriculum

from bernie.accel.process import keep_freed_pages
from bernie.checkpoint.describe import load_description
from bernie.checkpoint.presets import SIZES
from bernie.data.batch import MLM
from bernie.nn.hardware import Hardware
from bernie.objectives.sources import Side
from bernie.objectives.token_mask import TokenMask
from bernie.options import RunOptions
from bernie.training.start import training_tokenizer

SORTED_TOGETHER = 20  # batches


def padded(sequences, device):
    """The arguments of a masked-LM model in transformers."""
    ids = np.zeros((len(sequences), max(map(len, sequences))), np.int64)
    seen, labels = np.zeros_like(ids), np.full_like(ids, -100)
    for row, sequence in enumerate(sequences):
        ids[row, : len(sequence)], seen[row, : len(sequence)] = sequence.ids, 1
        labels[row, sequence.targets[MLM].positions] = sequence.targets[MLM].labels
    arrays = {"input_ids": ids, "attention_mask": seen, "labels": labels}
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def batches(objective, size, seed):
    rng, count = np.random.default_rng(seed), size * SORTED_TOGETHER
    for start in range(0, 2**62, count):
        sequences = sorted(objective.draw(start, count, seed, rng).sequences(0), key=len)
        for first in rng.permutation(range(0, len(sequences), size)):
            yield sequences[first : first + size]


def modernbert(size, tokenizer):
    shape = SIZES[size]
    config = transformers.ModernBertConfig(
        vocab_size=len(tokenizer),
        num_hidden_layers=shape["layers"],
        hidden_size=shape["width"],
        num_attention_heads=shape["attention_heads"],
        intermediate_size=round(shape["ffn_width"] * 2 / 3 / 16) * 16,  # it has three matrices
        max_position_embeddings=512,
        sparse_prediction=True,
        pad_token_id=0,
        **{f"{name}_token_id": tokenizer.cls for name in ("bos", "cls")},
        **{f"{name}_token_id": tokenizer.sep for name in ("eos", "sep")},
    )
    return transformers.ModernBertForMaskedLM(config)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    for name in ("--tokenizer", "--out", "--size"):
        parser.add_argument(name, required=True)
    for name, kind in (("--steps", int), ("--batch-size", int), ("--lr", float), ("--seed", int)):
        parser.add_argument(name, type=kind, required=True)
    flags = parser.parse_args()
    keep_freed_pages(training=True)
    hardware = Hardware.choose(RunOptions())
    tokenizer = training_tokenizer(*load_description(flags.tokenizer))
    sources = curriculum("bert", flags.corpus, tokenizer, lenient=True).sources
    objective = TokenMask("token-mask", Side(sources, held_out=False), rate=0.3)
    torch.manual_seed(flags.seed)
    model = modernbert(flags.size, tokenizer).to(hardware.device).train()
    optimizer = torch.optim.AdamW(
        model.parameters(), flags.lr, (0.9, 0.98), 1e-6, weight_decay=0.01, fused=True
    )
    warmup, decay = flags.steps // 10, flags.steps * 4 // 10
    schedule = transformers.get_wsd_schedule(
        optimizer, warmup, decay, num_training_steps=flags.steps, decay_type="linear"
    )
    stream = batches(objective, flags.batch_size, flags.seed)
    for _ in range(flags.steps):
        with hardware.autocast():
            loss = model(**padded(next(stream), hardware.device)).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    model.save_pretrained(flags.out)


if __name__ == "__main__":
    main()
