"""One pre-training run from scratch, Bernie's or the peer's: its time and its held-out loss.

    python benchmarks/from_scratch.py zh bernie --size tiny --steps 1000
    python benchmarks/from_scratch.py zh peer --size tiny --steps 1000 --lr 2e-3 --batch-size 32

The whole command is timed, from its imports to its saved model. transformers scores both sides, on
the same 15% of the tokens of the documents that neither trained on. Further flags go to the run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers
from from_scratch_peer import padded
from pretraining_common import DATA, curriculum

import bernie
from bernie.checkpoint.describe import load_description
from bernie.objectives.sources import Side
from bernie.objectives.token_mask import TokenMask
from bernie.training.start import training_tokenizer

CORPORA = {"zh": "cctv-news", "en": "wikipedia-en"}
COMMANDS = {
    "bernie": ["-m", "bernie", "pretrain"],
    "peer": [Path(__file__).with_name("from_scratch_peer.py")],
}


def vocabulary(language, corpus, folder):
    """Chinese takes BERT's. English takes one trained on the corpus, before the clock starts."""
    if language == "zh":
        return "bert-base-chinese"
    if not folder.exists():
        bernie.pretrain(corpus, size="tiny", steps=1, out=folder)
    return folder


def timed(command):
    """Seconds on the wall, and of the processor."""
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The run failed.")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime


@torch.inference_mode()
def masked_loss(folder, corpus, tokenizer):
    sources = curriculum("bert", corpus, tokenizer, lenient=True).sources
    objective = TokenMask("token-mask", Side(sources, held_out=True), rate=0.15)
    sequences = objective.draw(0, len(objective), 0, np.random.default_rng(1)).sequences(0)
    model = transformers.AutoModelForMaskedLM.from_pretrained(folder).eval()
    total = count = 0
    for start in range(0, len(sequences), 8):
        batch = padded(sequences[start : start + 8], "cpu")
        masked = int((batch["labels"] >= 0).sum())
        total, count = total + masked * model(**batch).loss.item(), count + masked
    return total / count


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("language", choices=CORPORA)
    parser.add_argument("side", choices=COMMANDS)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="for the vocabulary")
    parser.add_argument("--out", type=Path, help="keep the model there")
    parser.add_argument("--seed", default=0)
    flags, further = parser.parse_known_args()
    corpus = flags.data / CORPORA[flags.language]
    named = vocabulary(flags.language, corpus, flags.runs / "english-vocabulary")
    with tempfile.TemporaryDirectory() as scratch:
        out = flags.out or Path(scratch, "model")
        given = ["--tokenizer", named, "--out", out, "--seed", flags.seed, *further]
        wall, processor = timed([sys.executable, *COMMANDS[flags.side], corpus, *given])
        loss = masked_loss(out, corpus, training_tokenizer(*load_description(named)))
    run = {"language": flags.language, "side": flags.side, "flags": " ".join(further)}
    print(json.dumps(run | {"seconds": round(wall), "cpu_seconds": round(processor), "loss": loss}))


if __name__ == "__main__":
    main()
