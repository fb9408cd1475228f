"""Corpus preparation beside a jieba script: speed, and memory as the corpus grows.

    python benchmarks/prepare.py [DATA] [--sizes 40 400] [--peer-size 4]

DATA holds cctv-news, sogou-news, thuocl and wikipedia-en; documents repeat to reach each size.
Bernie is timed whole, from fingerprint to stored corpus. The peer gets the same cores, tokenizer
and lexicon, and the time to load its dictionaries is left out.
"""

import argparse
import json
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
from joblib import cpu_count

from bernie.data.corpus import prepare_corpus, read_documents, read_terms
from bernie.data.vocabulary import train_vocabulary
from bernie.options import ReadOptions

SPAWN = multiprocessing.get_context("spawn")


def write_corpus(sources, path, megabytes):
    """Returns the megabytes of text written, JSON's own syntax not counted."""
    size = 0
    with path.open("w", encoding="utf-8") as file:
        for source in cycle(sources):
            for text in read_documents([source], ReadOptions()):
                print(json.dumps({"text": text}, ensure_ascii=False), file=file)
                size += len(text.encode()) / 1e6
                if size >= megabytes:
                    return size


def train_tokenizer(path):
    return train_vocabulary(read_documents([path], ReadOptions()), 21_128)


def run_bernie(path, tokenizer, lexicons):
    """Seconds, and the peak megabytes of this process and of its largest worker."""
    start = time.perf_counter()
    prepare_corpus([path], tokenizer, lexicons=lexicons, options=ReadOptions())
    seconds = time.perf_counter() - start
    unit = 1e6 if sys.platform == "darwin" else 1e3
    who = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return seconds, *(resource.getrusage(each).ru_maxrss / unit for each in who)


def run_peer(lines, tokenizer, terms, tags):
    """The usual script: segment with jieba, tokenize, and mark the tokens that start words."""
    import jieba
    import jieba.posseg

    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # each core has its own process
    jieba.setLogLevel("ERROR")
    for term in terms:
        jieba.add_word(term, tag="nz")
    start = time.perf_counter()
    with tempfile.TemporaryFile() as out:
        for line in lines:
            text = json.loads(line)["text"]
            words = jieba.posseg.cut(text) if tags else ((word, "") for word in jieba.cut(text))
            marks, offset = {}, 0
            for word, tag in words:
                marks[offset] = 2 if tag in ("nr", "ns", "nt", "nz") else 1
                offset += len(word)
            encoding = tokenizer.backend.encode(text, add_special_tokens=False)
            np.save(out, [encoding.ids, [marks.get(at, 0) for at, _ in encoding.offsets]])
    return time.perf_counter() - start


def in_new_process(function, *arguments):
    """Keeps caches and peak memory of one measurement out of the next."""
    with ProcessPoolExecutor(1, SPAWN) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--sizes", nargs="+", type=float, default=[40, 400], help="MB")
    parser.add_argument("--peer-size", type=float, default=4, help="MB")
    options = parser.parse_args()
    chinese = [options.data / "cctv-news", options.data / "sogou-news"]
    thuocl, cores = [options.data / "thuocl"], cpu_count()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BERNIE_CACHE"] = folder
        path = Path(folder) / "corpus.jsonl"
        rows = []
        for language, sources, lexicons, sizes in [
            ("English", [options.data / "wikipedia-en"], [], options.sizes[:1]),
            ("Chinese, THUOCL", chinese, thuocl, options.sizes),
        ]:
            write_corpus(sources, path, options.peer_size)
            tokenizer = in_new_process(train_tokenizer, path)
            for wanted in sizes:
                size = write_corpus(sources, path, wanted)
                seconds, reader, worker = in_new_process(run_bernie, path, tokenizer, lexicons)
                rows.append((f"Bernie, {language}", size, seconds, f"{reader:.0f} + {worker:.0f}"))

        size = write_corpus(chinese, path, options.peer_size)
        lines, terms = path.read_bytes().splitlines(), read_terms(thuocl)
        for name, tags in [("jieba, words and tags", True), ("jieba, words only", False)]:
            with ProcessPoolExecutor(cores, SPAWN) as pool:
                shares = [lines[core::cores] for core in range(cores)]
                jobs = [pool.submit(run_peer, share, tokenizer, terms, tags) for share in shares]
                rows.append((name, size, np.mean([job.result() for job in jobs]), ""))

    print(f"| {cores} cores | MB | MB/s | Peak MB, reader + each worker |\n|---|---|---|---|")
    for name, size, seconds, memory in rows:
        print(f"| {name} | {size:.0f} | {size / seconds:.2f} | {memory} |")


if __name__ == "__main__":
    main()
