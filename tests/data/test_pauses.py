"""A pipe is answered when it goes idle. Each test would hang, and time out, if it were not."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from labelled_files import read_inputs

from bernie.data.chunks import chunks
from bernie.errors import BernieError
from bernie.options import ReadOptions


@pytest.fixture
def pipe(monkeypatch):
    """`send(text)` returns the next chunk's texts, while the pipe stays open."""
    monkeypatch.setattr("bernie.data.pauses.PATIENCE", 0.1)
    reading, writing = os.pipe()
    with (
        os.fdopen(reading) as stdin,
        ThreadPoolExecutor(1) as pool,
        os.fdopen(writing, "wb", 0) as writer,
    ):
        monkeypatch.setattr("sys.stdin", stdin)

        def start(task="classify"):
            def chunked():
                yield from chunks(read_inputs("-", ReadOptions(), task, labels=("pos", "question")))

            def send(text, answered=True):
                writer.write(text if isinstance(text, bytes) else text.encode())
                answer = waiting.pop() if waiting else pool.submit(next, stream)
                if answered:
                    return [record.text for record in answer.result(20)]
                with pytest.raises(TimeoutError):
                    answer.result(0.25)
                waiting.append(answer)

            stream, waiting = chunked(), []
            return send

        yield start


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a\n", "b\nc\nhalf a li"),
        ('{"text": "a"}\n\n', '{"text": "b"}\r\n{"text": "c"}\n\n'),
        ('{"said": "a", "spans": []}\n', '{"said": "b"}\n{"said": "c"}\n'),
        ("id,text\n1,a\n", '2,"b"\n3,c\n\n'),
        ("a\tquestion\n", "b\tpos\nc\tpos\n"),
    ],
)
def test_what_has_arrived_is_answered_together(pipe, first, second):
    send = pipe()
    assert send(first) == ["a"]
    assert send(second) == ["b", "c"]


@pytest.mark.parametrize(
    ("task", "first", "second", "expected"),
    [
        ("classify", "id\ttext\n", "1\ta\n2\tb\n", ["a", "b"]),
        ("classify", "\n", '{"text": "a"}\n', ["a"]),
        ("tag", "在 O\n", "京 B-LOC\n\n", ["在京"]),
    ],
)
def test_a_line_that_leaves_the_layout_open_waits(pipe, task, first, second, expected):
    send = pipe(task)
    send(first, answered=False)
    assert send(second) == expected


def test_a_pause_does_not_shorten_the_sample_of_another_file(monkeypatch, tmp_path):
    (path := tmp_path / "a.txt").write_text("one\ttab\nnone\nnone\n")
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", 0) as writer:
        monkeypatch.setattr("sys.stdin", stdin)
        writer.write(b"a\n")
        assert next(read_inputs("-", ReadOptions(), "classify")).text == "a"
        assert len(list(read_inputs(path, ReadOptions(), "classify"))) == 3


def test_a_fault_in_a_pipe_is_reported(pipe):
    with pytest.raises(BernieError, match="standard input, line 1: the bytes are not utf-8"):
        pipe()("很好\n".encode("gbk"))


def test_the_command_prints_each_answer_and_stops_cleanly_on_a_fault(tiny_model):
    command = [sys.executable, "-m", "bernie", "embed", tiny_model, "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with ThreadPoolExecutor(1) as pool, subprocess.Popen(command, bufsize=0, **pipes) as process:
        try:
            for number in range(2):
                process.stdin.write(b'{"id": %d, "text": "a"}\n' % number)
                assert json.loads(pool.submit(process.stdout.readline).result(90))["id"] == number
            process.stdin.write(b"{broken\n")
            assert process.wait(30) == 1
            assert b"line 3: not valid JSON" in process.stderr.read()
        finally:
            process.kill()
