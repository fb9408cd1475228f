"""Ways to make a student, at equal size and equal training: the evidence for `compress`'s method.

    python benchmarks/students.py TEACHER TRAIN DEV TEST [--shares 0.25] [--tokens 4e6]

Size and work are shares of the weights in the teacher's layers. Nothing is quantized. The cascade
passes on to the teacher as little as keeps DEV within the budget, and is then scored on TEST.
"""

import argparse
import itertools
import random
import tempfile
from dataclasses import replace
from pathlib import Path

from bernie.backends.openvino import Cascade
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.load import load_checkpoint
from bernie.data.batch import TASK, leading
from bernie.data.readers import read_labelled
from bernie.options import ReadOptions, RunOptions, TrainOptions
from bernie.predictor import predict_records
from bernie.shipping import distil
from bernie.shipping.evaluator import CandidateEvaluator
from bernie.shipping.prune import WATCHED_TOKENS, Pruner
from bernie.shipping.variants import with_variants
from bernie.tasks import TASKS
from bernie.tasks.base import sequences_of

METHODS = ["layers", "pruned-untrained", "pruned-no-variants", "pruned-logits", "pruned"]
BUDGET, RUN = 0.01, RunOptions()


def shallower(checkpoint, layers):
    """A copy with only the lowest layers of the encoder, or of the trunk."""
    encoder = checkpoint.spec.encoder
    upper = tuple(f"blocks.{n}." for n in range(layers, encoder.layers))
    weights = {n: w for n, w in checkpoint.weights.items() if not n.startswith(upper)}
    update = {"encoder": encoder.model_copy(update={"layers": layers})}
    return replace(
        checkpoint, spec=checkpoint.spec.model_copy(update=update), weights=weights
    ).copy()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("teacher", "train", "dev", "test"):
        parser.add_argument(name)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--shares", nargs="+", type=float, default=[0.25])
    parser.add_argument("--tokens", type=float, default=4e6, help="that each student trains on")
    parser.add_argument("--lr", nargs="+", type=float, default=[None])
    flags = parser.parse_args()
    teacher = load_checkpoint(flags.teacher)
    spec, original = teacher.spec, TorchBackend.for_prediction(teacher, RUN)
    task = TASKS[spec.task.name](spec.task, teacher.tokenizer, spec.window(None))
    train, dev, test = (
        read_labelled(file, ReadOptions(), spec.task.fields()).records
        for file in (flags.train, flags.dev, flags.test)
    )
    sequences = sequences_of(task.encode([replace(r, words=None) for r in train]))
    random.Random(0).shuffle(sequences)
    # The teacher's time is limited too: it labels half of what the student trains on.
    texts = leading(list(with_variants(sequences, teacher.tokenizer, 0)), flags.tokens / 2)
    taught = list(distil.with_teacher_targets(original, iter(texts)))
    pruner = Pruner(teacher, leading(sequences, WATCHED_TOKENS), original.hardware)
    evaluator = CandidateEvaluator(task, dev, task.encode(dev), original)
    whole = replace(evaluator.original, seconds=1)

    def score(runner):
        return task.score(test, list(predict_records(task, runner, test)))[task.metric]

    print(f"Teacher: dev {whole.score:.4f}, test {score(original):.4f}\n")
    print("| Method | Size | Rate | Dev | Test | Cascade's work | Its test |\n" + "|---" * 7 + "|")
    for share, method, lr in itertools.product(flags.shares, flags.methods, flags.lr):
        layers = round(share * spec.encoder.layers)
        student = shallower(teacher, layers) if method == "layers" else pruner.student(share)
        own = taught[: len(sequences)] if method == "pruned-no-variants" else taught
        if method == "pruned-logits":
            own = [replace(s, targets={TASK: s.targets[TASK]}) for s in taught]
        if method != "pruned-untrained":
            steps = flags.tokens / distil.STEP_TOKENS
            with tempfile.TemporaryDirectory() as scratch:
                options = TrainOptions(steps=round(steps), lr=lr)
                student = distil.distil(student, own, Path(scratch), options, RUN)
        backend = TorchBackend.for_prediction(student, RUN)
        trial = replace(evaluator.trial(method, None, backend), seconds=share)
        work, runner = share, backend
        if trial.risk > BUDGET:
            found = evaluator.cascade(trial, whole, spec.heads[TASK], BUDGET)
            work = found.seconds if found else 1
            runner = (
                Cascade(backend, original, spec.heads[TASK], found.threshold) if found else original
            )
        scores = f"{trial.score:.4f} | {score(backend):.4f} | {work:.2f} | {score(runner):.4f}"
        print(f"| {method} | {share:.2f} | {lr or 'default'} | {scores} |", flush=True)
        if method == "pruned-untrained":
            print("Heads and units:", student.spec.encoder.shapes)


if __name__ == "__main__":
    main()
