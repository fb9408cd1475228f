"""`evaluate` on a corpus, for a masked-LM model."""

import json

import numpy as np
import pytest
import torch
from helpers import HAN, reviews, save_tiny, tiny_tokenizer

import bernie
from bernie import BernieError, corpus_scores
from bernie.cli import main
from bernie.corpus_scores import masked_sequences
from bernie.data.batch import MLM

RNG = np.random.default_rng(0)
TEXTS = ["".join(RNG.choice(list(HAN), size)) for size in (1, 7, 40, 126, 127, 900, 3000)]
ROWS = [{"text": text} for text in TEXTS]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("bert"), spread=0.3)


@pytest.fixture(scope="module")
def model(folder):
    return bernie.load(folder, precision="fp32")


def test_it_agrees_with_transformers_on_the_same_masks(folder, model, tmp_path, capsys):
    reference = pytest.importorskip("transformers").AutoModelForMaskedLM.from_pretrained(folder)
    losses, right = [], []
    for sequence in masked_sequences(TEXTS, model.tokenizer, model.window):
        target = sequence.targets[MLM]
        with torch.no_grad():
            logits = reference(torch.tensor(sequence.ids)[None].long()).logits[0, target.positions]
        labels = torch.tensor(target.labels)
        losses += torch.nn.functional.cross_entropy(logits, labels, reduction="none").tolist()
        right += (logits.argmax(-1) == labels).tolist()
    (tmp_path / "corpus.txt").write_text("\n\n".join(TEXTS), "utf-8")
    main(["evaluate", str(folder), str(tmp_path), "--json", "--precision", "fp32"])
    assert json.loads(capsys.readouterr().out) == {
        "examples": len(TEXTS),
        "masked_tokens": len(losses),
        "masked_loss": pytest.approx(np.mean(losses), abs=1e-4),
        "masked_accuracy": pytest.approx(np.mean(right)),
    }


def test_the_masks_are_berts_and_cover_the_whole_text_whatever_the_window():
    def targets(window):
        sequences = list(masked_sequences(TEXTS, tokenizer, window))
        assert max(map(len, sequences)) <= window
        inputs = np.concatenate([s.ids[s.targets[MLM].positions] for s in sequences])
        return inputs, np.concatenate([s.targets[MLM].labels for s in sequences])

    tokenizer = tiny_tokenizer()
    inputs, labels = targets(128)
    np.testing.assert_array_equal(targets(16), (inputs, labels))
    assert len(labels) == pytest.approx(0.15 * sum(map(len, TEXTS)), abs=len(TEXTS))
    assert (inputs == tokenizer.mask).mean() == pytest.approx(0.8, abs=0.05)
    assert (inputs == labels).mean() == pytest.approx(0.1, abs=0.04)


def test_neither_order_nor_streaming_changes_the_scores(model, monkeypatch):
    whole = model.evaluate(ROWS)
    monkeypatch.setattr(corpus_scores, "_HELD_TOKENS", 200)
    assert model.evaluate(reversed(ROWS)) == pytest.approx(whole, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dev.csv", "text,label\n房间很好,pos\n服务太差,neg\n"),
        ("dev.txt", "房间很好\t1\n服务太差\t0\n位置很好\t1\n早餐太差\t0\n"),
        ("dev.conll", "张 B-PER\n三 I-PER\n来 O\n\n北 B-LOC\n京 I-LOC\n"),
    ],
)
def test_a_labelled_file_is_not_taken_for_a_corpus(model, tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(BernieError, match="has not been fine-tuned"):
        model.evaluate(tmp_path / name)


def test_labelled_rows_are_scored_once_their_text_column_is_named(model):
    with pytest.raises(BernieError, match="--text-column"):
        model.evaluate(iter(reviews(10)))
    assert model.evaluate(reviews(10), text_column="text")["examples"] == 10


def test_an_empty_corpus_is_refused(model):
    with pytest.raises(BernieError, match="no text to score"):
        model.evaluate([{"text": " "}])
