"""Whole commands on a busy machine: one alone, and then two at once.

    python benchmarks/busy.py [JOB...] [--model MODEL]

Two at once should take little over twice as long as one.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BERNIE = [sys.executable, "-m", "bernie"]


def run(*arguments):
    subprocess.run([*BERNIE, *map(str, arguments)], check=True, capture_output=True)


def finetune(flags, work, number):
    out = work / f"run-{number}"
    run(
        "finetune",
        work / "train.tsv",
        "--model",
        flags.model,
        "--out",
        out,
        "--steps",
        flags.steps,
        "--overwrite",
    )


def predict(flags, work, number):
    run("predict", work / "run-0", work / "texts.tsv")


def serve(flags, work, number):
    """From its start to the answer to 400 requests, one after another."""
    command = [*BERNIE, "serve", work / "run-0", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if "http://" in line).split()[-1]
            for line in (work / "train.tsv").read_text("utf-8").splitlines()[1:401]:
                body = json.dumps({"inputs": [line.partition("\t")[0]]}).encode()
                headers = {"Content-Type": "application/json"}
                urllib.request.urlopen(
                    urllib.request.Request(f"{address}/predict", body, headers)
                ).read()
        finally:
            server.terminate()


JOBS = {"finetune": finetune, "predict": predict, "serve": serve}


def seconds(job, flags, work, count):
    began = time.perf_counter()
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(lambda number: job(flags, work, number), range(count)))
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("jobs", nargs="*", default=list(JOBS))
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    flags = parser.parse_args()
    lines = (flags.data / "sst2/train.tsv").read_text("utf-8").splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "train.tsv").write_text("".join(lines[:801]), "utf-8")
        (work / "texts.tsv").write_text("".join(lines[:8001]), "utf-8")
        finetune(flags, work, 0)
        print("| Command | One, s | Two at once, s | Ratio |\n|---|---|---|---|")
        for name in flags.jobs:
            one, two = (seconds(JOBS[name], flags, work, count) for count in (1, 2))
            print(f"| `{name}` | {one:.1f} | {two:.1f} | {two / one:.2f} |", flush=True)


if __name__ == "__main__":
    main()
