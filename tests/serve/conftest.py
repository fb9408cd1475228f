import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from helpers import save_tiny

import bernie
from bernie.checkpoint.config import TowersConfig
from bernie.data.batch import LM, MLM, TASK, Head
from bernie.serve.options import ServeOptions
from bernie.serve.server import create_server, listen
from bernie.tasks import TASKS
from bernie.tasks.base import TaskSpec

SPECS = [
    TaskSpec("classify", ("neg", "<b>pos</b>"), pair=False),
    TaskSpec("multilabel", ("a", "b", "c"), pair=False),
    TaskSpec("regress", pair=True),
    TaskSpec("tag", ("O", "B-LOC", "I-LOC")),
    TaskSpec(
        "extract",
        ("entity:LOC", "relation:in"),
        pair=False,
        ends={"relation:in": [("entity:LOC", "entity:LOC")]},
        span_threshold=0.9,
    ),
    TaskSpec("qa", pair=True),
    TaskSpec("rank", ("0", "1"), pair=True),
    TaskSpec("generate", pair=False, max_answer=5),
]
TOWERS = {
    "towers": TowersConfig(layers=1, width=32, attention_heads=2, ffn_width=32),
    "relative": True,
}


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """A random model for each task, and under "pretrained" one with two towers and no task."""
    root, common = tmp_path_factory.mktemp("served"), {"spread": 0.2, "layers": 1}
    heads = {LM: Head("next"), MLM: Head("vocabulary")}
    save_tiny(root / "pretrained", heads=heads, **common, **TOWERS)
    for spec in SPECS:
        name, shape = (LM, TOWERS) if spec.name == "generate" else (TASK, {})
        heads = {name: TASKS[spec.name].head(spec)}
        save_tiny(root / spec.name, heads=heads, task=spec, **common, **shape)
    return root


@pytest.fixture
def load(folders):
    return lambda name: bernie.load(folders / name, device="cpu", precision="fp32")


@pytest.fixture
def serve():
    """Starts a real server on loopback, and returns a client that has it as `.server`."""

    def start(model, **settings):
        options = ServeOptions(port=0, **settings)
        listener = stack.enter_context(listen(options))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = create_server(model, ThreadPoolExecutor(1), options, listener)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        stack.callback(thread.join, 20)
        stack.callback(setattr, server, "should_exit", True)
        # Plain HTTP, so no certificates need loading.
        client = httpx.Client(base_url=url, timeout=20, trust_env=False, verify=False)
        client.server, client.thread = server, thread
        return stack.enter_context(client)

    with ExitStack() as stack:
        yield start


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    return wait
