"""This checkout beside an earlier one, on real models, through the public interfaces alone.

    git worktree add ../earlier COMMIT
    python benchmarks/releases.py ../earlier [--models MODEL...] [--only WORD]

The earlier checkout makes the models, so that both can open them. Each side has a process, and
they take turns at each piece of work, since a machine's speed drifts. A figure is a side's median.
"""

import argparse
import http.client
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

MODELS = {"sentence-transformers/all-MiniLM-L6-v2": 600, "bert-base-uncased": 120}  # and lines
BERNIE = [sys.executable, "-m", "bernie"]
TEXT = "Angela Merkel flew to Paris on Monday."


def run(command):
    with tempfile.TemporaryDirectory() as cache:  # an earlier release would reuse a prepared corpus
        settings = os.environ | {"BERNIE_CACHE": cache}
        subprocess.run([*BERNIE, *command.split()], check=True, capture_output=True, env=settings)


def make_models(model):
    short = f"--model {model} --steps 1 --batch-size 2"
    run(f"finetune few.tsv {short} --out classifier")
    run(f"finetune few.conll {short} --out tagger")
    run(f"pretrain corpus.txt {short} --out towers --recipe ernie-3.0")


def pieces_of_work(model, stack):
    """By name: the work, and how often to time it."""
    import bernie

    texts = Path("lines.txt").read_text("utf-8").splitlines()
    classifier, tagger, towers, base = map(bernie.load, ("classifier", "tagger", "towers", model))
    work = {}
    for name, call in [
        ("classify", classifier.predict),
        ("tag", tagger.predict),
        ("embed", base.embed),
    ]:
        work[f"{name}, one text | Python"] = partial(call, [TEXT]), 100
        work[f"{name}, many lines | Python"] = partial(call, texts), 5
    work["classify, one long text | Python"] = partial(classifier.predict, [" ".join(texts)]), 5
    work["generate | Python"] = partial(towers.generate, TEXT, max_new_tokens=24), 9
    work["classify, one text | HTTP"] = served(stack), 100
    training = f"--model {model} --out trained --overwrite --batch-size 8"
    work["predict, many lines | Command"] = partial(run, "predict classifier lines.txt"), 3
    work["finetune, 12 steps | Command"] = (
        partial(run, f"finetune train.tsv {training} --steps 12"),
        2,
    )
    work["pretrain, 3 steps | Command"] = (
        partial(run, f"pretrain corpus.txt {training} --steps 3"),
        2,
    )
    return work


def served(stack):
    command = [*BERNIE, "serve", "classifier", "--port=0"]
    server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
    stack.callback(server.terminate)
    port = next(line for line in server.stderr if "http://" in line).rpartition(":")[2]
    connection = http.client.HTTPConnection("127.0.0.1", int(port))

    def ask():
        headers = {"Content-Type": "application/json"}
        connection.request("POST", "/predict", json.dumps({"inputs": [TEXT]}), headers)
        assert b"results" in connection.getresponse().read()

    return ask


def one_side(model):
    """Lists its work, and then times each piece that standard input names."""
    with ExitStack() as stack:
        work = pieces_of_work(model, stack)
        print(json.dumps({name: count for name, (_, count) in work.items()}), flush=True)
        for name in sys.stdin:
            began = time.perf_counter()
            work[name.strip()][0]()
            took = time.perf_counter() - began
            time.sleep(0.02)  # until its threads have stopped spinning
            print(took, flush=True)


def write_inputs(folder, data, lines):
    header, *rows = (data / "sst2/dev.tsv").read_text("utf-8").splitlines(keepends=True)
    texts = [row.partition("\t")[0] for row in rows]
    sentences = (data / "conll2003/eng.testa").read_text("utf-8").split("\n\n")
    files = {
        "few.tsv": "".join([header, *rows[:20]]),
        "few.conll": "\n\n".join(sentences[:30]),
        "train.tsv": "".join([header, *rows[:lines]]),
        "lines.txt": "\n".join(texts[:lines]),
        "corpus.txt": "\n\n".join("\n".join(texts[n : n + 8]) for n in range(0, len(texts), 8)),
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")


def compare(model, sources, flags, scratch):
    def start(function, source):
        settings = {"PYTHONPATH": f"{source}{os.pathsep}{Path(__file__).resolve().parent}"}
        command = [sys.executable, "-c", f"import releases; releases.{function}({model!r})"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=scratch, env=os.environ | settings, **pipes)

    def seconds(side, name):
        print(name, file=side.stdin, flush=True)
        return float(side.stdout.readline())

    write_inputs(scratch, flags.data, MODELS.get(model, 120))
    assert start("make_models", sources[0]).wait() == 0
    with start("one_side", sources[0]) as earlier, start("one_side", sources[1]) as now:
        counts, _ = (json.loads(side.stdout.readline()) for side in (earlier, now))
        for name, count in counts.items():
            if flags.only in name:
                turns = [[seconds(side, name) for side in (earlier, now)] for _ in range(count)]
                yield name, *(1000 * median(times) for times in zip(*turns, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("earlier", type=Path, help="the other checkout")
    parser.add_argument("--models", nargs="+", default=list(MODELS))
    parser.add_argument("--only", default="", help="a word of the rows to time, such as Python")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    flags = parser.parse_args()
    sources = [flags.earlier.resolve() / "src", Path(__file__).resolve().parents[1] / "src"]
    print("| Model | Work | Through | Earlier, ms | Now, ms | Now over earlier |")
    print("|---" * 6 + "|")
    for model in flags.models:
        with tempfile.TemporaryDirectory() as scratch:
            for name, earlier, now in compare(model, sources, flags, Path(scratch)):
                figures = f"{earlier:,.1f} | {now:,.1f} | {now / earlier:.2f}"
                print(f"| {model.rpartition('/')[2]} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
