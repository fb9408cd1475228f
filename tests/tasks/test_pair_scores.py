"""The pointer loss and the search for likely pairs, against a score for every pair and type."""

from itertools import product

import numpy as np
import pytest
import torch
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode

from bernie.losses import pair_scores
from bernie.losses.pair_scores import WIDTH, Outputs, bias_for
from bernie.losses.pointer import UNKNOWN, PairGold, Pointer
from bernie.tasks.extraction import candidates
from bernie.tasks.extraction.candidates import Candidates, Thresholds, collect
from bernie.tasks.extraction.windows import windows_of

OUTPUTS = Outputs(3, 4)


def dense(vectors, positions):
    """[items, items, types], with the rotation done in complex numbers."""
    rates = 10_000 ** (-torch.arange(WIDTH // 2) / (WIDTH // 2))
    turns = torch.exp(1j * torch.as_tensor(positions)[:, None] * rates)
    first, second = vectors.chunk(2, 1)
    query, key = (torch.complex(*v[:, :WIDTH].chunk(2, 1)) * turns for v in (first, second))
    shared = (query @ key.conj().T).real / 8
    return shared[..., None] + first[:, None, WIDTH:] + second[None, :, WIDTH:]


def dense_scores(rows, extents):
    """Of a sequence's spans, and of the links between these."""
    sizes = [2 * (WIDTH + types) for types in (OUTPUTS[0], OUTPUTS[1], OUTPUTS[1])]
    words, as_first, as_last = rows.split(sizes, 1)
    firsts, lasts = np.reshape(extents, (-1, 2)).astype(int).T
    return dense(words, range(len(rows))), dense(as_first[firsts] + as_last[lasts], firsts)


def plain_loss(rows, gold):
    total = rows.sum() * 0
    spans, links = dense_scores(rows, gold.linkable)
    for scores, pairs in (spans, gold.spans), (links, gold.links):
        for i, j in product(range(len(scores)), repeat=2):
            own, types = scores[i, j], {kind for a, b, kind in pairs.tolist() if (a, b) == (i, j)}
            if types - {UNKNOWN}:
                flags = torch.tensor([float(kind in types) for kind in range(len(own))])
                total += functional.binary_cross_entropy_with_logits(own, flags, reduction="sum")
            elif not types and (scores is links or i <= j):
                total += own.exp().sum().log1p()
    return total


def random_gold(generator, words, count, outputs=OUTPUTS):
    extents = np.sort(generator.integers(words, size=(count, 2)))
    spans = np.column_stack([extents, generator.integers(outputs.span_types, size=count)])
    linkable = np.unique(extents, axis=0)
    pairs = generator.integers(max(len(linkable), 1), size=(2 * count, 2))
    links = np.column_stack([pairs, generator.integers(UNKNOWN, outputs.link_types, 2 * count)])
    return PairGold(outputs, words, spans, linkable, links)


def losses(rows, golds):
    counts, loss = np.array([gold.words for gold in golds]), Pointer()
    return loss(rows, loss.placed(np.array(golds), counts, torch.as_tensor), counts)


@pytest.mark.parametrize("cells", [pair_scores.TABLE_CELLS, 1])
def test_the_loss_and_its_gradient_equal_the_plain_ones(monkeypatch, cells):
    monkeypatch.setattr(pair_scores, "TABLE_CELLS", cells)
    generator = np.random.default_rng(0)
    golds = [random_gold(generator, *shape) for shape in [(5, 4), (1, 1), (9, 0), (7, 6)]]
    rows = torch.tensor(generator.normal(size=(22, OUTPUTS.size)), dtype=torch.float32)
    parts = rows.requires_grad_().split([5, 1, 9, 7])
    expected = torch.stack(list(map(plain_loss, parts, golds)))
    found = torch.stack([own.sum() for own in losses(rows, golds).split([5, 1, 9, 7])])
    torch.testing.assert_close(found, expected)
    gradients = (torch.autograd.grad(own.sum(), rows)[0] for own in (found, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_a_filler_of_one_word_may_carry_a_longer_sequences_label():
    loss, counts = Pointer(), np.array([1])
    labels = np.array([random_gold(np.random.default_rng(0), 9, 4)])
    found = loss(torch.zeros(1, OUTPUTS.size), loss.placed(labels, counts, torch.as_tensor), counts)
    assert found.item() == pytest.approx(np.log(1 + OUTPUTS.span_types))


def test_extreme_scores_give_a_finite_gradient():
    generator = np.random.default_rng(0)
    rows = torch.tensor(200 * generator.normal(size=(9, OUTPUTS.size)), dtype=torch.float32)
    losses(rows.requires_grad_(), [random_gold(generator, 9, 4)]).sum().backward()
    assert rows.grad.isfinite().all()


def test_no_tensor_has_a_score_for_every_pair_and_type():
    class Largest(TorchDispatchMode):
        size = 0

        def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
            result = function(*arguments, **keywords or {})
            self.size = max(self.size, result.numel() if torch.is_tensor(result) else 0)
            return result

    outputs, generator = Outputs(200, 200), np.random.default_rng(0)
    golds = [random_gold(generator, 510, 100, outputs) for _ in range(4)]
    rows = torch.zeros(4 * 510, outputs.size, requires_grad=True)
    with Largest() as largest:
        losses(rows, golds).sum().backward()
    assert largest.size == rows.numel() < 510 * 510 * 200 / 10


def test_the_first_bias_gives_every_pair_its_prior():
    odds = np.array([-3.0, -5, -7]), np.array([-1.0, -2, -4, -6])
    rows = torch.tensor(bias_for(OUTPUTS, *odds), dtype=torch.float32).expand(4, -1)
    for scores, own in zip(dense_scores(rows, [(0, 1), (2, 3)]), odds, strict=True):
        np.testing.assert_allclose(scores, np.broadcast_to(own, scores.shape), atol=1e-6)


def candidates_of(outputs, least):
    found = [Candidates() for _ in outputs]
    windows = [windows_of(len(rows), 100, np.arange(len(rows)))[0] for rows in outputs]
    collect(list(zip(windows, found, strict=True)), outputs, OUTPUTS, least)
    return found


def random_outputs(lengths):
    generator, bias = np.random.default_rng(0), bias_for(OUTPUTS, np.full(3, -3), np.full(4, -3))
    return [(generator.normal(size=(n, OUTPUTS.size)) + bias).astype(np.float32) for n in lengths]


def test_the_search_finds_every_likely_pair():
    outputs = random_outputs([6, 1, 12])
    found = candidates_of(outputs, Thresholds(0.4, 0.6))
    for rows, own in zip(map(torch.tensor, outputs), found, strict=True):
        chances = dense_scores(rows, [])[0].sigmoid().numpy()
        spans = {((i, j), t): chances[i, j, t] for i, j, t in np.argwhere(chances > 0.4) if i <= j}
        assert {span[:2]: span[2] for span in own.spans} == pytest.approx(spans, abs=1e-5)
        extents = sorted({extent for extent, _ in spans})
        chances = dense_scores(rows, extents)[1].sigmoid().numpy()
        links = {
            (extents[a], extents[b], t): chances[a, b, t] for a, b, t in np.argwhere(chances > 0.6)
        }
        assert {link[:3]: link[3] for link in own.links} == pytest.approx(links, abs=1e-5)
        assert not own.crowded
    assert len(found[2].links) > 50


def test_a_crowded_window_keeps_its_likeliest(monkeypatch):
    outputs, least = random_outputs([2, 20]), Thresholds(0.05, 0.9)
    every = sorted(
        candidates_of(outputs[1:], Thresholds(0.05, 1 - 1e-9))[0].spans, key=lambda s: -s[2]
    )
    monkeypatch.setattr(candidates, "FEWEST_KEPT", 40)
    few, many = candidates_of(outputs, least)
    assert (few.crowded, many.crowded) == (False, True)
    assert {span[:2] for span in many.spans} == {span[:2] for span in every[:80]}
    assert len(every) > 160
