"""The speed of embedding beside sentence-transformers and OpenVINO, and of a large search.

    python benchmarks/search.py embed MODEL [--compressed FOLDER]
    python benchmarks/search.py million MODEL

`embed` takes each side's best round on short texts (ICD-10 terms) and longer ones (FAQ answers that
fit one window). sentence-transformers has its faster batch size. Its OpenVINO back end does not
install beside transformers 5, so that peer is built as it builds it, by NNCF's static int8, and is
also given two streams. `million` searches a file of random vectors through the command.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import retrieval
from pretraining_common import DATA

import bernie
from bernie.data.vector_files import Origin, write_vectors


class Means:
    """A peer's token vectors, pooled as Bernie's back ends pool them."""

    def __init__(self, padded):
        self.padded = padded

    def run(self, sequences, head):
        return [rows.mean(0, keepdims=True) for rows in self.padded.run(sequences, head)]


def openvino_peer(name, model, texts):
    import compression
    import transformers

    sample = [windows[0] for windows in model.embedder.windows(texts)]
    encoder = transformers.AutoModel.from_pretrained(name, add_pooling_layer=False)
    with tempfile.TemporaryDirectory() as scratch:
        compression.make_openvino(encoder, sample, Path(scratch))
        runner = Means(compression.openvino_int8(Path(scratch, "openvino.xml")))
    return partial(model.embedder.embed, runner=runner)


def embed(flags):
    from sentence_transformers import SentenceTransformer

    model, theirs = bernie.load(flags.model), SentenceTransformer(flags.model)
    answers = [row["pair"][0] for row in retrieval.faq(flags.data)[0][:600]]
    fitting = [
        a for a, own in zip(answers, model.embedder.windows(answers), strict=True) if not own[1:]
    ]
    corpora = {"terms": retrieval.cdn(flags.data)[2][::40], "answers": fitting[:100]}
    sides = {"Bernie": model.embed}
    sides |= {f"peer, {n} a batch": partial(theirs.encode, batch_size=n) for n in (8, 32, 128)}
    if flags.compressed:
        sample = corpora["terms"][::8] + fitting[-16:]
        sides["OpenVINO int8"] = openvino_peer(flags.model, model, sample)
        sides["compressed"] = bernie.load(flags.compressed).embed
    for name, texts in corpora.items():
        rounds = [
            [timeit.timeit(partial(run, texts), number=1) for run in sides.values()]
            for _ in range(flags.rounds)
        ]
        rates = np.round(len(texts) / np.min(rounds, axis=0), 1).tolist()
        print(json.dumps({"texts a second": name} | dict(zip(sides, rates, strict=True))))


def million(flags):
    model, rng = bernie.load(flags.model), np.random.default_rng(0)
    prompt = model.spec.embedding.prompt_for("document")
    origin = Origin(model="random", fingerprint=model.fingerprint, prompt=prompt)
    width = model.embed(["a"]).shape[1]
    with tempfile.TemporaryDirectory() as scratch:
        path, queries = Path(scratch, "vectors.parquet"), Path(scratch, "queries.txt")
        rows = (
            {"text": f"text {n}", "embedding": rng.random(width, np.float32) - 0.5}
            for n in range(10**6)
        )
        write_vectors(rows, origin, path, overwrite=False)
        for count in (1, 1000):
            queries.write_text("".join(f"query {n}\n" for n in range(count)))
            command = [sys.executable, "-m", "bernie", "search", flags.model, path, queries]
            began, most = timeit.default_timer(), 0
            process = psutil.Popen(command, stdout=subprocess.DEVNULL)
            while psutil.wait_procs([process], timeout=0.1)[1]:
                most = max(most, process.memory_info().rss)
            seconds = round(timeit.default_timer() - began, 1)
            print(json.dumps({"queries": count, "seconds": seconds, "GB": round(most / 1e9, 2)}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("embed", "million"))
    parser.add_argument("model")
    parser.add_argument("--compressed")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--rounds", type=int, default=2)
    flags = parser.parse_args()
    {"embed": embed, "million": million}[flags.part](flags)
