"""Pruning removes what does not matter, and makes up for what others can stand in for."""

import numpy as np
import pytest
import torch
from helpers import VOCABULARY, tiny_checkpoint

from bernie.backends.build import build
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.config import TowersConfig
from bernie.data.batch import TASK, Head, Sequence, Target
from bernie.nn.hardware import Hardware
from bernie.shipping.prune import Pruner

CPU = Hardware(torch.device("cpu"), "fp32")
HEADS = {TASK: Head("token", 5)}


def texts(count, seed):
    generator = np.random.default_rng(seed)
    every = (generator.integers(5, len(VOCABULARY), n) for n in generator.integers(3, 40, count))
    return [Sequence(ids, ids * 0, {TASK: Target(np.arange(len(ids)))}) for ids in every]


def error(student, teacher):
    ours, theirs = (
        np.concatenate(TorchBackend(build(model).eval(), CPU).run(texts(20, 1), TASK))
        for model in (student, teacher)
    )
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs - theirs.mean(0))


def layer_weights(model):
    return sum(w.numel() for n, w in model.weights.items() if "blocks" in n and w.ndim == 2)


def test_silent_heads_go_and_twin_units_merge_without_loss():
    teacher = tiny_checkpoint(HEADS, spread=0.2)
    for layer, silent in enumerate([slice(0, 16), slice(8, 24)]):
        teacher.weights[f"blocks.{layer}.attention_out.weight"][:, silent] = 0
        for part in ("weight", "bias"):
            up = teacher.weights[f"blocks.{layer}.up.{part}"]
            up[32:] = up[:32]
    student = Pruner(teacher, texts(100, 0), CPU).student(0.5)
    assert [heads for heads, _ in student.spec.encoder.shapes] == [2, 2]
    assert error(student, teacher) < 0.1


def test_units_that_are_nearly_constant_can_be_pruned():
    teacher = tiny_checkpoint(HEADS, spread=0.2)
    teacher.weights["blocks.0.up.weight"] *= 1e-5
    teacher.weights["blocks.0.up.bias"] += 3
    assert error(Pruner(teacher, texts(100, 0), CPU).student(0.75), teacher) < 0.1


def test_the_size_is_as_asked_and_the_error_falls_as_it_grows():
    teacher = tiny_checkpoint(HEADS, spread=0.2)
    before = teacher.copy()
    pruner, shares = Pruner(teacher, texts(100, 0), CPU), [0.3, 0.6, 0.9, 1]
    students = [pruner.student(share) for share in shares]
    for share, student in zip(shares, students, strict=True):
        assert share - 0.07 < layer_weights(student) / layer_weights(teacher) <= share
    errors = [error(student, teacher) for student in students]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] == pytest.approx(0, abs=1e-4)
    assert all(w.equal(teacher.weights[name]) for name, w in before.weights.items())


def test_a_trunk_with_relative_attention_keeps_its_heads():
    towers = TowersConfig(layers=1, width=32, attention_heads=4, ffn_width=64)
    teacher = tiny_checkpoint(HEADS, towers=towers, relative=True, spread=0.1)
    student = Pruner(teacher, texts(100, 0), CPU).student(0.5)
    heads, units = zip(*student.spec.encoder.shapes, strict=True)
    assert (set(heads), np.mean(units)) == ({4}, 32)
    assert error(student, teacher) < 0.5
