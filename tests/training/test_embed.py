"""Training an embedder: its losses, its steps, and the folder that it saves."""

import json

import numpy as np
import pytest
import torch
from helpers import matches, save_embedder, tiny_checkpoint
from sentence_transformers import SentenceTransformer

import bernie
from bernie.backends.build import build
from bernie.data.batch import TASK
from bernie.data.records import LabelledSet, Record
from bernie.nn.hardware import Hardware
from bernie.tasks.embed import Embed
from bernie.training.pair_feed import PairFeed
from bernie.training.step import Learner

PROMPTS = {"query": "谁 ", "passage": "嗯 "}
QUICK = {"steps": 60, "lr": 3e-3, "batch_size": 16, "precision": "fp32"}


def prepared(records, window=32):
    spec = Embed.describe(LabelledSet("data", "embed", records))
    checkpoint = tiny_checkpoint(
        {TASK: Embed.head(spec)}, spread=0.1, dropout=0, attention_dropout=0
    )
    return checkpoint, PairFeed(Embed(spec, checkpoint.tokenizer, window), records, "data")


def loss_and_gradients(checkpoint, feed):
    network = build(checkpoint.copy())
    learner = Learner(network, Hardware(torch.device("cpu"), "fp32"))
    loss = learner.accumulate(feed.sequences(np.arange(len(feed))))
    return loss.item(), [p.grad for p in network.parameters()]


def cosines(checkpoint, feed, queries, documents):
    embedder = feed.task.embedder
    backend = Learner(build(checkpoint.copy()), Hardware(torch.device("cpu"), "fp32")).backend()
    queries, documents = (
        torch.tensor(embedder.comparable(embedder.embed(own, backend)))
        for own in (queries, documents)
    )
    return 20 * queries @ documents.T


def test_the_loss_is_cross_entropy_both_ways_and_negatives_are_further_columns():
    rows = matches(6)
    records = [
        Record(r["query"], r["positive"], negatives=("北京" * n,)) for n, r in enumerate(rows, 1)
    ]
    checkpoint, feed = prepared(records)
    documents = [r.pair for r in records] + [r.negatives[0] for r in records]
    logits = cosines(checkpoint, feed, [r.text for r in records], documents)
    entropy = torch.nn.functional.cross_entropy
    expected = (entropy(logits, torch.arange(6)) + entropy(logits[:, :6].T, torch.arange(6))) / 2
    assert loss_and_gradients(checkpoint, feed)[0] == pytest.approx(expected.item(), abs=1e-4)


def test_graded_pairs_have_the_cosent_loss():
    grades = [0, 3, 1, 3, 5, 2.5]
    records = [
        Record(r["query"], r["positive"], value=g) for r, g in zip(matches(6), grades, strict=True)
    ]
    checkpoint, feed = prepared(records)
    own = cosines(checkpoint, feed, [r.text for r in records], [r.pair for r in records]).diag()
    terms = [own[i] - own[j] for i in range(6) for j in range(6) if grades[i] < grades[j]]
    expected = np.log1p(np.exp(terms).sum())
    assert loss_and_gradients(checkpoint, feed)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "pairs",
    [
        [("北京", "上海"), ("北京", "深圳")],  # one query, two answers
        [("北京", "上海"), ("深圳", "上海")],  # one answer, two queries
        [("北京", "ab"), ("深圳", " AB"), ("北京", "ａｂ")],  # one answer in three spellings
        [("北京", "上海"), ("上海", "北京")],  # the other document is the query itself
    ],
)
def test_a_known_positive_or_a_duplicate_is_no_negative(pairs):
    records = [Record(*pair) for pair in pairs]
    checkpoint, feed = prepared([*records, Record("房间", "干净")])
    feed.pairs.pop()
    loss, gradients = loss_and_gradients(checkpoint, feed)
    assert loss == 0 and not any(g.any() for g in gradients if g is not None)


def test_a_positive_that_only_another_step_shows_is_no_negative():
    pairs = [("北京", "上海"), ("房间", "干净"), ("北京", "干净"), ("房间", "上海")]
    checkpoint, feed = prepared([Record(*pair) for pair in pairs])
    del feed.pairs[2:]
    assert loss_and_gradients(checkpoint, feed)[0] == 0


@pytest.mark.parametrize("graded", [False, True])
def test_micro_batches_change_no_gradient_even_of_long_texts(monkeypatch, graded):
    rows = enumerate(matches(10), 1)
    records = [
        Record(r["query"], r["positive"] * n, value=n % 3 if graded else None) for n, r in rows
    ]
    checkpoint, feed = prepared(records, window=16)
    whole = loss_and_gradients(checkpoint, feed)
    monkeypatch.setattr(Hardware, "batch_tokens", 1)
    torch.testing.assert_close(loss_and_gradients(checkpoint, feed), whole, atol=2e-5, rtol=1e-3)


@pytest.mark.parametrize("start", ["encoder", "embedder"])
def test_it_learns_to_search_and_sentence_transformers_gives_the_same_vectors(
    tmp_path, tiny_model, start
):
    base = (
        tiny_model if start == "encoder" else save_embedder(tmp_path / "base", PROMPTS, "cls", 24)
    )
    out, test = tmp_path / "out", matches(60, seed=1)
    model = bernie.finetune(matches(400), model=base, out=out, **QUICK | {"steps": 150})
    before = bernie.load(base).evaluate(test, pair_column="positive")
    assert model.evaluate(test)["ndcg"] > before["ndcg"] + 0.2

    theirs, texts = SentenceTransformer(str(out), device="cpu"), [row["query"] for row in test]
    np.testing.assert_allclose(model.embed(texts), theirs.encode(texts), atol=1e-5)
    np.testing.assert_allclose(
        model.embed(texts, role="query"), theirs.encode_query(texts), atol=1e-5
    )
    assert np.linalg.norm(model.embed(texts), axis=1) == pytest.approx(1)
    report = (out / "report.html").read_text()
    assert all(row in report for row in ("Before training", "BM25", "After training"))
    assert not any(row["positive"] in report for row in matches(400))


def test_a_batch_without_rivals_is_refused(tmp_path, tiny_model):
    with pytest.raises(bernie.BernieError, match="--batch-size of 2"):
        bernie.finetune(matches(20), model=tiny_model, out=tmp_path, batch_size=1)


def test_training_reads_the_prompts(tmp_path):
    model = bernie.load(save_embedder(tmp_path, PROMPTS))
    records = [Record("北京", "上海"), Record("房间", "干净")]
    task = model.spec.task_for(
        Embed.describe(LabelledSet("", "embed", records)), model.tokenizer, None
    )
    step = PairFeed(task, records, "").sequences(np.arange(2))
    assert [model.tokenizer.token_text(s.ids[1]) for s in step] == ["谁", "谁", "嗯", "嗯"]


def test_graded_pairs_are_scored_by_spearman_and_can_be_compared(tmp_path, tiny_model):
    rows = matches(200)
    graded = [
        {"text": row["query"], "pair": rows[n - n % 2]["positive"], "label": 1 - n % 2}
        for n, row in enumerate(rows)
    ]
    errors = tmp_path / "errors.jsonl"
    model = bernie.finetune(
        graded, model=tiny_model, out=tmp_path / "a", task="embed", errors=errors, **QUICK
    )
    assert model.evaluate(graded)["spearman"] > 0.4
    assert json.loads((tmp_path / "a/run.json").read_text())["task"] == "embed" and errors.exists()
    options = {"task": "embed", "seeds": 2, "steps": 1}
    found = bernie.compare(graded, model=[tiny_model, model], out=tmp_path / "b", **options)
    assert found["metric"] == "spearman" and found["models"][1]["difference"] > 0
    with pytest.raises(bernie.BernieError, match="no grades"):
        dev = [{"text": row["query"], "pair": row["positive"]} for row in rows]
        bernie.finetune(graded, dev=dev, model=tiny_model, out=tmp_path / "c", task="embed")
