"""The two-tower model against plain references."""

import math
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import VOCABULARY, tiny_checkpoint

from bernie.accel.packed_weights import prepare_for_prediction
from bernie.backends.build import build
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.config import ModelSpec, TowersConfig
from bernie.checkpoint.presets import tower_preset
from bernie.data.batch import HIDDEN, LM, MLM, NEXT_SENTENCE, Head, Sequence, Target, ranges
from bernie.ernie3.starting_points import warm_start
from bernie.nn.attention import layout
from bernie.nn.hardware import Hardware
from bernie.nn.network import Network
from bernie.nn.relative import RelativePositions
from bernie.training.step import Learner

CPU = torch.device("cpu")
FP32 = Hardware(CPU, "fp32")
CHUNK = 6
NARROW = {"layers": 2, "width": 16, "attention_heads": 2, "ffn_width": 24, "bridge": True}
SAME = {"layers": 1, "width": 32, "attention_heads": 4, "ffn_width": 24}
FORMS = {
    "same-layer, pre-norm, bridge": (NARROW | {"memory": 4}, {"pre_norm": True, "absolute": False}),
    "previous-layer, long memory": (SAME | {"memory": 9, "recurrence": "previous-layer"}, {}),
    "no memory": (SAME | {"memory": 0}, {}),
}


@pytest.fixture(params=FORMS)
def backend(request):
    towers, trunk = FORMS[request.param]
    heads = {LM: Head("next"), MLM: Head("vocabulary")}
    towers = TowersConfig(chunk=CHUNK, **towers)
    checkpoint = tiny_checkpoint(heads, towers=towers, relative=True, spread=0.2, **trunk)
    return TorchBackend(build(checkpoint).eval(), FP32)


def text(length, seed=0, head=LM):
    ids = np.random.default_rng([seed, length]).integers(5, len(VOCABULARY), size=length)
    return Sequence(ids, np.zeros_like(ids), {head: Target(np.arange(length), np.roll(ids, -1))})


def logits(backend, *sequences):
    return backend.run(list(sequences), LM)


def close(a, b, tolerance=1e-4):
    np.testing.assert_allclose(a, b, 0, tolerance)


@pytest.mark.parametrize("causal", [False, True])
def test_relative_attention_equals_the_formula(causal):
    torch.manual_seed(0)
    heads, size = 2, 4
    relative = RelativePositions(heads * size, heads)
    for parameter in relative.parameters():
        torch.nn.init.normal_(parameter)
    queries, keys = np.array([2, 3, 1]), np.array([5, 3, 9])
    places = np.array([3, 4, 0, 1, 2, 6])
    q, k, v = (torch.randn(int(n.sum()), heads, size) for n in (queries, keys, keys))
    u, w = relative.content_bias.view(heads, size), relative.position_bias.view(heads, size)

    def position(distance):
        angles = [distance / 10000 ** (n / (heads * size)) for n in range(0, heads * size, 2)]
        waves = torch.tensor([*map(math.sin, angles), *map(math.cos, angles)])
        return (relative.project.weight @ waves).view(heads, size)

    expected = torch.zeros_like(q)
    for row, (owner, i) in enumerate(zip(np.repeat(range(3), queries), places, strict=True)):
        first, seen = keys[:owner].sum(), range(i + 1 if causal else keys[owner])
        for h in range(heads):
            scores = [
                (q[row, h] + u[h]) @ k[first + j, h] + (q[row, h] + w[h]) @ position(i - j)[h]
                for j in seen
            ]
            weights = (torch.stack(scores) / math.sqrt(size)).softmax(0)
            expected[row, h] = weights @ v[first : first + len(seen), h]
    attention = layout(queries, keys, heads, CPU, places, causal)
    ours = attention.attend(q.flatten(1), k.flatten(1), v.flatten(1), 0.0, relative)
    torch.testing.assert_close(ours, expected.flatten(1))


def test_recurrence_equals_a_plain_loop(backend):
    network, sequence = backend.network, text(20)
    config, tower = network.towers_config, network.tower("generation")
    memory, outputs = {}, []
    with torch.no_grad():
        for ids in torch.tensor(sequence.ids).split(CHUNK):
            x = network.embeddings(ids, torch.arange(len(ids)), 0 * ids, 0 * ids, None)
            for block in [*network.blocks, *tower.blocks]:
                x = tower.enter(x) if block is tower.blocks[0] else x
                old = memory.get(block, x[:0])
                both = np.array([len(old) + len(x)])
                heads = block.config.attention_heads
                y = block(torch.cat([old, x]), layout(both, both, heads, CPU, ranges(both), True))
                y = y[len(old) :]
                seen = torch.cat([old, y if config.recurrence == "same-layer" else x])
                memory[block], x = seen[max(0, len(seen) - config.memory) :], y
            outputs.append(network.apply_head(LM, tower.leave(x)))
    close(logits(backend, sequence)[0], torch.cat(outputs))


@pytest.mark.parametrize("place", [1, 5, 6, 14])
def test_no_later_token_changes_an_earlier_logit(backend, place):
    first, second = text(20), text(20)
    second.ids[place] = 4
    a, b = logits(backend, first)[0], logits(backend, second)[0]
    assert np.array_equal(a[:place], b[:place])
    next_chunk = (place // CHUNK + 1) * CHUNK
    assert not np.allclose(a[place], b[place])
    assert np.array_equal(a[next_chunk:], b[next_chunk:]) == (
        not backend.network.towers_config.memory
    )


@pytest.mark.parametrize("head", [LM, MLM])
def test_nothing_crosses_from_one_document_to_another(backend, head):
    texts = [text(length, head=head) for length in (13, 1, 6, 25, 12, 7)]
    for together, sequence in zip(backend.run(texts, head), texts, strict=True):
        close(together, backend.run([sequence], head)[0])


def test_the_last_layer_may_skip_unread_tokens(backend):
    whole, some = text(17, head=MLM), text(17, head=MLM)
    some.targets[MLM] = Target(np.array([2, 11]))
    close(backend.run([some, text(3, head=MLM)], MLM)[0], backend.run([whole], MLM)[0][[2, 11]])


def test_cached_decoding_equals_full_recomputation(backend):
    texts, prompts = [text(40, seed) for seed in range(3)], [1, 6, 15]
    expected = logits(backend, *texts)
    decoder = backend.decoder(3)
    starts = [Sequence(s.ids[:n], s.type_ids[:n]) for s, n in zip(texts, prompts, strict=True)]
    for row, found in enumerate(decoder.read_all(starts)):
        close(found, expected[row][prompts[row] - 1])
    rows = [0, 1, 2]
    for step in range(20):
        if step == 8:
            decoder.select(np.array(rows := [2, 0, 2]))
        found = decoder.step(np.array([texts[row].ids[prompts[row] + step] for row in rows]))
        close(found, [expected[row][prompts[row] + step] for row in rows])
    loss = decoder.negative_log_likelihood(0, texts[1], texts[1].targets[LM].labels) / 40
    assert loss == pytest.approx(backend.measure([texts[1]])[LM]["loss"], abs=1e-4)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_each_side_trains_the_trunk_and_only_its_own_tower(backend, precision):
    hardware = Hardware(CPU, precision)
    for head, side in [(LM, "generation"), (MLM, "understanding")]:
        network = backend.network.train()
        network.zero_grad()
        assert (
            Learner(network, hardware)
            .accumulate([text(14, head=head), text(3, head=head)])
            .isfinite()
        )
        for name, parameter in network.named_parameters():
            if name.startswith(("blocks.", "towers.")):
                assert (parameter.grad is not None) == name.startswith(
                    ("blocks.", f"towers.{side}")
                )
    half = TorchBackend(network.eval(), hardware)
    close(half.decoder(1).read_all([text(14)])[0], logits(backend, text(14))[0][-1], 0.2)


def test_the_warm_start_is_exact():
    encoder = tiny_checkpoint(layers=3, spread=0.2)
    warm = warm_start(replace(encoder), None)
    assert (warm.spec.encoder.layers, warm.spec.towers.layers) == (2, 1)
    before, after = (TorchBackend(build(c).eval(), FP32) for c in (encoder, warm))
    for head in (HIDDEN, MLM, NEXT_SENTENCE):
        texts = [text(n, head=head) for n in ((1, 1) if head == NEXT_SENTENCE else (30, 9))]
        close(np.concatenate(after.run(texts, head)), np.concatenate(before.run(texts, head)), 1e-5)
    tensors = list(after.network.parameters())
    assert len({tensor.data_ptr() for tensor in tensors}) == len(tensors)


def test_the_papers_shape_has_about_ten_billion_parameters():
    trunk, towers = tower_preset("10b", 30000)
    with torch.device("meta"):
        network = Network(ModelSpec(encoder=trunk, towers=towers, heads={LM: Head("next")}), 30000)
    assert 10e9 < sum(parameter.numel() for parameter in network.parameters()) < 11e9


def test_a_narrow_decoder_may_keep_its_last_layer_in_bf16(backend, monkeypatch):
    monkeypatch.setattr("bernie.accel.packed_weights.SMALLEST_PACKED", 0)
    half = Hardware(FP32.device, "bf16")
    mixed = TorchBackend(prepare_for_prediction(deepcopy(backend.network), FP32, half), FP32)
    ours, exact = (own.decoder(1).read_all([text(14)]) for own in (mixed, backend))
    assert np.abs(ours - exact).max() < 0.05 * exact.std()


def test_weights_laid_out_for_prediction_give_the_same_outputs(backend, monkeypatch):
    monkeypatch.setattr("bernie.accel.packed_weights.SMALLEST_PACKED", 0)
    fast = TorchBackend(prepare_for_prediction(deepcopy(backend.network), FP32, FP32), FP32)
    for head in (LM, MLM):
        texts = [text(n, head=head) for n in (1, 14)]
        close(np.concatenate(fast.run(texts, head)), np.concatenate(backend.run(texts, head)))
    for rows in (1, 2):  # one row has its own route
        ours, plain = fast.decoder(rows), backend.decoder(rows)
        close(ours.read_all([text(14)] * rows), plain.read_all([text(14)] * rows))
        close(ours.step(np.full(rows, 7)), plain.step(np.full(rows, 7)))
