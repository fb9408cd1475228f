"""The packed path against transformers, which sees one sequence at a time."""

import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers as hf
from helpers import VOCABULARY, random_sequences, save_tiny, tiny_checkpoint
from torch.nn import functional

from bernie.backends.build import build
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.names import their_names
from bernie.data.batch import MLM, NEXT_SENTENCE, Head, Sequence, Target, pack, split_by_tokens
from bernie.nn import attention
from bernie.nn.dropout import dropout
from bernie.nn.hardware import Hardware
from bernie.nn.loss_sums import loss_sum
from bernie.training.step import Learner

CPU = torch.device("cpu")
FP32 = Hardware(CPU, "fp32")
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)]


def one_by_one_loss(reference, batch):
    losses = {MLM: [], NEXT_SENTENCE: []}
    for sequence in batch:
        result = reference(
            torch.tensor(sequence.ids[None]), token_type_ids=torch.tensor(sequence.type_ids[None])
        )
        logits = {MLM: result.prediction_logits[0], NEXT_SENTENCE: result.seq_relationship_logits}
        for name, target in sequence.targets.items():
            rows, labels = logits[name][target.positions], torch.tensor(target.labels)
            losses[name].append(functional.cross_entropy(rows, labels, reduction="none"))
    return sum(torch.cat(parts).mean() for parts in losses.values())


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("lengths", "budget"),
    [([9, 9, 9], 4096), ([2, 64, 5, 120, 63, 7, 1], 4096), ([30, 3, 17, 80, 41, 18, 29], 3)],
)
def test_loss_and_gradients_equal_one_by_one(tmp_path, monkeypatch, device, lengths, budget):
    monkeypatch.setattr(Hardware, "batch_tokens", budget)
    checkpoint = load_checkpoint(save_tiny(tmp_path, spread=0.2, dropout=0, attention_dropout=0))
    reference = hf.AutoModelForPreTraining.from_pretrained(tmp_path)
    batch = random_sequences(lengths)
    expected = one_by_one_loss(reference, batch)
    expected.backward()

    learner = Learner(build(checkpoint), Hardware(torch.device(device), "fp32"))
    assert learner.accumulate(batch).item() == pytest.approx(expected.item(), abs=1e-5)
    ours, theirs = dict(learner.network.named_parameters()), dict(reference.named_parameters())
    for name, (own,) in their_names(ours, checkpoint.spec).items():
        torch.testing.assert_close(ours[own].grad.cpu(), theirs[name].grad, atol=1e-5, rtol=1e-4)


def test_steps_equal_plain_clipping_and_adamw(tmp_path):
    checkpoint = load_checkpoint(save_tiny(tmp_path, spread=0.2, dropout=0, attention_dropout=0))
    reference = hf.AutoModelForPreTraining.from_pretrained(tmp_path)
    groups = [
        {"params": [p for p in reference.parameters() if p.ndim == ndim], "weight_decay": decay}
        for ndim, decay in [(2, 0.01), (1, 0.0)]
    ]
    optimizer = torch.optim.AdamW(groups, lr=1e-2, eps=1e-6)
    learner = Learner(build(checkpoint), FP32)
    for seed in range(4):
        batch = random_sequences([12, 5, 30], seed)
        expected = one_by_one_loss(reference, batch)
        expected.backward()
        assert torch.nn.utils.clip_grad_norm_(reference.parameters(), 1.0) > 1
        optimizer.step()
        optimizer.zero_grad()
        assert learner.step(batch, 1e-2).item() == pytest.approx(expected.item(), abs=1e-4)


def test_loss_is_the_mean_over_the_step_not_over_micro_batches(monkeypatch):
    """1 target at loss 4 and 9 at loss 1 give 1.3, not 2.5."""
    monkeypatch.setattr(Hardware, "batch_tokens", 0.5)
    network = build(tiny_checkpoint({"value": Head("token", 1, "squared")}))
    torch.nn.init.zeros_(network.heads["value"].weight)
    batch = [
        Sequence(
            np.ones(12, int), np.zeros(12, int), {"value": Target(np.arange(n), np.full((n, 1), y))}
        )
        for n, y in [(1, 2.0), (9, 1.0)]
    ]
    assert len(split_by_tokens(batch, 12)) == 2
    assert Learner(network, FP32).accumulate(batch).item() == pytest.approx(1.3)


def test_an_idle_head_gets_no_gradient_and_no_decay():
    learner = Learner(build(tiny_checkpoint(spread=0.1)), FP32)
    batch = random_sequences([9, 20])
    learner.step(batch, 0.1)
    before = {name: p.clone() for name, p in learner.network.heads.named_parameters()}
    for sequence in batch:
        sequence.targets.pop(NEXT_SENTENCE, None)
    learner.step(batch, 0.1)
    for name, parameter in learner.network.heads.named_parameters():
        assert parameter.equal(before[name]) == name.startswith(NEXT_SENTENCE)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_half_precision_is_finite_and_close(device, precision):
    batch, half = random_sequences([2, 64]), Hardware(torch.device(device), precision)
    network = build(tiny_checkpoint(spread=0.05)).eval()
    exact = TorchBackend(network, FP32).run(batch, MLM)
    rounded = TorchBackend(network.to(device), half).run(batch, MLM)
    np.testing.assert_allclose(np.concatenate(rounded), np.concatenate(exact), atol=0.02)
    learner = Learner(network.train(), half)
    losses = [learner.step(batch, 1e-2).item() for _ in range(15)]
    assert losses[-1] < 0.8 * losses[0]


def test_long_sequences_in_bf16_are_close():
    batch, half = random_sequences([64, 63, 60] * 6), Hardware(FP32.device, "bf16")
    network = build(tiny_checkpoint(spread=0.2)).eval()
    exact, rounded = (
        np.concatenate(TorchBackend(network, h).run(batch, MLM)) for h in (FP32, half)
    )
    assert np.abs(rounded - exact).mean() < 0.03 * exact.std()


@pytest.mark.skipif(sys.platform != "linux", reason="other OpenMP libraries are left alone")
def test_a_loading_thread_keeps_no_team_of_helpers():
    script = """
import psutil, time, torch
from bernie.accel.process import dismiss_helper_threads
torch.set_num_threads(3)
threads = psutil.Process().num_threads
alone = threads()
torch.ones(2**20).sum()
assert threads() > alone
dismiss_helper_threads()
while threads() > alone:
    time.sleep(0.01)
assert torch.ones(2**20).sum() == 2**20
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_spare_embedding_rows_are_never_predicted():
    network = build(tiny_checkpoint(vocab_size=len(VOCABULARY) + 6))
    assert network(pack(random_sequences([20])))[MLM].shape[1] == len(VOCABULARY)


def test_span_loss_is_the_mean_of_start_and_end_cross_entropy():
    torch.manual_seed(0)
    answers, logits = [(5, 1, 3), (3, 0, 0)], torch.randn(8, 2)
    batch = [
        Sequence(
            np.ones(n, int), np.zeros(n, int), {"qa": Target(np.arange(n), np.eye(n)[:, [a, b]])}
        )
        for n, a, b in answers
    ]
    expected = sum(
        functional.cross_entropy(rows.T, torch.tensor([a, b]))
        for rows, (_, a, b) in zip(logits.split([5, 3]), answers, strict=True)
    )
    ours = loss_sum(Head("token", 2, "span"), pack(batch).targets["qa"], logits)
    assert ours.item() == pytest.approx(expected.item())


def test_dropout_has_its_rate_and_mean_and_follows_the_seed():
    x = torch.ones(1000, 1001, requires_grad=True)
    torch.manual_seed(1)
    first, second = dropout(x, 0.1, True), dropout(x, 0.1, True)
    assert (first == 0).float().mean().item() == pytest.approx(0.1, abs=0.001)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.01, abs=0.0005)
    assert first.mean().item() == pytest.approx(1, abs=0.002)
    first.sum().backward()
    assert x.grad.equal(first)
    torch.manual_seed(1)
    assert dropout(x, 0.1, True).equal(first)


def test_attention_with_dropout_is_the_same_formula(monkeypatch):
    monkeypatch.setattr(attention, "dropout", lambda x, rate, training: x)
    torch.manual_seed(0)
    layout = attention.layout(np.array([1, 0, 4]), np.array([7, 3, 5]), 2, CPU)
    inputs = [torch.randn(rows, 8, requires_grad=True) for rows in (5, 15, 15)]
    results = [layout.attend(*inputs, rate, None) for rate in (0.0, 0.1)]
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(r.square().sum(), inputs) for r in results))


@pytest.mark.parametrize("seed", range(20))
def test_micro_batches_hold_every_sequence_once_and_stay_near_the_budget(seed):
    generator = np.random.default_rng(seed)
    batch = random_sequences(generator.integers(1, 100, size=generator.integers(1, 60)))
    parts = split_by_tokens(batch, 200)
    assert sorted(np.concatenate(parts)) == list(range(len(batch)))
    assert max(sum(len(batch[i]) for i in part) for part in parts) <= 300


@pytest.mark.parametrize("bias_rows", [0, 1, 5])
def test_attention_in_slices_equals_torchs(monkeypatch, bias_rows):
    monkeypatch.setattr(attention, "_SCORES_AT_ONCE", 2 * 2 * 150 * 150)
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 5, 2, 150, 8).bfloat16()
    bias = torch.randn(bias_rows, 1, 1, 150).bfloat16() if bias_rows else None
    exact = [x if x is None else x.float() for x in (query, key, value, bias)]
    expected = torch.nn.functional.scaled_dot_product_attention(*exact)
    found = attention.attend(query, key, value, bias, 0.0)
    torch.testing.assert_close(found.float(), expected, atol=0.03, rtol=0.02)
