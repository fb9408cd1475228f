"""Every prediction feature through Python, the command line and HTTP, beside transformers.

    python benchmarks/interfaces.py [--features ...] [--via ...] [--inputs ...] [--languages ...]
                                    [--model MODEL] [--lines N] [--chars N] [--keep FILE]

The encoder is a real one, MiniLM unless --model names another, under untrained heads. The peer, in
`interfaces_peer.py`, runs the same weights in the same number format; in generation it is a GPT-2
of the same shape.
The ratio is the peer's time over Bernie's. Growth is Bernie's time over that for a tenth of the
input. --keep gathers the rows of several runs into one table.
"""

import argparse
import gc
import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path

import torch
from decoding import gpt2
from interfaces_peer import NEW_TOKENS, WINDOW, Peer
from transformers import AutoTokenizer

import bernie
from bernie.backends.build import build
from bernie.checkpoint.presets import ALIASES
from bernie.checkpoint.save import save_checkpoint
from bernie.data.batch import LM, MLM, TASK, Head
from bernie.data.corpus import read_documents
from bernie.data.sentences import split_sentences
from bernie.ernie3.starting_points import warm_start
from bernie.options import ReadOptions
from bernie.tasks import TASKS as task_classes
from bernie.tasks.base import TaskSpec
from bernie.training import start

BERNIE = [sys.executable, "-m", "bernie"]
PEER = [sys.executable, Path(__file__).with_name("interfaces_peer.py")]
TASKS = ["classify", "multilabel", "regress", "tag", "qa", "rank"]
FEATURES = [*TASKS, "embed", "fill-mask", "generate"]
INPUTS = ["one", "lines", "document", "labels"]
SOURCES = {"English": "wikipedia-en", "traditional": "wikipedia-zh"}
REQUEST_RECORDS = 1000
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def sentences(folder, language):
    """Of 10 to 150 characters. Traditional ones are those that Big5 can spell and GB2312 cannot."""

    def spells(text, encoding):
        return text.encode(encoding, "ignore").decode(encoding) == text

    documents = read_documents([folder / SOURCES[language]], ReadOptions())
    found = (
        text[a:b] for text in documents for a, b in split_sentences(text) if 10 <= b - a <= 150
    )
    if language == "traditional":
        found = (text for text in found if spells(text, "big5") and not spells(text, "gb2312"))
    return list(islice(found, 10_000))


def save_model(model, feature, labels, folder):
    names = tuple(map(str, range(labels)))
    if feature == "tag":
        names = (
            "O",
            *(f"{prefix}-T{name}" for name in names[: max(2, labels // 2)] for prefix in "BI"),
        )
    torch.manual_seed(0)
    checkpoint = start.from_model(model)
    if feature in TASKS:
        settings = {"strict": True} if feature == "tag" else {}
        names *= feature not in ("regress", "qa")
        spec = TaskSpec(feature, names, feature in ("qa", "rank"), **settings)
        heads = {TASK: task_classes[feature].head(spec)}
        checkpoint = start.adapt(checkpoint, heads=heads, task=spec)
    elif feature == "generate":
        checkpoint = start.adapt(warm_start(checkpoint, None), heads={LM: Head("next")})
    else:
        checkpoint = start.adapt(checkpoint, heads={MLM: Head("vocabulary")})
    checkpoint.spec = checkpoint.spec.model_copy(update={"max_length": WINDOW})
    checkpoint.weights = build(checkpoint).state_dict()
    save_checkpoint(checkpoint, folder)
    if feature == "generate":
        gpt2(checkpoint.spec).save_pretrained(folder / "gpt2")
        AutoTokenizer.from_pretrained(ALIASES.get(model, model)).save_pretrained(folder / "gpt2")


def records(feature, kind, texts, flags, share=1.0):
    lines = {"one": 1, "document": 1, "lines": flags.lines, "labels": flags.lines // 20}[kind]
    lines = max(1, int(lines * share) // (20 if feature == "generate" else 1))
    chosen = list(islice(cycle(texts), lines))
    if kind == "document":
        chars = int(flags.chars * share)
        chosen = [" ".join(islice(cycle(texts), chars // 10))[:chars]]
    if feature == "fill-mask":  # one for each 2,000 characters
        return [re.sub(r"(.{5}).(.{0,1994})", r"\1[MASK]\2", chosen[0])]
    if feature == "qa" or (feature == "rank" and kind == "document"):
        return [{"question": text[:12], "context": text} for text in chosen]
    return [{"text": text[:12], "pair": text} for text in chosen] if feature == "rank" else chosen


def applies(feature, via, kind):
    """Masks are filled one text at a time, and only Python generates from many prompts at once."""
    if kind == "labels":
        return feature in ("classify", "multilabel", "tag")
    if feature in ("fill-mask", "generate") and kind != "one" and via == "command":
        return False  # the text is an argument
    return kind != "lines" or (
        feature != "fill-mask" and (feature != "generate" or via == "python")
    )


@contextmanager
def python(feature, folder):
    model = bernie.load(folder)
    calls = {
        "embed": model.embed,
        "fill-mask": lambda texts: model.fill_mask(*texts),
        "generate": partial(model.generate, max_new_tokens=NEW_TOKENS),
    }
    yield calls.get(feature, model.predict), Peer(feature, folder).answer


@contextmanager
def command(feature, folder):
    def run(start, inputs):
        path = folder / "inputs.jsonl"
        path.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in inputs), "utf-8")
        given = [path]
        if start[:3] == BERNIE and feature in ("fill-mask", "generate"):
            given = ["--text", *inputs] + [f"--max-new-tokens={NEW_TOKENS}"] * (
                feature == "generate"
            )
        done = subprocess.run([*start, folder, *given], capture_output=True, check=True)
        assert done.stdout.count(b"\n") == len(inputs)

    name = "predict" if feature in TASKS else feature
    yield partial(run, [*BERNIE, name]), partial(run, [*PEER, feature])


@contextmanager
def served(feature, folder):
    def ask(connection, inputs):
        for first in range(0, len(inputs), REQUEST_RECORDS):
            body = {"inputs": inputs[first : first + REQUEST_RECORDS]}
            if feature in ("fill-mask", "generate"):
                body = (
                    {"text": inputs[0]} | {"max_new_tokens": NEW_TOKENS}
                    if feature == "generate"
                    else {"text": inputs[0]}
                )
            route = "/predict" if feature in TASKS else f"/{feature}"
            connection.request(
                "POST", route, json.dumps(body).encode(), {"Content-Type": "application/json"}
            )
            response = connection.getresponse()
            answer = response.read()
            assert response.status == 200, answer

    with ExitStack() as stack:
        servers, sides = [], []
        for words in ([*BERNIE, "serve", folder, "--port=0"], [*PEER, feature, folder]):
            servers.append(stack.enter_context(subprocess.Popen(words, stderr=subprocess.PIPE)))
            stack.callback(servers[-1].terminate)
        for server in servers:
            port = next(
                m[1] for line in server.stderr if (m := re.search(rb"127.0.0.1:(\d+)", line))
            )
            sides.append(partial(ask, http.client.HTTPConnection("127.0.0.1", int(port))))
        yield sides


VIA = {"python": python, "command": command, "http": served}


def seconds(jobs, warm):
    """Each job's best time. They take turns, for at least two rounds, unless each is a process."""
    gc.freeze()  # or either side would pay for walking the other's libraries
    times = [[] for _ in jobs]
    while len(times[0]) < 1 + warm or sum(map(sum, times)) < 0.5:
        for (work, inputs), own in zip(jobs.values(), times, strict=True):
            began = time.perf_counter()
            work(inputs)
            own.append(time.perf_counter() - began)
    return dict(zip(jobs, map(min, times), strict=True))


def measure(flags, scratch):
    texts = {language: sentences(flags.data, language) for language in flags.languages}
    for feature, via, labels in product(flags.features, flags.via, (2, 1000)):
        kinds = [
            k for k in flags.inputs if applies(feature, via, k) and (k == "labels") == (labels > 2)
        ]
        if not kinds:
            continue
        save_model(flags.model, feature, labels, folder := scratch / f"{feature}-{via}-{labels}")
        with VIA[via](feature, folder) as (ours, theirs):
            for kind, language in product(kinds, texts):
                given = partial(records, feature, kind, texts[language], flags)
                jobs = {"ours": (ours, inputs := given())}
                if (feature, kind) != ("generate", "document"):  # beyond GPT-2's positions
                    jobs["peer"] = theirs, inputs
                if via == "python" and kind != "one":
                    jobs["tenth"] = ours, given(0.1)
                row = seconds(jobs, warm=via != "command")
                size = f"{len(inputs):,} lines" + ", 1,000 labels" * (kind == "labels")
                size = {"one": "one text", "document": f"{flags.chars:,} characters"}.get(
                    kind, size
                )
                yield f"{feature} | {via} | {size} | {language}", row


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--languages", nargs="*", choices=SOURCES, default=["English"])
    options = {"features": FEATURES, "via": VIA, "inputs": INPUTS}
    for name, choices in options.items():
        parser.add_argument(f"--{name}", nargs="*", choices=choices, default=list(choices))
    parser.add_argument("--model", default=MINILM)
    parser.add_argument("--lines", type=int, default=400)
    parser.add_argument("--chars", type=int, default=30_000)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept = flags.keep or Path(scratch) / "rows.json"
        rows = json.loads(kept.read_text()) if kept.exists() else {}
        for name, row in measure(flags, Path(scratch)):
            rows[name] = row
            kept.write_text(json.dumps(rows))
    print(
        "| Feature | Through | Input | Language | ms | Peer | Ratio | Growth |",
        "|---" * 8 + "|",
        sep="\n",
    )
    for name, row in sorted(rows.items(), key=lambda r: r[1].get("peer", 1e9) / r[1]["ours"]):
        ours, peer = row["ours"], row.get("peer")
        growth = f"{ours / row['tenth']:.1f}" if "tenth" in row else ""
        beside = f"{peer * 1000:,.1f} | {peer / ours:.2f}" if peer else " | "
        print(f"| {name} | {ours * 1000:,.1f} | {beside} | {growth} |")


if __name__ == "__main__":
    main()
