"""This checkout beside an earlier one, on real models, through the public interfaces alone.

    git worktree add /tmp/earlier COMMIT
    python benchmarks/releases.py /tmp/earlier [--models MODEL...] [--rounds N]

The earlier checkout makes the models, so that both can open them. The sides take turns, and each
figure is a side's best.
"""

import argparse
import http.client
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODELS = {"sentence-transformers/all-MiniLM-L6-v2": 600, "bert-base-uncased": 120}  # and lines
BERNIE = [sys.executable, "-m", "bernie"]
TEXT = "Angela Merkel flew to Paris on Monday."


def best(work, repeats):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def run(command):
    subprocess.run([*BERNIE, *command.split()], check=True, capture_output=True)


def make_models(model):
    short = f"--model {model} --steps 1 --batch-size 2"
    run(f"finetune few.tsv {short} --out classifier")
    run(f"finetune few.conll {short} --out tagger")
    run(f"pretrain corpus.txt {short} --out towers --recipe ernie-3.0")


def in_python(model):
    import bernie

    texts = Path("lines.txt").read_text("utf-8").splitlines()
    classifier, tagger, towers = map(bernie.load, ("classifier", "tagger", "towers"))
    calls = {
        "classify": classifier.predict,
        "tag": tagger.predict,
        "embed": bernie.load(model).embed,
    }
    for name, call in calls.items():
        yield f"{name}, one text | Python", best(lambda call=call: call([TEXT]), 40)
        yield f"{name}, many lines | Python", best(lambda call=call: call(texts), 2)
    yield "classify, one long text | Python", best(lambda: classifier.predict([" ".join(texts)]), 2)
    yield "generate | Python", best(lambda: towers.generate(TEXT, max_new_tokens=24), 3)


def over_http():
    command = [*BERNIE, "serve", "classifier", "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(line for line in server.stderr if "http://" in line).rpartition(":")[2]
            connection = http.client.HTTPConnection("127.0.0.1", int(port))

            def ask():
                headers = {"Content-Type": "application/json"}
                connection.request("POST", "/predict", json.dumps({"inputs": [TEXT]}), headers)
                assert b"results" in connection.getresponse().read()

            return best(ask, 60)
        finally:
            server.terminate()


def one_side(model):
    """Run in a process of its own, with that side's package."""
    training = f"--model {model} --out trained --overwrite --batch-size 16"
    commands = {
        "predict, many lines": "predict classifier lines.txt",
        "finetune, one epoch": f"finetune train.tsv {training} --epochs 1",
        "pretrain, 5 steps": f"pretrain corpus.txt {training} --steps 5",
    }
    rows = {f"{name} | Command": best(lambda c=c: run(c), 1) for name, c in commands.items()}
    rows["classify, one text | HTTP"] = over_http()
    print(json.dumps(rows | dict(in_python(model))))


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


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("earlier", type=Path, help="the other checkout")
    parser.add_argument("--models", nargs="+", default=list(MODELS))
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    flags = parser.parse_args()
    here = Path(__file__).resolve().parent
    sources = [flags.earlier.resolve() / "src", here.parent / "src"]
    print(
        "| Model | Work | Through | Earlier, ms | Now, ms | Now over earlier |\n" + "|---" * 6 + "|"
    )
    for model in flags.models:
        with tempfile.TemporaryDirectory() as scratch:

            def call(function, source, model=model, scratch=scratch):
                settings = {"PYTHONPATH": f"{source}{os.pathsep}{here}"}
                settings["BERNIE_CACHE"] = tempfile.mkdtemp(dir=scratch)
                command = [sys.executable, "-c", f"import releases; releases.{function}({model!r})"]
                return subprocess.check_output(command, cwd=scratch, env=os.environ | settings)

            write_inputs(Path(scratch), flags.data, MODELS.get(model, 120))
            call("make_models", sources[0])
            rounds = [
                [json.loads(call("one_side", s)) for s in sources] for _ in range(flags.rounds)
            ]
        for name in rounds[0][0]:
            earlier, now = (1000 * min(one[side][name] for one in rounds) for side in (0, 1))
            figures = f"{earlier:,.1f} | {now:,.1f} | {now / earlier:.2f}"
            print(f"| {model.rpartition('/')[2]} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
