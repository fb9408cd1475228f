"""What `jobs.py` times beside Bernie: transformers in a plain loop, which starts before `Trainer`.

    python benchmarks/jobs_peer.py JOB BATCH

Long texts take windows. It writes no report and does not check the data.
"""

import sys
from collections import defaultdict
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import transformers
from interfaces_peer import DTYPE, Peer

STEPS, PASS_WINDOWS, MASKED_WINDOW, CHUNK_CHARS = 10, 32, 128, 1_000_000


def chunks(texts):
    """The tokenizer's own objects for a million texts at once would take gigabytes."""
    size = max(1, CHUNK_CHARS * len(texts) // sum(map(len, texts)))
    return [texts[first : first + size] for first in range(0, len(texts), size)]


def labelled():
    rows = [line.split("\t") for line in Path("train.tsv").read_text("utf-8").splitlines()[1:]]
    return [text for text, _ in rows], np.array([int(label) for _, label in rows])


def accuracy(peer, texts, labels):
    with torch.inference_mode():
        chosen = torch.cat([peer.pooled(chunk).argmax(1) for chunk in chunks(texts)])
    return (chosen.numpy() == labels).mean()


def train(peer, batches):
    optimizer = torch.optim.AdamW(peer.model.float().train().parameters(), 1e-4, fused=True)
    for passes in batches:
        for inputs in passes:
            with torch.autocast("cpu", enabled=torch.bfloat16 == DTYPE):
                loss = peer.model(**inputs).loss
            loss.backward()
        torch.nn.utils.clip_grad_norm_(peer.model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    peer.model.eval().save_pretrained("peer")
    peer.model.to(DTYPE)
    peer.tokenizer.save_pretrained("peer")


def finetune(size):
    peer, (texts, labels) = Peer("classify", "model"), labelled()
    held, examples = min(2000, len(texts) // 10), []
    for chunk in chunks(texts[held:]):
        own = defaultdict(list)
        for window, owner in zip(*peer.windows(chunk), strict=True):
            own[owner].append(window.ids)
        examples += own.values()

    def passes():
        chosen = np.random.choice(len(examples), size, replace=False)
        rows = [{"input_ids": w, "labels": labels[held + i]} for i in chosen for w in examples[i]]
        for first in range(0, len(rows), PASS_WINDOWS):
            yield peer.tokenizer.pad(rows[first : first + PASS_WINDOWS], return_tensors="pt")

    train(peer, (passes() for _ in range(STEPS)))
    print(accuracy(peer, texts[:held], labels[:held]))


def evaluate(_):
    print(accuracy(Peer("classify", "model"), *labelled()))


def pretrain(size):
    peer, documents = (
        Peer("fill-mask", "model"),
        Path("corpus.txt").read_text("utf-8").split("\n\n"),
    )
    encode = peer.tokenizer.backend_tokenizer.encode_batch_fast
    encodings = chain.from_iterable(map(encode, chunks(documents)))
    ids = np.concatenate([np.array(encoding.ids, np.int32) for encoding in encodings])
    windows = ids[: len(ids) // MASKED_WINDOW * MASKED_WINDOW].reshape(-1, MASKED_WINDOW)
    collate = transformers.DataCollatorForLanguageModeling(peer.tokenizer)
    draws = np.random.randint(len(windows), size=(STEPS + 1, size))
    *batches, held = (collate(windows[own].tolist()) for own in draws)
    train(peer, ([batch] for batch in batches))
    with torch.inference_mode():
        print(peer.model(**held).loss)


if __name__ == "__main__":
    {"finetune": finetune, "evaluate": evaluate, "pretrain": pretrain}[sys.argv[1]](
        int(sys.argv[2])
    )
