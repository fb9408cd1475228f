"""A compressed model beside OpenVINO int8, ONNX Runtime int8 and transformers, in one run.

python benchmarks/compression.py ORIGINAL TRAIN TEST COMPRESSED... [--every N]

ORIGINAL is a classifier or tagger that transformers opens, and each COMPRESSED a folder that
`bernie compress` made from it without seeing TEST. Every side starts from raw text and shares
Bernie's tokenizer and decoding. Peers get batches of 16, sorted by length.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers

import bernie
from bernie.backends.quiet import import_quietly
from bernie.data.readers import read_labelled
from bernie.options import ReadOptions
from bernie.predictor import predict_records

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
NAMES = ("input_ids", "token_type_ids", "attention_mask")
BATCH = 16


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


def openvino_int8(path, calibration):
    openvino, nncf = import_quietly("openvino"), import_quietly("nncf")
    core, inputs = openvino.Core(), [inputs for _, inputs in batches(calibration)]
    kind = nncf.ModelType.TRANSFORMER
    graph = nncf.quantize(
        core.read_model(path), nncf.Dataset(inputs), model_type=kind, subset_size=len(inputs)
    )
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


def onnxruntime_int8(path):
    import onnx
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    graph, target = onnx.load(path), path.with_name("int8.onnx")
    del graph.graph.value_info[:]  # the quantizer transposes weights and trips over their shapes
    quantize_dynamic(graph, target, reduce_range=True, per_channel=True)
    session = onnxruntime.InferenceSession(target, providers=["CPUExecutionProvider"])
    return Padded(lambda work: [session.run(None, inputs)[0] for inputs in work])


def peers(original, calibration, scratch):
    kind = "Token" if original.spec.task.name == "tag" else "Sequence"
    auto = getattr(transformers, f"AutoModelFor{kind}Classification")
    model, path = (
        auto.from_pretrained(original.name, attn_implementation="eager").eval(),
        scratch / "peer.onnx",
    )
    example = {name: torch.ones(2, 7, dtype=torch.long) for name in NAMES}
    shapes = {name: {0: "batch", 1: "length"} for name in NAMES}
    torch.onnx.export(model, (), path, kwargs=example, dynamic_shapes=shapes, verbose=False)
    yield "OpenVINO static int8 (the peer)", openvino_int8(path, calibration)
    yield "ONNX Runtime dynamic int8", onnxruntime_int8(path)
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


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("original", "train", "test"):
        parser.add_argument(name)
    parser.add_argument("compressed", nargs="+")
    parser.add_argument("--every", type=int, default=1, help="use every Nth test example")
    flags = parser.parse_args()
    original = bernie.load(flags.original, device="cpu")
    task = original.task
    train, test = (
        read_labelled(f, ReadOptions(), task.spec.name).records for f in (flags.train, flags.test)
    )
    test = test[:: flags.every]
    calibration = [s for e in task.encode(random.Random(0).sample(train, 300)) for s in e.sequences]
    tokens = sum(len(s) for e in task.encode(test) for s in e.sequences)
    short = sorted(test, key=lambda record: len(record.text))[len(test) // 3]
    with tempfile.TemporaryDirectory() as scratch:
        sides = dict(peers(original, calibration, Path(scratch))) | {
            "Bernie, uncompressed": original.backend
        }
    sides |= {
        f"Bernie, {Path(folder).name}": bernie.load(folder).backend for folder in flags.compressed
    }
    print(
        f"{len(test):,} examples, {tokens:,} tokens\n\n"
        f"| | tokens/s | {task.metric} | one text, ms |\n|---|---|---|---|"
    )
    for name, backend in sides.items():
        timed(task, backend, test[:200])
        results, seconds = timed(task, backend, test)
        one = 1000 * np.median([timed(task, backend, [short])[1] for _ in range(21)])
        score = task.score(test, results)[task.metric]
        print(f"| {name} | {tokens / seconds:,.0f} | {score:.4f} | {one:.1f} |", flush=True)
    for folder in flags.compressed:
        began = time.perf_counter()
        command = [sys.executable, "-m", "bernie", "predict", folder, f"--text={short.text}"]
        subprocess.run(command, check=True, capture_output=True)
        print(f"{folder}: {time.perf_counter() - began:.2f} s from process start to the result")


if __name__ == "__main__":
    main()
