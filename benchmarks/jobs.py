"""The commands that `interfaces.py` leaves out, from process start to end, beside transformers.

    python benchmarks/jobs.py [--jobs ...] [--inputs ...] [--languages ...] [--lines N]
                              [--model MODEL]

The model is a real one, as in that benchmark. Training takes a few steps, so that reading, checks,
validation, the report and saving show too. The peer is `jobs_peer.py`.
Growth is Bernie's time over that for a tenth of the input.
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
import psutil
from interfaces import BERNIE, MINILM, SOURCES, save_model, sentences
from jobs_peer import STEPS

PEER = [sys.executable, Path(__file__).with_name("jobs_peer.py")]
INPUTS = ["small", "lines", "documents", "labels", "lexicon"]
JOBS = {
    "finetune": INPUTS[:4],
    "evaluate": INPUTS[:4],
    "pretrain": ["small", "lines", "documents", "lexicon"],
    "inspect": ["small", "lines", "lexicon"],
    "export": ["small"],
    "compress": ["small", "labels"],
}
DOCUMENT_CHARS = 10_000


def write_inputs(folder, kind, texts, lines, share):
    """Returns the number of labels. Every text is distinct."""
    count = int({"small": 200, "lines": lines, "documents": 100}.get(kind, 10_000) * share)
    labels = int(1000 * share) if kind == "labels" else 2
    texts = cycle(" ".join(text.replace('"', "").split()) for text in texts)
    if kind == "documents":
        sources = texts
        texts = (" ".join(islice(sources, 10_000))[:DOCUMENT_CHARS] for _ in range(count))
    rows = [f"{n} {text}" for n, text in enumerate(islice(texts, count))]
    labelled = "".join(f"{row}\t{n % labels}\n" for n, row in enumerate(rows))
    (folder / "train.tsv").write_text(f"text\tlabel\n{labelled}", "utf-8")
    apart = 1 if kind == "documents" else 10
    documents = ("\n".join(rows[n : n + apart]) for n in range(0, count, apart))
    (folder / "corpus.txt").write_text("\n\n".join(documents), "utf-8")
    if kind == "lexicon":
        whole = "".join(rows)
        starts = np.random.default_rng(0).integers(len(whole) - 9, size=int(1_000_000 * share))
        terms = (whole[start : start + 4 + start % 5] for start in starts.tolist())
        (folder / "terms.txt").write_text("\n".join(terms), "utf-8")
    return labels


def commands(job, kind):
    """Bernie's, and the peer's if there is one."""
    batch = 1 if (job, kind) == ("finetune", "documents") else 16
    training = f"--out out --steps {STEPS} --batch-size {batch}"
    corpus = "corpus.txt --model model" + " --lexicon terms.txt" * (kind == "lexicon")
    ours = {
        "finetune": f"train.tsv --model model {training}",
        "evaluate": "model train.tsv",
        "pretrain": f"{corpus} --recipe ernie-1.0 --max-length 128 {training}",  # 15% masks
        "inspect": f"{corpus} --objective knowledge-mask",
        "export": "model --out out",
        "compress": "model train.tsv --dev dev.tsv --out out --int8-only --max-drop 0.9",
    }[job]
    has_peer = job in ("finetune", "evaluate", "pretrain") and kind != "lexicon"
    return [*BERNIE, job, *ours.split()], [*PEER, job, str(batch)] if has_peer else None


def run(command, folder):
    """Seconds and peak MiB, with an empty cache of corpora."""
    settings = os.environ | {"BERNIE_CACHE": str(folder / "cache")}
    with (folder / "log").open("w") as log:
        began = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=settings, stdout=log, stderr=log)
        peak = 0  # sampled, since the system's own count would start from this process's
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0, (folder / "log").read_text()
    return time.perf_counter() - began, peak / 2**20


def measure(model, job, kind, texts, lines, share):
    with tempfile.TemporaryDirectory() as scratch:
        labels = write_inputs(folder := Path(scratch), kind, texts, lines, share)
        (folder / "dev.tsv").write_text("text\tlabel\n" + "good\t0\nbad\t1\n" * 10)
        pretraining = job in ("pretrain", "inspect")
        save_model(model, "fill-mask" if pretraining else "classify", labels, folder / "model")
        ours, peer = commands(job, kind)
        return run(ours, folder), run(peer, folder) if peer and share == 1 else None


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name, choices in {"jobs": JOBS, "inputs": INPUTS}.items():
        parser.add_argument(f"--{name}", nargs="*", choices=choices, default=list(choices))
    parser.add_argument("--languages", nargs="*", choices=SOURCES, default=["English"])
    parser.add_argument("--model", default=MINILM)
    parser.add_argument("--lines", type=int, default=10_000)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    flags = parser.parse_args()
    texts = {language: sentences(flags.data, language) for language in flags.languages}
    print("| Job | Input | Language | s | MiB | Peer's s | MiB | Ratio | Growth |")
    print("|---" * 9 + "|")
    for job, kind, language in product(flags.jobs, flags.inputs, texts):
        if kind in JOBS[job]:
            given = flags.model, job, kind, texts[language], flags.lines
            (seconds, memory), peer = measure(*given, 1)
            beside = (
                f"{peer[0]:.1f} | {peer[1]:,.0f} | {peer[0] / seconds:.2f}" if peer else " | | "
            )
            growth = "" if kind == "small" else f"{seconds / measure(*given, 0.1)[0][0]:.1f}"
            own = f"{job} | {kind} | {language} | {seconds:.1f} | {memory:,.0f}"
            print(f"| {own} | {beside} | {growth} |", flush=True)


if __name__ == "__main__":
    main()
