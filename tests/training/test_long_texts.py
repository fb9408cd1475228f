"""A long text is trained and judged as a whole, at lengths that training never saw."""

import numpy as np
import pytest
import torch
from helpers import filler, save_tiny, tiny_checkpoint, tiny_tokenizer
from training import jobs

import bernie
from bernie.backends.build import build
from bernie.data.batch import TASK, pack
from bernie.data.records import Record
from bernie.nn.hardware import Hardware
from bernie.tasks.base import TaskSpec, sequences_of
from bernie.tasks.classify import Classify
from bernie.tasks.whole_text import cut, pool_windows
from bernie.training.step import Learner

WINDOW, SEVERAL_WINDOWS, ONE_WINDOW = 40, (5, 16), (3, 4)  # tokens, and sentences


def rows(task, rule, count, sentences, seed=0):
    """One 脏 makes a text a 1 under the rule "passage". Under "tone", more 好 than 差 do."""
    generator, found = np.random.default_rng(seed), []
    for number in range(count):
        size, label = generator.integers(*sentences, endpoint=True), number % 2
        marks = ["脏"] * label
        if rule == "tone":
            most = int(np.ceil(size * generator.uniform(0.6, 0.85)))
            marks = ["差好"[label]] * most + ["好差"[label]] * (size - most)
        marks = generator.permutation(marks + [""] * (size - len(marks)))
        text = "".join(f"{filler(generator, 1, 5)}{m}{filler(generator, 2, 5)}。" for m in marks)
        fields = {
            "multilabel": {"text": text, "labels": ["x"] * label},
            "regress": {"text": text, "label": 1000.5 * label},
            "rank": {"question": f"谁{number // 2}", "sentence": text, "label": str(label)},
        }
        found.append(fields.get(task, {"text": text, "label": str(label)}))
    return found


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("base"), spread=0.1)


@pytest.mark.parametrize(
    ("task", "rule", "sentences"),
    [
        ("classify", "passage", SEVERAL_WINDOWS),
        ("classify", "tone", SEVERAL_WINDOWS),
        ("classify", "passage", ONE_WINDOW),
        ("multilabel", "passage", SEVERAL_WINDOWS),
        ("multilabel", "tone", ONE_WINDOW),
        ("regress", "passage", SEVERAL_WINDOWS),
        ("rank", "passage", SEVERAL_WINDOWS),
    ],
)
def test_either_rule_holds_on_texts_five_times_as_long(base, tmp_path, task, rule, sentences):
    options = {
        "steps": 250,
        "lr": 2e-3,
        "batch_size": 16,
        "max_length": WINDOW,
        "precision": "fp32",
    }
    train = rows(task, rule, 400, sentences)
    model = bernie.finetune(train, model=base, out=tmp_path, task=task, **options)
    scores = model.evaluate(rows(task, rule, 80, (5 * sentences[1], 6 * sentences[1]), seed=1))
    assert scores["mae"] < 150 if task == "regress" else scores["accuracy"] >= 0.9


@pytest.mark.parametrize("budget", [1, 5, 4096])
def test_gradients_are_those_of_the_pooled_loss_however_windows_are_dealt(monkeypatch, budget):
    monkeypatch.setattr(Hardware, "batch_tokens", budget)
    task = Classify(TaskSpec("classify", ("0", "1")), tiny_tokenizer(), 24).with_sharpness([-3, 2])
    heads = {TASK: task.head(task.spec)}
    checkpoint = tiny_checkpoint(heads, spread=0.2, dropout=0, attention_dropout=0)
    records = [Record(**row) for row in rows("classify", "tone", 6, (1, 25))]
    encoded, plain = task.encode(records, labelled=True), build(checkpoint.copy())

    losses, sharpness = [], torch.tensor(task.settings.sharpness)
    for item, record in zip(encoded, records, strict=True):
        logits = plain(pack(item.sequences))[TASK]
        logits = logits - logits.mean(1, keepdim=True)
        lengths = torch.tensor([len(window) for window in item.sequences])[:, None]
        pooled = ((sharpness * logits + lengths.log()).softmax(0) * logits).sum(0)
        losses.append(-pooled.log_softmax(0)[int(record.label)])
        in_prediction = pool_windows(
            logits.detach().numpy(), lengths[:, 0].numpy(), sharpness.numpy()
        )
        assert in_prediction == pytest.approx(pooled.tolist(), abs=1e-5)
    (expected := torch.stack(losses).mean()).backward()

    learner = Learner(build(checkpoint), Hardware(torch.device("cpu"), "fp32"))
    learner.sharpness, passes = task.settings.sharpness, []
    learner.network.register_forward_pre_hook(lambda _, given: passes.append(len(given[0].ids)))
    assert learner.accumulate(sequences_of(encoded)).item() == pytest.approx(expected.item(), 1e-4)
    for ours, theirs in zip(learner.network.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-5, rtol=1e-3)
    assert max(passes) <= 2 * 24 * budget


@pytest.mark.parametrize("seed", range(10))
def test_windows_keep_every_token_and_cut_no_sentence(seed):
    generator, tokenizer = np.random.default_rng(seed), tiny_tokenizer()
    text = "".join(f"{filler(generator, 1, 12)}。" for _ in range(generator.integers(1, 60)))
    (windows,) = cut([Record(text)], tokenizer, 32, by_sentence=True)
    parts = ["".join(tokenizer.vocabulary[i] for i in window.ids[1:-1]) for window in windows]
    assert "".join(parts) == text
    assert all(part.endswith("。") and len(part) <= 30 for part in parts)


def test_resuming_keeps_the_pooling_that_was_chosen(base, tmp_path):
    job = {"command": "finetune", "data": rows("classify", "passage", 200, SEVERAL_WINDOWS)}
    job |= {"model": base, "steps": 200, "lr": 2e-3, "max_length": WINDOW, "precision": "fp32"}
    jobs.run(job | {"out": tmp_path / "a"})
    jobs.run(job | {"out": tmp_path / "b", "signal_at": 150})
    jobs.run(job | {"out": tmp_path / "b", "resume": True})
    assert any(bernie.load(tmp_path / "a").task.settings.sharpness)
    for name in ("model.safetensors", "bernie.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
