"""Batching, overload and shutdown, with a back end that waits until the test lets it go on."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from bernie.serve.batching import STREAMS


class Held:
    """Its value for a sequence is the sequence's length, so each answer shows whose it is."""

    def __init__(self):
        self.go, self.batches, self.threads = threading.Event(), [], set()

    def run(self, sequences, head):
        lengths = [len(sequence) - 4 for sequence in sequences]
        self.batches.append(lengths)
        self.threads.add(threading.get_ident())
        assert self.go.wait(20)
        if 66 in lengths:
            raise ValueError("secret")
        return [np.full((1, 1), length, dtype=np.float32) for length in lengths]


class Scene:
    """A server whose model is stuck on a first request, while others queue up in order."""

    def __init__(self, model, client, pool, until):
        self.backend = model.backend = Held()
        self.client, self.pool, self.until = client, pool, until
        self.first = self.send(1)
        until(lambda: self.backend.batches)

    def queued(self):
        lines = self.client.get("/metrics").text.splitlines()
        return next(float(n.split()[1]) for n in lines if n.startswith("bernie_queued_requests"))

    def post(self, *lengths):
        return self.client.post("/predict", json=body(*lengths))

    def send(self, *lengths):
        before, answer = self.queued(), self.pool.submit(self.post, *lengths)
        self.until(lambda: self.queued() > before)
        return answer


def body(*lengths):
    return {"inputs": [["好" * length, "差"] for length in lengths]}


def values(answer):
    return [result["value"] for result in answer.result().json()["results"]]


def connect(client, path, content, missing=0):
    """A client that sends a request, but for its last bytes, and reads nothing."""
    data = json.dumps(content).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=20)
    connection.sendall(f"{head}Content-Length: {len(data) + missing}\r\n\r\n".encode() + data)
    return connection


@pytest.fixture
def stage(load, serve, until):
    model = load("regress")
    with ThreadPoolExecutor(40) as pool:
        yield lambda **options: Scene(model, serve(model, **options), pool, until)
        model.backend.go.set()


def test_clients_share_batches_and_short_requests_pass_a_long_one(stage):
    scene = stage(batch_chars=50)
    requests = [[20] * 5, [2], [3, 4], [60]]
    answers = [scene.send(*lengths) for lengths in requests]
    scene.backend.go.set()
    assert [values(answer) for answer in answers] == requests
    assert scene.backend.batches == [[1], [20, 20], [2, 3, 4, 20], [60], [20, 20]]
    assert len(scene.backend.threads) == 1


@pytest.mark.parametrize(("brief", "threads"), [(60, 2), (0, 1)])
def test_only_requests_known_to_be_brief_run_beside_the_sockets(stage, monkeypatch, brief, threads):
    monkeypatch.setattr("bernie.serve.batching.BRIEF", brief)
    scene = stage()
    scene.backend.go.set()
    assert values(scene.first) == [1]
    assert scene.post(1).json()["results"] == [{"value": 1}]
    assert len(scene.backend.threads) == threads
    scene.backend.go.clear()
    longer = scene.send(2)  # /metrics would not answer if this held the event loop
    scene.backend.go.set()
    assert values(longer) == [2]


def test_a_request_that_breaks_its_batch_fails_alone(stage, capfd):
    scene = stage()
    answers = {length: scene.send(length) for length in (2, 3, 66, 4, 5)}
    scene.backend.go.set()
    assert answers.pop(66).result().status_code == 500
    assert all(values(answer) == [length] for length, answer in answers.items())
    assert scene.backend.batches[1] == [2, 3, 66, 4, 5]
    log = capfd.readouterr().err
    assert "ValueError" in log
    assert "ValueError: secret" not in log


def test_a_mistake_that_only_encoding_finds_is_a_422(load, serve):
    inputs = [["谁", "张三"], ["谁" * 200, "张三"]]
    answer = serve(load("qa")).post("/predict", json={"inputs": inputs})
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith("input 2: the question has 200 tokens")


def test_overload_is_refused_and_passes(stage, until):
    scene = stage(max_queue=4)
    answers = {length: scene.pool.submit(scene.post, length) for length in range(2, 39)}
    until(lambda: sum(answer.done() for answer in answers.values()) == len(answers) - 3)
    assert scene.client.get("/health").status_code == 200
    scene.backend.go.set()
    accepted = {n: answer for n, answer in answers.items() if answer.result().status_code == 200}
    assert [values(answer) for answer in accepted.values()] == [[n] for n in accepted]
    assert len(accepted) == 3
    for length in answers.keys() - accepted.keys():
        refusal = answers[length].result()
        assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
    assert scene.post(2).status_code == 200


def test_the_queue_is_bounded_in_bytes_too(stage, monkeypatch):
    monkeypatch.setattr("bernie.serve.gate.HELD_BODIES", 2)
    scene = stage(max_body=400)
    answers = [scene.send(100), scene.send(100)]
    assert scene.post(100).status_code == 503
    scene.backend.go.set()
    assert [values(answer) for answer in answers] == [[100], [100]]
    assert scene.post(100).status_code == 200


def test_clients_that_stall_or_leave_hold_no_place(stage, until, monkeypatch):
    scene = stage(max_queue=2)
    monkeypatch.setattr("bernie.serve.gate.PATIENCE", 0.2)
    with connect(scene.client, "/predict", body(8), missing=1) as stalled:
        with connect(scene.client, "/predict", body(9)):
            until(lambda: scene.queued() == 2)
        until(lambda: scene.queued() == 1)
        assert stalled.recv(100).startswith(b"HTTP/1.1 408")
    monkeypatch.undo()
    answer = scene.send(2)
    scene.backend.go.set()
    assert values(answer) == [2]
    assert scene.backend.batches == [[1], [2]]


def test_shutdown_finishes_accepted_requests(stage, until):
    scene = stage(batch_chars=10)
    answer = scene.send(5, 6, 7)
    scene.client.server.should_exit = True
    until(lambda: not scene.client.server.servers[0].is_serving())
    scene.backend.go.set()
    assert (values(scene.first), values(answer)) == ([1], [5, 6, 7])
    until(lambda: not scene.client.thread.is_alive())


def test_streams_that_nobody_reads_block_nobody(load, serve, until):
    model, started, ended = load("pretrained"), [], []

    def stream_text(prompt, **options):
        started.append(prompt)
        try:
            if prompt == "large":  # more than the sockets' buffers hold
                yield from ["x" * 500_000] * 16
            while prompt == "endless":
                threading.Event().wait(0.002)
                yield "x"
            yield "end"
            if prompt == "broken":
                raise ValueError
        finally:
            ended.append(prompt)

    model.stream_text = stream_text
    client = serve(model)
    for prompt in ("large", "endless"):
        request = {"text": prompt, "stream": True}
        idle = [connect(client, "/generate", request) for _ in range(STREAMS)]
        try:
            until(lambda prompt=prompt: started.count(prompt) == STREAMS)
            assert client.post("/embed", json={"inputs": ["好"]}).status_code == 200
            if prompt == "large":
                assert client.post("/generate", json={"text": "好"}).json()["output"] == "end"
        finally:
            for connection in idle:
                connection.close()
        until(lambda prompt=prompt: ended.count(prompt) == STREAMS)
    lines = client.post("/generate", json={"text": "broken", "stream": True}).iter_lines()
    assert [list(json.loads(line)) for line in lines] == [["piece"], ["detail"]]


def test_large_replies_wait_for_room_and_small_ones_pass(load, serve, until):
    model = load("classify")
    task = replace(model.spec.task, labels=("a" * 40_000, "b"))
    model.spec = model.spec.model_copy(update={"task": task})
    client, backend, go, sizes = (
        serve(model, max_reply=500_000),
        model.backend,
        threading.Event(),
        [],
    )

    class Counting:
        def run(self, sequences, head):
            sizes.append(len(sequences))
            assert go.wait(20)
            return backend.run(sequences, head)

    def post(count):
        return client.post("/predict", json={"inputs": ["好"] * count})

    def queued(count):
        until(lambda: f"bernie_queued_requests {count}.0" in client.get("/metrics").text)

    model.backend = Counting()
    refusal = post(13)
    assert refusal.status_code == 413
    assert "at most 12 records" in refusal.json()["detail"]
    with ThreadPoolExecutor(4) as pool:
        answers = {}
        for count in (10, 11, 12, 1):
            answers[count] = pool.submit(post, count)
            queued(len(answers))
        go.set()
        assert all(len(a.result().json()["results"]) == count for count, a in answers.items())
    assert sizes == [10, 1, 11, 12]

    go.clear()
    with connect(client, "/predict", {"inputs": ["好"] * 12}):
        queued(1)
    queued(0)  # the client left, and gave its room back
    go.set()
    assert post(12).status_code == 200
