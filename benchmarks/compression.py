"""A compressed model beside OpenVINO int8, ONNX Runtime int8 and transformers, in one run.

python benchmarks/compression.py ORIGINAL TRAIN TEST COMPRESSED... [--every N] [--keep DIR]

ORIGINAL is a classifier or tagger that transformers opens, and each COMPRESSED a folder that
`bernie compress` made from it without seeing TEST. Every side starts from raw text and shares
Bernie's tokenizer and decoding. Peers get batches of 16, sorted by length. With --keep, the peers'
graphs are made once and found there on later runs.
"""

import argparse
import hashlib
import inspect
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
import transformers

import bernie
from bernie.backends.openvino import warm_up
from bernie.backends.quiet import import_quietly
from bernie.data.readers import read_labelled
from bernie.options import ReadOptions
from bernie.predictor import predict_records
from bernie.tasks.base import sequences_of

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
NAMES = ("input_ids", "token_type_ids", "attention_mask")
BATCH = 16
WARM_UP_TOKENS, SHORT_TEXTS = 1000, 21


def batches(sequences):
    order = sorted(range(len(sequences)), key=lambda i: len(sequences[i]))
    for first in range(0, len(order), BATCH):
        own = order[first : first + BATCH]
        arrays = np.zeros((3, len(own), len(sequences[own[-1]])), dtype=np.int64)
        for row, sequence in enumerate(sequences[i] for i in own):
            arrays[:, row, : len(sequence)] = (
                sequence.ids,
                sequence.type_ids,
                np.ones(len(sequence)),
            )
        yield own, dict(zip(NAMES, arrays, strict=True))


class Padded:
    """A peer as a back end. `infer` maps a list of padded batches to their logits."""

    def __init__(self, infer):
        self.infer = infer

    def run(self, sequences, head):
        work, results = list(batches(sequences)), {}
        for (own, _), logits in zip(work, self.infer([inputs for _, inputs in work]), strict=True):
            for i, rows in zip(own, logits, strict=True):
                results[i] = np.atleast_2d(rows)[sequences[i].targets[head].positions]
        return [results[i] for i in range(len(sequences))]


def make_openvino(model, calibration, folder):
    """Writes fp32.onnx, and openvino.xml in int8."""
    openvino, nncf = import_quietly("openvino"), import_quietly("nncf")
    example = {name: torch.ones(2, 7, dtype=torch.long) for name in NAMES}
    shapes = {name: {0: "batch", 1: "length"} for name in NAMES}
    path = folder / "fp32.onnx"
    torch.onnx.export(model, (), path, kwargs=example, dynamic_shapes=shapes, verbose=False)
    inputs = [inputs for _, inputs in batches(calibration)]
    graph = nncf.quantize(
        openvino.Core().read_model(path),
        nncf.Dataset(inputs),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=len(inputs),
    )
    openvino.save_model(graph, folder / "openvino.xml", compress_to_fp16=False)


def make_peers(model, calibration, folder):
    """Writes openvino.xml and onnxruntime.onnx, both in int8."""
    from onnxruntime.quantization import quantize_dynamic

    make_openvino(model, calibration, folder)
    graph = onnx.load(folder / "fp32.onnx")
    del graph.graph.value_info[:]  # the quantizer transposes weights and trips over their shapes
    quantize_dynamic(graph, folder / "onnxruntime.onnx", reduce_range=True, per_channel=True)


def openvino_int8(path):
    openvino = import_quietly("openvino")
    core = openvino.Core()
    graph = core.read_model(path)
    queue = openvino.AsyncInferQueue(
        core.compile_model(graph, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT"})
    )
    alone = core.compile_model(graph, "CPU", {"PERFORMANCE_HINT": "LATENCY"})

    def infer(work):
        if len(work) == 1:
            return [alone(work[0])[0]]
        results = {}
        queue.set_callback(
            lambda request, i: results.update({i: request.get_output_tensor().data.copy()})
        )
        for i, inputs in enumerate(work):
            queue.start_async(inputs, i)
        queue.wait_all()
        return [results[i] for i in range(len(work))]

    return Padded(infer)


def onnxruntime_session(model):
    import onnxruntime

    return onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])


def onnxruntime_int8(path):
    session = onnxruntime_session(path)
    return Padded(lambda work: [session.run(None, inputs)[0] for inputs in work])


def int8_limit(encoder, tokens=512):
    """Tokens a second if the layers' weight products took all the time, at their best rate."""
    width, inner = encoder.width, encoder.ffn_width
    helper, generator, seconds = onnx.helper, np.random.default_rng(0), 0
    for rows, columns, count in ((width, width, 4), (width, inner, 1), (inner, width, 1)):
        weights = generator.integers(-63, 64, (rows, columns), dtype=np.int8)
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
            "product",
            [helper.make_tensor_value_info("x", onnx.TensorProto.UINT8, [tokens, rows])],
            [helper.make_tensor_value_info("y", onnx.TensorProto.INT32, [tokens, columns])],
            [onnx.numpy_helper.from_array(weights, "w")],
        )
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 18)])
        inputs = {"x": generator.integers(0, 256, (tokens, rows), dtype=np.uint8)}
        run = partial(onnxruntime_session(model.SerializeToString()).run, None, inputs)
        seconds += count * min(timeit.repeat(run, number=1, repeat=50))
    return tokens / (encoder.layers * seconds)


def peers(original, calibration, keep):
    kind = "Token" if original.spec.task.name == "tag" else "Sequence"
    auto = getattr(transformers, f"AutoModelFor{kind}Classification")
    model = auto.from_pretrained(original.name, attn_implementation="eager").eval()
    # Named for all that goes into it, so that a kept folder is never another model's.
    digest = hashlib.sha256(inspect.getsource(make_peers).encode())
    for array in (*(w.numpy() for w in model.state_dict().values()), *(s.ids for s in calibration)):
        digest.update(array.tobytes())
    folder = keep / digest.hexdigest()[:16]
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        draft.mkdir(parents=True, exist_ok=True)
        make_peers(model, calibration, draft)
        draft.rename(folder)
    yield "OpenVINO static int8 (the peer)", openvino_int8(folder / "openvino.xml")
    yield "ONNX Runtime dynamic int8", onnxruntime_int8(folder / "onnxruntime.onnx")
    hardware = original.backend.hardware
    model = auto.from_pretrained(original.name, dtype=hardware.dtype)

    @torch.inference_mode()
    def infer(work):
        tensors = ({name: torch.tensor(array) for name, array in inputs.items()} for inputs in work)
        return [model(**inputs).logits.float().numpy() for inputs in tensors]

    yield f"transformers {hardware.precision}", Padded(infer)


def timed(task, backend, records):
    began = time.perf_counter()
    results = list(predict_records(task, backend, records))
    return results, time.perf_counter() - began


def one_text(task, backend, records):
    """The median of several texts, each timed on its second turn."""
    return np.median([[timed(task, backend, [r])[1] for _ in range(2)][1] for r in records])


def start_up(folder, text):
    """The median of three starts. One before them leaves the bytecode that an install has."""
    command = [sys.executable, "-m", "bernie", "predict", folder, f"--text={text}"]
    seconds = []
    with tempfile.TemporaryDirectory() as scratch:
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
        for _ in range(4):
            began = time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE, env=settings) as process:
                json.loads(process.stdout.readline())
                seconds.append(time.perf_counter() - began)
    return np.median(seconds[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("original", "train", "test"):
        parser.add_argument(name)
    parser.add_argument("compressed", nargs="+")
    parser.add_argument("--every", type=int, default=1, help="use every Nth test example")
    parser.add_argument("--rounds", type=int, default=1, help="time all sides in turn so often")
    parser.add_argument("--keep", type=Path, help="a folder for the peers' graphs")
    flags = parser.parse_args()
    original = bernie.load(flags.original, device="cpu")
    task = original.task
    train, test = (
        read_labelled(f, ReadOptions(), task.spec.fields()).records
        for f in (flags.train, flags.test)
    )
    test = test[:: flags.every]
    calibration = sequences_of(task.encode(random.Random(0).sample(train, 300)))
    lengths = [sum(map(len, item.sequences)) for item in task.encode(test)]
    tokens, warming = sum(lengths), test[: 1 + np.searchsorted(np.cumsum(lengths), WARM_UP_TOKENS)]
    first = max(0, len(test) // 3 - SHORT_TEXTS // 2)
    places = np.argsort(lengths)[first : first + SHORT_TEXTS]
    short = [test[i] for i in places]
    with tempfile.TemporaryDirectory() as scratch:
        sides = dict(peers(original, calibration, flags.keep or Path(scratch)))
    sides["Bernie, uncompressed"] = original.backend
    sides |= {f"Bernie, {f}": bernie.load(f).backend for f in flags.compressed}
    for backend in sides.values():
        warm_up(backend)
        timed(task, backend, warming)
    limits, scores, times = [], {}, {name: [] for name in sides}
    for _ in range(flags.rounds):
        limits.append(int8_limit(original.spec.encoder))
        for name, backend in sides.items():
            results, seconds = timed(task, backend, test)
            scores[name] = task.score(test, results)[task.metric]
            times[name].append((seconds, one_text(task, backend, short)))
            print(f"{name}: {tokens / seconds:,.0f} tokens/s", file=sys.stderr, flush=True)
    limit = max(limits)
    print(
        f"{len(test):,} examples, {tokens:,} tokens. A short text has "
        f"{np.median([lengths[i] for i in places]):.0f}. Times are the best of {flags.rounds}.\n"
        f"The limit of int8 products for the original's layers: {limit:,.0f} tokens/s\n\n"
        f"| | tokens/s | Of the limit | {task.metric} | One short text, ms |\n|---|---|---|---|---|"
    )
    for name in sides:
        seconds, one = np.min(times[name], axis=0)
        speed = f"{tokens / seconds:,.0f} | {tokens / seconds / limit:.0%}"
        print(f"| {name} | {speed} | {scores[name]:.4f} | {1000 * one:.1f} |", flush=True)
    for folder in flags.compressed:
        seconds = start_up(folder, short[len(short) // 2].text)
        print(f"{folder}: {seconds:.2f} s from process start to the result")


if __name__ == "__main__":
    main()
