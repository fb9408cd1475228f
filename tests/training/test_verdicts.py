"""Whether an objective was learned: the trivial guess, the interval, and the words."""

import json
from collections import Counter

import numpy as np
import pytest
from helpers import PRETRAINING_HEADS, random_sequences, save_tiny, tiny_checkpoint
from objectives.toy import Toy, as_texts, draw, make_documents, tokenizer_for
from scipy import stats

import bernie
from bernie.backends.torch import TorchBackend
from bernie.data.batch import MLM
from bernie.objectives.guess import UNSEEN, Guess
from bernie.options import RunOptions
from bernie.report.verdicts import LEARNED, NOT_LEARNED, TOO_FEW, Verdict, compare


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return Toy(tmp_path_factory.mktemp("toy"))


def word(truth, said, prior=0.5, copies=None):
    """For two classes. `truth` and `said`, the chance given to class 1, are [examples, labels]."""

    def sums(chance):
        losses = -np.log(np.where(truth, chance, 1 - chance))
        return {"loss": losses.sum(1), "accuracy": ((chance > 0.5) == truth).sum(1) * 1.0}

    model, guess = sums(said), sums(np.full(truth.shape, prior))
    labels = np.full(len(truth), truth.shape[1])
    copies = np.arange(len(truth)) if copies is None else copies
    scores = {key: compare(model[key], guess[key], labels, copies) for key in model}
    return Verdict("x", len(truth), truth.size, scores, "").word


def test_a_few_examples_tell_nothing_however_often_they_are_repeated():
    truth, said = np.array([[1], [1], [1], [0]]), np.full((4, 1), 0.8)
    assert word(truth, said) == TOO_FEW
    many = np.tile(truth, (100, 1)), np.tile(said, (100, 1))
    assert word(*many) == LEARNED
    assert word(*many, copies=np.tile(np.arange(4), 100)) == TOO_FEW


def test_luck_is_seldom_called_learning_though_tokens_go_together():
    rng = np.random.default_rng(0)
    words = Counter(
        word(
            rng.integers(2, size=(20, 1)).repeat(100, 1),
            rng.choice([0.4, 0.6], (20, 1)).repeat(100, 1),
        )
        for _ in range(400)
    )
    assert words[LEARNED] < 0.05 * 400


def test_the_loss_decides_where_one_class_is_nearly_always_right():
    truth = np.random.default_rng(0).random((200, 50)) < 0.9
    assert word(truth, np.where(truth, 0.95, 0.6), prior=0.9) == LEARNED
    assert word(truth, np.full(truth.shape, truth.mean()), prior=0.89) == NOT_LEARNED


def test_accuracy_decides_for_a_model_that_is_too_sure():
    rng = np.random.default_rng(0)
    truth, right = rng.random((2, 500, 1)) < [[[0.5]], [[0.8]]]
    assert word(truth, np.where(truth == right, 0.9999, 0.0001)) == LEARNED


def test_the_interval_is_scipys_paired_one_for_one_label_each():
    model, guess = np.random.default_rng(0).random((2, 40))
    low, high = stats.ttest_rel(model, guess).confidence_interval(0.975)
    score = compare(model, guess, np.ones(40, int), np.arange(40))
    assert score.margin == pytest.approx((high - low) / 2)


def test_the_guess_for_reorder_knows_the_number_of_segments(toy):
    objective = toy.objective("reorder")
    sums = Guess(objective).sums(draw(objective, 3000, start=5000))
    assert sums["accuracy"].mean() == pytest.approx(1 / 3, abs=0.03)
    assert sums["loss"].mean() == pytest.approx((2 * np.log(2) + 6 * np.log(6)) / 9, abs=0.06)


def test_the_guess_for_masking_goes_by_the_training_texts_tokens(toy):
    objective = toy.objective("token-mask")
    text = objective.side.text
    counts = Counter(i for start, end in text.windows for i in text.ids[start:end].tolist())
    examples = draw(objective, 50)
    labels, _ = examples.labelled(MLM)
    total = counts.total() + UNSEEN * len(objective.tokenizer)
    sums = Guess(objective).sums(examples)
    assert sums["loss"].sum() == pytest.approx(
        -sum(np.log((counts[i] + UNSEEN) / total) for i in labels.tolist())
    )
    assert sums["accuracy"].sum() == (labels == counts.most_common(1)[0][0]).sum()


def test_each_sequence_has_the_sums_that_it_has_alone():
    options = RunOptions(device="cpu", precision="fp32")
    backend = TorchBackend.for_prediction(tiny_checkpoint(spread=0.1), options)
    sequences = random_sequences([9, 30, 1, 17, 25, 12])
    sums = backend.sums(sequences)
    for head in PRETRAINING_HEADS:
        for number, sequence in enumerate(sequences):
            alone = backend.measure([sequence]).get(head)
            wanted = alone["loss"] * len(sequence.targets[head].positions) if alone else 0
            assert sums[head]["loss"][number] == pytest.approx(wanted, abs=1e-3)


def test_a_run_accounts_for_every_objective_in_its_report_and_its_notes(tmp_path, capsys):
    texts = as_texts(make_documents())
    model, out = save_tiny(tmp_path / "bert", tokenizer=tokenizer_for(texts)), tmp_path / "out"
    settings = {"recipe": "ernie-2.0", "steps": 6, "batch_size": 4, "max_length": 48, "lr": 1e-30}
    bernie.pretrain([{"text": text} for text in texts], model=model, out=out, **settings)
    said = capsys.readouterr().err.partition("What was learned:")[2]
    page = (out / "report.html").read_text("utf-8")
    last = json.loads((out / "metrics.jsonl").read_text().splitlines()[-1])["held_out"]
    for shown in (said, page):
        assert "left out, since it needs --search-log FILE" in shown
        assert f"Loss {last['reorder/loss']:.3f} (guess " in shown
    assert "knowledge-mask: not learned." in said
    assert page.count('<line class="guess"') == len(last) - 1
