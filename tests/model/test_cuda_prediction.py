"""Every way to use a model gives on the GPU what it gives on the CPU."""

import numpy as np
import pytest
from helpers import filler, reviews, save_tiny

import bernie
from bernie.data.batch import TASK
from bernie.data.records import Record
from bernie.nn.hardware import Hardware
from bernie.tasks import TASKS
from bernie.tasks.base import TaskSpec

pytestmark = pytest.mark.cuda
TOLERANCES = {"fp32": 1e-4, "bf16": 0.05, "fp16": 0.01}
each_precision = pytest.mark.parametrize("precision", TOLERANCES)
SPECS = [
    TaskSpec("classify", ("a", "b", "c"), sharpness=(-1.0, 1.0, 1.0)),
    TaskSpec("multilabel", ("a", "b")),
    TaskSpec("regress"),
    TaskSpec("rank", ("0", "1"), pair=True, pooling="pair"),
    TaskSpec("tag", ("O", "B-X", "I-X"), pair=False, strict=True),
    TaskSpec("qa", pair=True),
]
GENERATOR = np.random.default_rng(0)
TEXTS = [filler(GENERATOR, n, n + 1) for n in (1, 5, 5, 40, 90, 700)]


def on_both(folder, precision):
    cpu = bernie.load(folder, device="cpu", precision="fp32")
    gpu = bernie.load(folder, device="cuda", precision=precision)
    assert gpu.backend.network.device.type == "cuda"
    return cpu, gpu


def numbers(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [number for item in items for number in numbers(item)]
    return [] if isinstance(value, str) else [value]


@each_precision
@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_tasks(tmp_path, spec, precision):
    heads = {TASK: TASKS[spec.name].head(spec)}
    cpu, gpu = on_both(save_tiny(tmp_path, heads=heads, task=spec, spread=0.1), precision)
    inputs = [("谁在", text) for text in TEXTS] if spec.pair else TEXTS
    expected, found = cpu.predict(inputs), gpu.predict(inputs)
    if precision == "fp32" or spec.name not in ("tag", "qa"):
        assert numbers(found) == pytest.approx(numbers(expected), abs=TOLERANCES[precision])
    else:  # a random model's spans are near ties, so its logits are compared
        (item,) = cpu.task.encode([Record("谁在", TEXTS[-1]) if spec.pair else Record(TEXTS[-1])])
        rows = [np.concatenate(m.backend.run(item.sequences, TASK)) for m in (gpu, cpu)]
        np.testing.assert_allclose(*rows, atol=2 * TOLERANCES[precision])


@each_precision
def test_embeddings_and_masks(tmp_path, precision):
    cpu, gpu = on_both(save_tiny(tmp_path, spread=0.1), precision)
    np.testing.assert_allclose(gpu.embed(TEXTS), cpu.embed(TEXTS), atol=2 * TOLERANCES[precision])
    best = [m.fill_mask("他[MASK]好")["masks"][0]["candidates"][0]["score"] for m in (gpu, cpu)]
    assert best[0] == pytest.approx(best[1], abs=TOLERANCES[precision])


@pytest.fixture(scope="module")
def towers(tiny_model, tmp_path_factory):
    """It has learned one text by heart, so that no token is a near tie."""
    corpus = [
        {"text": f"{n}。北京上海深圳成都。" + "今天天气很好，房间干净。" * 4} for n in range(40)
    ]
    out, options = tmp_path_factory.mktemp("towers"), {"steps": 200, "lr": 5e-3, "max_length": 24}
    bernie.pretrain(corpus, model=tiny_model, recipe="ernie-3.0", out=out, device="cuda", **options)
    return out


@each_precision
@pytest.mark.parametrize("options", [{}, {"beams": 3}, {"top_k": 1}])
def test_generation(towers, precision, options):
    cpu, gpu = on_both(towers, precision)
    prompts = ["1。北京", "2。北京上海深圳成都。今天天气很好，房间干净。今天天气很好，房"]
    expected, found = (m.generate(prompts, max_new_tokens=12, **options) for m in (cpu, gpu))
    assert found == expected
    assert all(found)
    perplexities = [m.evaluate([{"text": prompts[1]}])["perplexity"] for m in (gpu, cpu)]
    assert perplexities[0] == pytest.approx(perplexities[1], rel=TOLERANCES[precision])


@pytest.mark.parametrize("budget", [4096, 1])
def test_long_texts_train_as_on_the_cpu(tmp_path, monkeypatch, budget):
    monkeypatch.setattr(Hardware, "batch_tokens", budget)
    base = save_tiny(tmp_path / "base", spread=0.1, dropout=0, attention_dropout=0)
    rows = [row | {"text": row["text"] * 3} for row in reviews(60)]
    options = {"model": base, "steps": 6, "lr": 1e-3, "max_length": 12, "precision": "fp32"}
    scores = [
        numbers(bernie.finetune(rows, out=tmp_path / d, device=d, **options).predict(TEXTS))
        for d in ("cuda", "cpu")
    ]
    assert scores[0] == pytest.approx(scores[1], abs=5e-3)
