"""Compression keeps its accuracy budget, and its models run without torch or a network."""

import itertools
import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import reviews, save_tiny, tiny_tokenizer

import bernie
from bernie import BernieError
from bernie.backends.openvino import Cascade
from bernie.backends.quiet import import_quietly
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.save import save_checkpoint
from bernie.data.batch import Head
from bernie.data.records import Record
from bernie.options import TrainOptions
from bernie.predictor import predict_records
from bernie.shipping.distil import TIMED_STEPS
from bernie.shipping.evaluator import CandidateEvaluator
from bernie.shipping.run import CompressionRun
from bernie.tasks.base import TaskSpec
from bernie.tasks.classify import Classify
from bernie.training.step import Learner

TRAIN, DEV, TEST = reviews(200), reviews(300, seed=1), reviews(400, seed=2)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    base = save_tiny(work / "base", spread=0.05)
    bernie.finetune(TRAIN, model=base, out=work / "teacher", steps=80, lr=3e-3, batch_size=16)
    return work


def compress(work, out, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bernie.shipping.variants.VARIANTS", 1)
        patch.setattr("bernie.shipping.search.SIZES", [1 / 2])
        # Which of two toy models is faster is a matter of chance.
        real = CandidateEvaluator.trial
        patch.setattr(
            CandidateEvaluator,
            "trial",
            lambda *a: replace(real(*a), seconds=1 if "student" in a[1] else 2),
        )
        texts = [row["text"] for row in reviews(50, seed=3)]
        options |= {"dev": DEV, "out": work / out, "unlabelled": texts}
        return bernie.compress(work / "teacher", TRAIN, **options)


@pytest.fixture(scope="module")
def small(work):
    return compress(work, "small")


def test_an_interrupted_search_goes_on_to_the_same_model(small, work, monkeypatch, capsys):
    real, calls = Learner.step, itertools.count()

    def step(*arguments):
        if next(calls) == 2 * TIMED_STEPS + 8:
            signal.raise_signal(signal.SIGINT)
        return real(*arguments)

    monkeypatch.setattr(Learner, "step", step)
    with pytest.raises(KeyboardInterrupt):
        compress(work, "broken")
    with pytest.raises(BernieError, match="unfinished run"):
        compress(work, "broken")
    with pytest.raises(BernieError, match=r"max drop was 0\.01 and is now 0\.02"):
        compress(work, "broken", resume=True, max_drop=0.02)
    for _ in range(2):
        assert compress(work, "broken", resume=True).predict(TEST) == small.predict(TEST)
    notes = capsys.readouterr().err
    assert (notes.count("Resuming after step"), notes.count("already finished")) == (1, 1)
    assert not (work / "broken" / "resume").exists()


def test_a_student_keeps_the_score_on_unseen_data(small, work):
    assert (
        small.evaluate(TEST)["accuracy"]
        >= bernie.load(work / "teacher").evaluate(TEST)["accuracy"] - 0.02
    )


def test_a_result_does_not_depend_on_its_batch_mates(small):
    texts = ["", "他好的" * 90, *(row["text"] for row in TEST)]
    together = [result["scores"]["pos"] for result in small.predict(texts)]
    alone = [small.predict([text])[0]["scores"]["pos"] for text in texts[:40]]
    assert together[:40] == pytest.approx(alone, abs=0.02)


def test_it_runs_without_torch_or_a_connection_and_the_same_without_vnni(small, work, monkeypatch):
    code = """
import sys
sys.modules["torch"] = None
sys.addaudithook(lambda event, _: event.startswith(("socket.", "os.fork")) and print(event))
from bernie.cli import main
main(["predict", sys.argv[1], "--text", "他好的"])
assert "openvino_telemetry" not in sys.modules
"""
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    result = json.loads(subprocess.check_output([sys.executable, "-c", code, work / "small"]))
    assert result["scores"] == pytest.approx(small.predict(["他好的"])[0]["scores"], abs=0.02)


@pytest.mark.parametrize(("threshold", "answering"), [(0.0, "first"), (1e9, "second")])
def test_a_saved_cascade_uses_its_threshold(small, work, tmp_path, threshold, answering):
    """The second graph here is the first with its two outputs swapped."""
    openvino, folder = (
        import_quietly("openvino"),
        shutil.copytree(work / "small", tmp_path / "both"),
    )
    graph = openvino.Core().read_model(folder / "first.xml")
    swapped = openvino.opset13.gather(graph.get_results()[0].input_value(0), [1, 0], 2)
    openvino.save_model(
        openvino.Model([swapped], graph.get_parameters()), folder / "second.xml", False
    )
    spec = small.spec.model_copy(update={"cascade": threshold})
    (folder / "bernie.json").write_text(spec.model_dump_json(), "utf-8")
    accuracy = bernie.load(folder).evaluate(TEST[:40])["accuracy"]
    assert round(accuracy) == (answering == "first")


def test_what_a_compressed_model_cannot_do_is_refused(small, work, tmp_path):
    with pytest.raises(BernieError, match="cannot embed"):
        small.embed(["好"])
    with pytest.raises(BernieError, match="was written by `bernie compress`"):
        bernie.finetune(TRAIN, model=small, out=tmp_path)
    with pytest.raises(BernieError, match="holds other files"):
        bernie.compress(work / "teacher", TRAIN, dev=DEV, out=work / "teacher", overwrite=True)
    with pytest.raises(BernieError, match="not fine-tuned"):
        bernie.compress(work / "base", TRAIN, dev=DEV, out=tmp_path)


def test_the_dev_set_is_never_one_that_was_trained_on(work, tmp_path, capsys):
    options = {"out": tmp_path / "out", "int8_only": True}
    with pytest.raises(BernieError, match="in the dev set too"):
        bernie.compress(work / "teacher", TRAIN, dev=TRAIN, **options)
    with pytest.raises(BernieError, match="Give --dev"):
        bernie.compress(work / "teacher", DEV, **options)
    bernie.compress(work / "teacher", TRAIN, **options)
    assert "the 20 examples that fine-tuning held out" in capsys.readouterr().err
    ours, theirs = (
        json.loads((f / "run.json").read_bytes()) for f in (options["out"], work / "teacher")
    )
    assert all(ours[part] == theirs[part] for part in ("dev data", "training data"))


def test_a_model_that_int8_ruins_is_not_written(work, tmp_path):
    """One channel is huge in a way that changes nothing in fp32."""
    checkpoint = load_checkpoint(work / "teacher")
    for name in ("word", "position"):
        checkpoint.weights[f"embeddings.{name}.weight"][:, 0] += 100 if name == "word" else -100
    save_checkpoint(checkpoint, tmp_path / "outlier")
    assert bernie.load(tmp_path / "outlier").evaluate(DEV)["accuracy"] > 0.95
    with pytest.raises(BernieError, match="none was written"):
        bernie.compress(tmp_path / "outlier", TRAIN, dev=DEV, out=tmp_path / "out", int8_only=True)
    assert not (tmp_path / "out").exists()


def test_a_resumed_search_has_the_time_that_was_left(tmp_path, monkeypatch):
    clock, options = [0], TrainOptions(resume=True)
    monkeypatch.setattr("bernie.shipping.run.time.monotonic", lambda: clock[0])

    def label(*_):
        clock[0] += 30
        return clock[0]

    for _ in range(2):
        with CompressionRun(tmp_path, options, 100) as folder:
            folder.begin({"command": "compress"})
            assert (folder.decide("lessons", label, label), folder.seconds_left) == (30, 70)
    folder.abandon()
    assert tmp_path.exists()  # the user made it


class Scripted:
    """Sure and right, except that it is unsure and wrong on texts of these lengths."""

    def __init__(self, *hard):
        self.hard = hard

    def run(self, sequences, head):
        good = tiny_tokenizer().ids["好"]
        odds = [
            (1 if good in s.ids else -1) * (-0.1 if len(s) in self.hard else len(s))
            for s in sequences
        ]
        return [np.array([[0, value]], dtype=np.float32) for value in odds]


def test_a_cascade_passes_on_what_the_student_is_unsure_of():
    task = Classify(TaskSpec("classify", ("neg", "pos")), tiny_tokenizer(), 64)
    dev, head = [Record(row["text"], label=row["label"]) for row in DEV], Head("pooled", 2)
    evaluator = CandidateEvaluator(task, dev, task.encode(dev), Scripted())
    student, teacher = (
        evaluator.trial("a", None, Scripted(12, 20)),
        evaluator.trial("b", None, Scripted()),
    )
    assert student.risk > 1 - student.score > 0.05
    assert teacher.risk == pytest.approx(1 / len(dev))  # agreeing on a small set proves little
    student.seconds, teacher.seconds = 1, 4
    found = evaluator.cascade(student, teacher, head, 0.01)
    assert (found.score, 1 < found.seconds < 2) == (1, True)
    cascade = Cascade(Scripted(12, 20), Scripted(), head, found.threshold)
    assert task.score(dev, list(predict_records(task, cascade, dev)))["accuracy"] == 1
