"""`bernie serve` beside offline prediction: 64 clients on loopback, then ten times overload.

python benchmarks/serving.py MODEL FILE [--count 2000] [--seconds 15]
"""

import argparse
import asyncio
import json
import math
import os
import re
import subprocess
import sys
import time
from collections import Counter
from itertools import count, islice

import numpy as np
import psutil

import bernie
from bernie.data.readers import read_inputs
from bernie.options import ReadOptions

SERVE = [sys.executable, "-m", "bernie", "serve"]
CLIENTS, OVERLOAD = 64, 10
MOST_REQUESTS = 500  # a second; beyond that, overload comes as more records in each
LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Client:
    """Bare HTTP over kept connections. A full client would take the server's cores."""

    def __init__(self, port, inputs):
        self.port, self.idle, self.log = port, [], []
        self.records = [json.dumps(record, ensure_ascii=False).encode() for record in inputs]
        self.numbers = (number % len(inputs) for number in count())

    async def ask(self, size=1):
        numbers = list(islice(self.numbers, size))
        body = b'{"inputs":[%b]}' % b",".join(self.records[number] for number in numbers)
        began = time.perf_counter()
        reader, writer = (
            self.idle.pop() if self.idle else await asyncio.open_connection("127.0.0.1", self.port)
        )
        writer.write(
            b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(LENGTH.search(head)[1]))
        self.log.append((numbers, int(head[9:12]), answer, time.perf_counter() - began))
        self.idle.append((reader, writer))

    async def steady(self, total):
        """Each client sends its next text when it has its answer. Returns texts a second."""
        self.log, turns, began = [], iter(range(total)), time.perf_counter()

        async def client():
            for _ in turns:
                await self.ask()

        await asyncio.gather(*(client() for _ in range(CLIENTS)))
        return total / (time.perf_counter() - began)

    async def flood(self, rate, seconds):
        """Requests go out on the clock, answered or not. Returns the texts sent a second."""
        size, slots = math.ceil(rate / MOST_REQUESTS), asyncio.Semaphore(CLIENTS * OVERLOAD)
        self.log, sent, began = [], 0, time.perf_counter()
        async with asyncio.TaskGroup() as group:
            while (elapsed := time.perf_counter() - began) < seconds:
                if sent > rate * elapsed or slots.locked():
                    await asyncio.sleep(0.01)
                    continue
                await slots.acquire()
                group.create_task(self.ask(size)).add_done_callback(lambda _: slots.release())
                sent += size
        return sent / elapsed


def gap(ours, theirs):
    """The largest difference between scores, or infinity if anything else differs."""
    if isinstance(ours, float):
        return abs(ours - theirs)
    if isinstance(ours, dict) and ours.keys() == theirs.keys():
        return max((gap(ours[key], theirs[key]) for key in ours), default=0)
    if isinstance(ours, list) and len(ours) == len(theirs):
        return max(map(gap, ours, theirs), default=0)
    return 0 if ours == theirs else math.inf


def report(log, expected):
    gaps = []
    for numbers, status, answer, _ in log:
        content = json.loads(answer)
        assert status in (200, 503), content
        if status == 200:
            assert [result["id"] for result in content["results"]] == numbers, "another's answer"
            gaps += [gap(result, expected[result["id"]]) for result in content["results"]]
    statuses = Counter(status for _, status, _, _ in log)
    p50, p99 = np.percentile([1000 * took for _, status, _, took in log if status == 200], [50, 99])
    print(f"  {statuses[200]:,} answered, p50 {p50:.0f} ms, p99 {p99:.0f} ms")
    print(f"  {statuses[503]:,} refused with 503, none lost or mixed up")
    largest = max((value for value in gaps if value < math.inf), default=math.nan)
    print(f"  {gaps.count(math.inf)} decisions differ from offline; scores by up to {largest:.1e}")


def offline(options):
    model = bernie.load(options.model)
    spec = model.task.spec
    records = read_inputs(options.file, ReadOptions(), spec.fields())
    inputs = [
        {"id": number, "text": record.text} | ({} if record.pair is None else {"pair": record.pair})
        for number, record in enumerate(islice(records, options.count))
    ]
    model.predict(inputs[: 4 * CLIENTS])
    began = time.perf_counter()
    expected = model.predict(inputs)
    return inputs, expected, len(inputs) / (time.perf_counter() - began)


async def online(port, server, inputs, expected, speed, seconds):
    client, memory = Client(port, inputs), []

    async def watch():
        while True:
            memory.append(server.memory_info().rss / 2**20)
            await asyncio.sleep(0.05)

    await client.steady(4 * CLIENTS)
    spent = sum(server.cpu_times()[:2])
    served = await client.steady(len(inputs))
    spent = sum(server.cpu_times()[:2]) - spent
    print(f"{CLIENTS} clients: {served:,.0f} texts/s, {served / speed:.0%} of offline")
    report(client.log, expected)
    print(f"  server CPU: {1000 * spent / len(inputs):.2f} ms a text")
    watching = asyncio.create_task(watch())
    offered = await client.flood(OVERLOAD * served, seconds)
    watching.cancel()
    print(f"Overload: {offered / served:.1f} times that for {seconds:g} s")
    report(client.log, expected)
    print(f"  server memory: {memory[0]:.0f} MiB before, {max(memory):.0f} MiB at the peak")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model")
    parser.add_argument("file", help="texts, in any form that `bernie predict` reads")
    parser.add_argument("--count", type=int, default=2000, help="the most texts to use")
    parser.add_argument("--seconds", type=float, default=15, help="of overload")
    options = parser.parse_args()
    inputs, expected, speed = offline(options)
    print(f"Offline: {len(inputs):,} texts, {speed:,.0f} texts/s")
    os.environ.pop("BERNIE_API_KEY", None)
    command = [*SERVE, options.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (found := re.search(r"Serving .*:(\d+)\n", said)):
                said += process.stderr.readline() or sys.exit(said or "The server did not start.")
            server = psutil.Process(process.pid)
            work = online(int(found[1]), server, inputs, expected, speed, options.seconds)
            asyncio.run(asyncio.wait_for(work, 600 + options.seconds))
        finally:
            process.kill()


if __name__ == "__main__":
    main()
