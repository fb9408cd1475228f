"""The OpenVINO back end, which runs compressed models and needs no torch."""

import math
import threading
from functools import cached_property
from typing import Any

import numpy as np

from bernie.backends.graph_files import read_graph
from bernie.backends.quiet import import_quietly
from bernie.checkpoint.config import ModelSpec
from bernie.checkpoint.files import ModelFiles
from bernie.data.backend import Runner
from bernie.data.batch import CLS_POSITION, TASK, Floats, Head, Sequence, Target
from bernie.data.cpu_quota import cpu_quota
from bernie.data.rows import SHORTEST_ROW, TOKENS, Rectangle, rectangles
from bernie.errors import BernieError
from bernie.losses import loss_of
from bernie.options import RunOptions

FIRST, SECOND = "first", "second"  # a compressed folder's graphs; most need only the first
SMALLEST_SHARE = 128  # of a batch, in tokens, that is worth a stream


class OpenVinoBackend:
    def __init__(self, graph: Any, head: Head, precision: str = "auto") -> None:
        self.graph, self.head, self.precision = graph, head, precision
        self.lock = threading.Lock()  # requests and queues hold one call's data

    def _compile(self, hint: str) -> Any:
        from bernie.backends.rewrites import IN_FP32, for_this_cpu, openvino, products_are_slow

        settings = {"PERFORMANCE_HINT": hint}
        if quota := cpu_quota():
            settings["INFERENCE_NUM_THREADS"] = str(quota)
        # Where oneDNN is held to AVX2, OpenVINO would still choose bf16, and fail.
        if self.precision == "fp32" or products_are_slow():
            settings |= IN_FP32
        return openvino.Core().compile_model(for_this_cpu(self.graph), "CPU", settings)

    @cached_property
    def _alone(self) -> Any:
        """All cores on one rectangle."""
        return self._compile("LATENCY").create_infer_request()

    @cached_property
    def _streams(self) -> Any:
        """As many rectangles at once as suit the cores."""
        return import_quietly("openvino").AsyncInferQueue(self._compile("THROUGHPUT"))

    def warm_up(self) -> None:
        """Compile both routes now, lay out their weights, and make the kernels for a short text."""
        by_shape = {}
        for length in range(8, SHORTEST_ROW + 1):
            blank = np.zeros(length, dtype=np.int64)
            read = Target(CLS_POSITION if self.head.per_sequence else blank)
            (rectangle,) = rectangles([Sequence(blank, blank, {TASK: read})], TASK)
            by_shape[rectangle.inputs["ids"].shape] = rectangle.inputs
        with self.lock:
            for inputs in by_shape.values():
                self._alone.infer(inputs)
            for request in self._streams:
                request.infer(inputs)

    def run(self, sequences: list[Sequence], head: str) -> list[Floats]:
        results: dict[int, Floats] = {}

        def collect(request: Any, rectangle: Rectangle) -> None:
            rows = request.get_output_tensor().data.copy()
            for number, row, own in rectangle.members:
                mean = self.head.per_sequence
                results[number] = rows[row, own].mean(0, keepdims=True) if mean else rows[row, own]

        with self.lock:
            work = rectangles(sequences, head, self._share(sequences))
            if len(work) > 1:
                self._streams.set_callback(collect)
                for rectangle in work:
                    self._streams.start_async(rectangle.inputs, rectangle)
                self._streams.wait_all()
            else:
                for rectangle in work:
                    self._alone.infer(rectangle.inputs, share_outputs=True)
                    collect(self._alone, rectangle)
        return [results[number] for number in range(len(sequences))]

    def _share(self, sequences: list[Sequence]) -> int:
        """Tokens in a rectangle. A modest batch gives each stream the same number of them."""
        tokens = sum(map(len, sequences))
        if len(sequences) < 2 or tokens <= 2 * SMALLEST_SHARE:
            return TOKENS
        streams = len(self._streams)
        shares = streams * math.ceil(tokens / (streams * TOKENS))
        return max(SMALLEST_SHARE, SHORTEST_ROW * math.ceil(tokens / shares / SHORTEST_ROW))


class Cascade:
    """A small model answers what it is sure of, and passes the rest to a larger one."""

    def __init__(self, first: Runner, second: Runner, head: Head, threshold: float) -> None:
        self.first, self.second, self.head, self.threshold = first, second, head, threshold

    def run(self, sequences: list[Sequence], head: str) -> list[Floats]:
        results = self.first.run(sequences, head)
        margins = map(loss_of(self.head).sureness, results)
        unsure = [i for i, margin in enumerate(margins) if (margin or 0) < self.threshold]
        for i, rows in zip(
            unsure, self.second.run([sequences[i] for i in unsure], head), strict=True
        ):
            results[i] = rows
        return results


def warm_up(runner: Runner) -> None:
    """Spare the first requests the wait for compiled graphs. Other runners have none."""
    if isinstance(runner, Cascade):
        warm_up(runner.first)
        warm_up(runner.second)
    elif isinstance(runner, OpenVinoBackend):
        runner.warm_up()


def open_compressed(files: ModelFiles, spec: ModelSpec, options: RunOptions) -> Runner:
    if options.device not in ("auto", "cpu") or options.precision not in ("auto", "fp32"):
        raise BernieError(f"{files.name} is compressed: it runs on the CPU, in auto or fp32.")
    head = spec.heads[TASK]

    def graph(name: str) -> OpenVinoBackend:
        return OpenVinoBackend(read_graph(files, name), head, options.precision)

    if spec.cascade is None:
        return graph(FIRST)
    return Cascade(graph(FIRST), graph(SECOND), head, spec.cascade)
