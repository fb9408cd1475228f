"""Each loss against torch's own, and a user's head and whole-step loss against one big batch."""

import numpy as np
import pytest
import torch
from helpers import random_sequences, tiny_checkpoint
from torch import nn
from torch.nn import functional

from bernie import BernieError
from bernie.backends.build import build
from bernie.data.batch import CLS_POSITION, TASK, Head, Target, pack
from bernie.losses import LOSSES, Loss
from bernie.nn.hardware import Hardware
from bernie.nn.heads import HEADS, HeadLayer
from bernie.training.step import Learner

REFERENCES = {
    "softmax": lambda x, y: functional.cross_entropy(x, y, reduction="none"),
    "sigmoid": lambda x, y: functional.binary_cross_entropy_with_logits(
        x, y.float(), reduction="none"
    ).sum(1),
    "squared": lambda x, y: functional.mse_loss(x, y, reduction="none").mean(1),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_values_and_gradients_equal_torchs(name):
    torch.manual_seed(0)
    logits = torch.cat([torch.randn(6, 4), torch.zeros(1, 4), 200 * torch.randn(2, 4)])
    labels = {"softmax": torch.randint(4, (9,)), "sigmoid": torch.rand(9, 4) < 0.5}
    gold, logits = labels.get(name, torch.randn(9, 4)), logits.requires_grad_()
    losses = LOSSES.find(name)()(logits, gold, np.ones(9, int)), REFERENCES[name](logits, gold)
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss.sum(), logits) for loss in losses))


def test_parts_are_found_by_their_files_names():
    assert {"softmax", "sigmoid", "span", "squared"} <= set(LOSSES.built_in())
    assert {"pooled", "mean", "token", "vocabulary", "next"} <= set(HEADS.built_in())
    with pytest.raises(BernieError, match=r"Unknown loss 'base'.*sigmoid"):
        LOSSES.find("base")
    with pytest.raises(BernieError, match=r"--parts elsewhere\.py"):
        LOSSES.find("elsewhere.py:Loss")


class Projection(HeadLayer):
    def __init__(self, spec, head, vocabulary_entries):
        super().__init__(spec, head, vocabulary_entries)
        self.dense = nn.Linear(spec.width, head.size)

    def forward(self, states, network):
        return self.dense(states).tanh()


class Contrastive(Loss):
    """Each row should be nearest to the other row of its label."""

    whole_step = True

    def __call__(self, logits, labels, counts):
        itself = torch.eye(len(logits), dtype=torch.bool)
        scores = (5 * logits @ logits.T).masked_fill(itself, -torch.inf)
        return -scores.log_softmax(1)[(labels[:, None] == labels) & ~itself]


@pytest.mark.parametrize("budget", [1, 3, 4096])
def test_a_whole_step_loss_has_the_gradients_of_one_big_batch(monkeypatch, budget):
    monkeypatch.setattr(Hardware, "batch_tokens", budget)
    heads = {TASK: Head(Projection, 8, Contrastive, per_sequence=True)}
    checkpoint = tiny_checkpoint(heads, spread=0.1, dropout=0, attention_dropout=0)
    assert heads[TASK].loss == "test_losses.py:Contrastive"
    step = random_sequences([9, 30, 4, 17, 25, 12, 3, 20])
    for number, sequence in enumerate(step):
        sequence.targets = {TASK: Target(CLS_POSITION, np.array([number // 2]))}
    plain, network = build(checkpoint.copy()), build(checkpoint)
    expected = Contrastive()(plain(pack(step))[TASK], torch.arange(8) // 2, None).mean()
    expected.backward()
    found = Learner(network, Hardware(torch.device("cpu"), "fp32")).accumulate(step)
    assert found.item() == pytest.approx(expected.item(), abs=1e-5)
    for ours, theirs in zip(network.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-5, rtol=1e-4)
