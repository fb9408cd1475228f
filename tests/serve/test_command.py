"""`bernie serve` as a process."""

import os
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from bernie import BernieError
from bernie.cli.serving import serve
from bernie.serve.options import ServeOptions

# The command itself, but with a back end of zeros, so that any import of torch is the server's.
WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
import cyclopts, numpy as np
from bernie import predictor
from bernie.checkpoint.describe import load_description
from bernie.cli.serving import serve

class Zeros:
    def run(self, sequences, head):
        return [np.zeros((1, 2), np.float32) for _ in sequences]

def load(name, **_):
    spec, tokenizer = load_description(name)
    compressed = spec.model_copy(update={"runtime": "openvino"})
    return predictor.Predictor(name, compressed, tokenizer, Zeros(), 64)

predictor.load = load
cyclopts.run(serve)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_it_serves_on_loopback_without_torch_and_stops_cleanly(folders):
    command = [sys.executable, "-c", WITHOUT_TORCH, folders / "classify", "--port", "0"]
    environment = os.environ | {"BERNIE_API_KEY": "sesame"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = process.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, trust_env=False, timeout=20) as client:
                assert client.get("/info").status_code == 401
                client.headers["Authorization"] = "Bearer sesame"
                answer = client.post("/predict", json={"inputs": ["好"]})
                assert answer.json()["results"][0]["score"] == 0.5
            process.send_signal(signal.SIGTERM)
            assert (process.wait(20), process.stderr.read()) == (0, "")
        finally:
            process.kill()


def test_only_the_models_thread_has_helpers(folders):
    script = """
import sys, torch, bernie
from bernie.serve.server import _warm_thread
torch.set_num_threads(3)
thread = _warm_thread(bernie.load(sys.argv[1], device="cpu"))
print(torch.get_num_threads(), thread.submit(torch.get_num_threads).result())
"""
    counts = subprocess.check_output([sys.executable, "-c", script, folders / "pretrained"])
    assert counts.split() == [b"1", b"3"]


def test_a_port_in_use_is_reported_before_the_model_loads(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(BernieError, match=f"Port {port} is in use. Choose another with --port"):
            serve(str(tmp_path), serving=ServeOptions(port=port))


def test_an_empty_key_does_not_open_the_server(tmp_path, monkeypatch):
    monkeypatch.setenv("BERNIE_API_KEY", "")
    with pytest.raises(BernieError, match="API key is empty"):
        serve(str(tmp_path), serving=ServeOptions(port=0))
