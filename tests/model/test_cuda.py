"""The GPU's own routes, fused attention and graphs, against the plain one on the CPU."""

import json

import numpy as np
import pytest
import torch
import torch.distributed as dist
from helpers import filler, random_sequences, reviews, save_tiny, tiny_checkpoint

import bernie
from bernie.accel.flash_attention import Ragged
from bernie.backends.build import build
from bernie.nn.attention import layout
from bernie.nn.hardware import Hardware
from bernie.training.parallel import Replicated, Sharded
from bernie.training.step import Learner
from bernie.training.world import World

pytestmark = pytest.mark.cuda
CPU, GPU = torch.device("cpu"), torch.device("cuda")
NO_DROPOUT = {"dropout": 0, "attention_dropout": 0}
# Larger and smaller batches in turn, so that graphs are dropped, added and used again.
LENGTHS = [[9, 9, 9], [2, 64, 5, 120, 63, 7, 1], [30, 3], [3] * 40, [9, 9, 10], [128] * 9, [30, 4]]


def network(**settings):
    return build(tiny_checkpoint(spread=0.05, **settings))


def gradients(learner, batch):
    learner.optimizer.zero_grad()
    loss = learner.accumulate(batch).item()
    parts = [p.grad for p in learner.network.parameters()]
    parts = [part.full_tensor() if hasattr(part, "full_tensor") else part for part in parts]
    scale = learner.scaler.get_scale()
    return loss, torch.cat([part.flatten().cpu() for part in parts]) / scale


def training_lines(folder):
    lines = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [line for line in lines if "loss" in line]


def assert_like_the_cpu(learner, **settings):
    reference = Learner(network(**settings), Hardware(CPU, "fp32"))
    for seed, lengths in enumerate(LENGTHS):
        batch = random_sequences(lengths, seed)
        (loss, got), (expected_loss, expected) = (gradients(x, batch) for x in (learner, reference))
        assert loss == pytest.approx(expected_loss, abs=0.01)
        assert (got - expected).norm() < 0.02 * expected.norm()


def test_fused_attention_equals_the_padded_one_even_with_no_queries():
    torch.manual_seed(0)
    queries, keys = np.array([1, 0, 40, 0]), np.array([7, 3, 150, 200])
    exact = [torch.randn(rows, 32, requires_grad=True) for rows in (41, 360, 360)]
    half = [x.detach().to(GPU, torch.float16).requires_grad_() for x in exact]
    expected = layout(queries, keys, 2, CPU).attend(*exact, 0.0, None)
    got = Ragged.of(queries, keys, 16, GPU).attend(*half, 0.0, None)
    expected_all = [expected, *torch.autograd.grad(expected.square().sum(), exact)]
    got_all = [got, *torch.autograd.grad(got.square().sum(), half)]
    for own, reference in zip(got_all, expected_all, strict=True):
        torch.testing.assert_close(own.float().cpu(), reference, atol=0.02, rtol=0.01)


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
@pytest.mark.parametrize("budget", [4096, 3])
def test_graphs_give_the_gradients_of_the_cpu(monkeypatch, precision, budget):
    monkeypatch.setattr(Hardware, "batch_tokens", budget)
    learner = Learner(network(**NO_DROPOUT), Hardware(GPU, precision))
    learner.scaler = torch.amp.GradScaler(init_scale=64, enabled=precision == "fp16")
    assert_like_the_cpu(learner, **NO_DROPOUT)
    assert learner.network.fast_blocks.by_tokens


@pytest.mark.parametrize("kind", [Replicated, Sharded])
def test_ddp_and_fsdp_run_on_nccl(tmp_path, kind):
    rendezvous = (tmp_path / "store").as_uri()
    dist.init_process_group("cpu:gloo,cuda:nccl", rendezvous, rank=0, world_size=1)
    try:
        learner = kind(network(**NO_DROPOUT), Hardware(GPU, "bf16"), False, World())
        assert_like_the_cpu(learner, **NO_DROPOUT)
        losses = [learner.step(random_sequences([20, 9]), 1e-2).item() for _ in range(15)]
        assert losses[-1] < 0.8 * losses[0]
    finally:
        dist.destroy_process_group()


def test_dropout_in_a_graph_follows_the_seed_and_the_rate():
    model = network()
    learner, batch = Learner(model, Hardware(GPU, "bf16")), random_sequences([40, 17])

    def loss(seed, share=1.0):
        torch.manual_seed(seed)
        model.scale_dropout(share, share)
        model.rate = model.embeddings.rate = 0.0  # these lie outside the graph
        return gradients(learner, batch)[0]

    assert loss(0) == loss(0) != loss(1)
    without = [loss(seed, share=0.0) for seed in range(3)]
    assert without[1] == without[2] == pytest.approx(without[0], abs=0.01)


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_a_step_never_waits_for_the_device(precision):
    learner = Learner(network(), Hardware(GPU, precision))
    batch = random_sequences([100, 60, 128] * 12)
    first = learner.step(batch, 1e-2)
    torch.cuda.set_sync_debug_mode("error")
    try:
        losses = [learner.step(batch, 1e-2) for _ in range(20)]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert losses[-1] < first


def test_fine_tuning_learns_and_logs_every_step(tiny_model, tmp_path):
    options = {"steps": 70, "lr": 3e-3, "device": "cuda"}
    model = bernie.finetune(reviews(80), model=tiny_model, out=tmp_path, **options)
    assert model.evaluate(reviews(20, seed=1))["accuracy"] == 1
    assert [line["step"] for line in training_lines(tmp_path)] == list(range(1, 71))


@pytest.mark.parametrize("recipe", ["ernie-2.0", "ernie-3.0"])
def test_pre_training_follows_the_cpu(tmp_path, recipe):
    generator, base = np.random.default_rng(0), save_tiny(tmp_path / "base", **NO_DROPOUT)
    texts = ["".join(f"{filler(generator)}。" for _ in range(n % 9 + 1)) for n in range(60)]
    options = {"model": base, "recipe": recipe, "steps": 30, "lr": 1e-3, "max_length": 28}
    losses = {}
    for device in ("cpu", "cuda"):
        out = tmp_path / device
        bernie.pretrain([{"text": text} for text in texts], out=out, device=device, **options)
        losses[device] = [line["loss"] for line in training_lines(out)]
    assert losses["cuda"] == pytest.approx(losses["cpu"], rel=0.02)
    if recipe == "ernie-3.0":
        models = [bernie.load(out, device=device, precision="fp32") for device in losses]
        first, second = (model.generate(texts[8], max_new_tokens=40, beams=2) for model in models)
        assert first == second
