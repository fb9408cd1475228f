"""The parts of the method that trains a new model."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.special
import torch
import transformers
from objectives.toy import as_texts, make_documents

import bernie
from bernie.data.batch import CLS_POSITION, HIDDEN, Target
from bernie.objectives.text import TextSample
from bernie.training.muon import Muon, orthogonalised
from bernie.training.sampled_softmax import SampledSoftmax
from bernie.training.word_vectors import word_vectors

ONE, ZERO = torch.ones(()), torch.zeros(())


@pytest.mark.parametrize("shape", [(3, 16, 48), (3, 48, 16)])
def test_an_update_keeps_its_singular_vectors_and_levels_their_values(shape):
    stack = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(stack, full_matrices=False)
    values = left.mT @ orthogonalised(1e-4 * stack) @ right.mT
    diagonal = values.diagonal(dim1=1, dim2=2)
    torch.testing.assert_close(values, diagonal.diag_embed(), atol=1e-3, rtol=0)
    assert diagonal.min() > 0.6 and diagonal.max() < 1.3


def test_muon_takes_the_steps_of_torchs_own():
    generator = torch.Generator().manual_seed(0)
    ours = [torch.randn(shape, generator=generator) for shape in [(8, 24), (8, 24), (24, 8)]]
    theirs = [weight.clone() for weight in ours]
    muon = Muon(ours, 0.1, torch.float32)
    muon.param_groups[0]["lr"] = 0.1
    reference = torch.optim.Muon(theirs, 0.1, 0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(4):
        for own, other in zip(ours, theirs, strict=True):
            other.grad = torch.randn(own.shape, generator=generator)
            own.grad = 3 * other.grad
        muon.update(3 * ONE, ZERO)
        reference.step()
    torch.testing.assert_close(ours, theirs, atol=5e-3, rtol=0)  # it multiplies in bf16


def test_a_skipped_step_leaves_no_trace():
    weight = torch.eye(4)
    muon = Muon([weight], 0.1, torch.float32)
    muon.param_groups[0]["lr"], weight.grad = 0.1, torch.full((4, 4), torch.inf)
    muon.update(torch.nan * ONE, ONE)
    assert weight.equal(torch.eye(4)) and not muon.momentum(weight).any()


def test_the_sampled_denominator_is_right_on_average():
    rng = np.random.default_rng(0)
    frequencies = 1 / np.arange(1, 3001)
    logits = np.log(frequencies) + rng.normal(size=3000)
    softmax, estimates = SampledSoftmax(frequencies / frequencies.sum(), 100), []
    for _ in range(300):
        entries, log_weights = softmax.columns(targets := rng.integers(3000, size=50))
        assert np.isin(targets, entries).all() and len(entries) == 256
        assert not log_weights[entries.searchsorted(targets)].any()
        estimates.append(np.exp(logits[entries] + log_weights).sum())
    assert np.log(np.mean(estimates)) == pytest.approx(scipy.special.logsumexp(logits), abs=0.02)


def test_tokens_with_the_same_neighbours_get_like_vectors():
    rng = np.random.default_rng(0)
    tokens = np.arange(6000) % 3 * 5 + rng.integers(5, size=6000)  # three classes take turns
    torch.manual_seed(0)
    vectors = word_vectors(TextSample(tokens, np.bincount(tokens, minlength=16) / 6000), 3)
    same = torch.arange(15)[:, None] // 5 == torch.arange(15) // 5
    likeness = vectors[:15] @ vectors[:15].T
    assert likeness[same].min() > 0.9 and likeness[~same].max() < 0
    assert not vectors[15].any()


@pytest.mark.parametrize("entries", [45, 200])
def test_word_vectors_do_not_depend_on_the_number_of_threads(entries):
    tokens = 5 + np.random.default_rng(0).zipf(1.3, 1500) % (entries // 3)
    text, found = TextSample(tokens, np.bincount(tokens, minlength=entries) / 1500), []
    threads = torch.get_num_threads()
    for count in (1, 2):
        torch.set_num_threads(count)
        torch.manual_seed(0)
        found.append(word_vectors(text, 112))
    torch.set_num_threads(threads)
    torch.testing.assert_close(*found, atol=1e-4, rtol=0)
    assert not found[0][:5].any()


@pytest.mark.parametrize("towers", ["", "[towers]"])
def test_a_new_models_first_token_sees_far_tokens_and_their_segment(tmp_path, towers):
    """Or it would learn the sentence-level objectives only after thousands of steps."""
    (recipe := tmp_path / "recipe.toml").write_text(f"{towers}\n[objectives.token-mask]")
    rows = [{"text": text} for text in as_texts(make_documents())]
    options = {"size": "tiny", "steps": 1, "lr": 1e-30, "precision": "fp32"}
    model = bernie.pretrain(rows, recipe=recipe, out=tmp_path / "new", **options)
    (tokens,) = model.tokenizer.encode(["".join(row["text"] for row in rows)])
    whole = model.tokenizer.join([tokens.ids[:60]])
    halves = replace(whole, type_ids=(np.arange(62) > 30).astype(int))
    reworded = model.tokenizer.join([np.r_[tokens.ids[:1] + 1, tokens.ids[1:60]]])
    asked = [replace(s, targets={HIDDEN: Target(CLS_POSITION)}) for s in (whole, halves, reworded)]
    first, *others = model.backend.run(asked, HIDDEN)
    by_segment, by_neighbour = (np.linalg.norm(other - first) for other in others)
    assert by_segment > 2 * by_neighbour


def test_transformers_sees_a_new_model_attend_to_its_neighbours(tmp_path):
    rows = [{"text": text} for text in as_texts(make_documents())]
    bernie.pretrain(rows, size="tiny", steps=1, lr=1e-30, out=tmp_path, precision="fp32")
    model = transformers.AutoModelForMaskedLM.from_pretrained(tmp_path, attn_implementation="eager")
    text = "".join(row["text"] for row in rows)
    ids = torch.tensor([transformers.AutoTokenizer.from_pretrained(tmp_path)(text).input_ids[:60]])
    before, after = model(ids, output_attentions=True).attentions[0][0]
    assert before.diagonal(-1).mean() > 0.7 and after.diagonal(1).mean() > 0.7
