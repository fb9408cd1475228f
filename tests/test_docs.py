"""The manual's examples run, its flags exist and its links lead somewhere."""

import json
import re
import shlex
import shutil
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from helpers import filler, matches, reviews, save_tiny
from markdown_it import MarkdownIt

import bernie
from bernie.checkpoint import hub
from bernie.cli import app, main
from bernie.data.batch import TASK
from bernie.options import TrainOptions
from bernie.tasks import TASKS
from bernie.tasks.base import TaskSpec

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
ONLY_PARSED = ("serve", "compress")  # one never ends, and the other takes long
OPERATORS = ("&&", "&", "|", ">", "<")
FLAG = r"(?<![\w-])--[a-z][a-z0-9-]*"


def tokens(page, *types):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    found = (token for block in blocks for token in (block, *(block.children or ())))
    return [token for token in found if token.type in types]


def commands(script):
    """Each of Bernie's commands in a shell script: what comes before `bernie`, and after."""
    for line in script.replace("\\\n", " ").splitlines():
        for _, part in groupby(shlex.split(line, comments=True), OPERATORS.__contains__):
            words = list(part)
            if "bernie" in words[:-1]:
                at = words.index("bernie")
                yield words[:at], words[at + 1 :]


def flags_of(*names):
    groups = (app[name].assemble_argument_collection() for name in names)
    return {name for group in groups for argument in group for name in argument.names} | {"--help"}


def save_task(folder, task):
    return save_tiny(folder, heads={TASK: TASKS[task.name].head(task)}, task=task)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the manual takes its reader to have. A new name in an example needs a line here."""
    generator = np.random.default_rng(0)
    sentences = [f"{filler(generator)}，{filler(generator)}。" for _ in range(240)]
    documents = ["".join(sentences[i::30]) + "张三用阿司匹林。" for i in range(30)]
    labelled = "text\tlabel\n" + "".join("{text}\t{label}\n".format(**row) for row in reviews(40))
    pairs = matches(40)
    contents = {
        "train.tsv dev.tsv test.tsv": labelled,
        "pairs.tsv": labelled.replace("label", "target"),
        "new.csv": "id,text\n1,房间很干净\n",
        "notes/1.txt wiki/1.txt archive/1.txt": "\n\n".join(documents),
        "news.jsonl held-out.jsonl": "\n".join(json.dumps({"text": text}) for text in documents),
        "faq.csv": "query,positive\n" + "".join("{query},{positive}\n".format(**r) for r in pairs),
        "answers.txt": "\n".join(row["positive"] for row in pairs),
        "questions.txt": "\n".join(row["query"] for row in pairs),
        "terms.txt drugs.txt": "阿司匹林\n",
        "triples.jsonl": "\n".join(
            json.dumps({"text": f"{text}张三住在北京", "triple_list": [["张三", "住在", "北京"]]})
            for text in sentences[:20]
        ),
        "facts.tsv": "head\trelation\ttail\n张三\t用\t阿司匹林\n阿司匹林\t在\t张三\n",
    }
    folder = tmp_path_factory.mktemp("files")
    for names, content in contents.items():
        for name in names.split():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(content, "utf-8")
    (folder / "archive/1998.txt").write_text("\n\n".join(documents[:3]), "gb18030")
    sheet = pd.DataFrame(reviews(40)).rename(columns={"label": "Verdict"})
    sheet.to_excel(folder / "reviews.xlsx", index=False)
    save_task(folder / "reviews", TaskSpec("classify", ("neg", "pos")))
    save_task(folder / "tagger", TaskSpec("tag", ("O", "B-PER", "I-PER"), pair=False))
    save_task(folder / "reranker", TaskSpec("regress"))
    shutil.copytree(folder / "reviews", folder / "paddle-classifier")
    shutil.copytree(ROOT / "tests/formats/v1/compressed", folder / "reviews-small")
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


@pytest.fixture
def reader(files, tiny_model, tmp_path, monkeypatch):
    """A reader's folder, where every model from the Hub is tiny and every run is two steps."""
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "reader"))
    tuned = {"dslim": files / "tagger", "cross-encoder": files / "reranker"}
    monkeypatch.setattr(
        hub, "download", lambda repo, *_, **__: tuned.get(repo.split("/")[0], tiny_model)
    )
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    check = TrainOptions.__post_init__

    def shorten(options):
        check(options)
        vars(options).update(epochs=None, steps=2, batch_size=4)

    monkeypatch.setattr(TrainOptions, "__post_init__", shorten)


@each_page
def test_examples_run(page, reader):
    names = {"bernie": bernie}
    for block in tokens(page, "fence"):
        if block.info == "python":
            if "onnx/" in block.content:
                bernie.export("reviews", out="onnx")
            for out in re.findall(r'out="([\w-]+)"', block.content):
                shutil.rmtree(out, ignore_errors=True)  # blocks may be alternatives
            source = "\n" * (block.map[0] + 1) + block.content
            # Optimized, because asserts there are about real weights.
            exec(compile(source, page, "exec", optimize=1), names)
        for launcher, arguments in commands(block.content if block.info == "sh" else ""):
            if "..." in arguments:
                continue
            _, bound, _ = app.parse_args(arguments, exit_on_error=False)
            if not (launcher or arguments[0] in ONLY_PARSED or page.name == "benchmarks.md"):
                if "out" in bound.arguments and "--resume" not in arguments:
                    shutil.rmtree(bound.arguments["out"], ignore_errors=True)
                main(arguments)  # exits on any error


@each_page
def test_flags_exist(page):
    scripts = [path.read_text("utf-8") for path in ROOT.glob("benchmarks/*.py")]
    known = flags_of(*(name for name in app if not name.startswith("-")))
    known |= set(re.findall(f'"({FLAG})"', "".join(scripts)))
    for code in tokens(page, "code_inline", "fence"):
        if code.content.startswith("--"):
            assert set(re.findall(FLAG, code.content)) <= known
        elif code.info == "sh" or code.content.startswith("bernie "):
            for _, arguments in commands(code.content):
                own = known if arguments[0].startswith("-") else flags_of(arguments[0])
                assert set(re.findall(FLAG, " ".join(arguments))) <= own


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_resolve(page):
    for token in tokens(page, "link_open", "image"):
        link = unquote(token.attrs.get("href") or token.attrs["src"])
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link
    for script in re.findall(r"\bbenchmarks/\w+\.(?:py|sh)", page.read_text("utf-8")):
        assert (ROOT / script).exists()
