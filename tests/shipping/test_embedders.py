"""An embedder is compressed within a budget on its search score, and exported with its pooling."""

import numpy as np
import pytest
from helpers import matches, save_embedder

import bernie

TRAIN, DEV = matches(400), matches(150, seed=1)
TEXTS = [row["query"] for row in DEV[:20]]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    base = save_embedder(work / "base", {"query": "谁 "}, dense=24)
    options = {"steps": 100, "lr": 3e-3, "batch_size": 16, "precision": "fp32"}
    return bernie.finetune(TRAIN, model=base, out=work / "tuned", **options)


def test_the_compressed_embedder_searches_nearly_as_well(tuned, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("bernie.shipping.search.SIZES", [1 / 2])
    options = {"dev": DEV, "max_drop": 0.05, "steps": 5, "unlabelled": TEXTS}
    small = bernie.compress(tuned, TRAIN, out=tmp_path / "small", **options)
    assert "a student of 1/2 the size: " in capsys.readouterr().err
    assert small.evaluate(DEV)["ndcg"] > tuned.evaluate(DEV)["ndcg"] - 0.05 > 0.3
    ours, original = (model.embed(TEXTS, role="query") for model in (small, tuned))
    assert (ours * original).sum(1).min() > 0.9
    tuned.save_embeddings(TEXTS, tmp_path / "vectors.parquet")
    with pytest.raises(bernie.BernieError, match="made by tuned"):
        small.search(tmp_path / "vectors.parquet", TEXTS)


def test_the_exported_graph_gives_the_unit_vector_and_the_states(tuned, tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    session = onnxruntime.InferenceSession(bernie.export(tuned, out=tmp_path))
    ids = tuned.embedder.windows(TEXTS[:1])[0][0].ids[None].astype(np.int64)
    inputs = {"input_ids": ids, "token_type_ids": 0 * ids, "attention_mask": 1 + 0 * ids}
    states, vectors = session.run(["last_hidden_state", "sentence_embedding"], inputs)
    assert states.shape == (*ids.shape, 32) and np.linalg.norm(vectors) == pytest.approx(1)
    np.testing.assert_allclose(vectors, tuned.embed(TEXTS[:1]), atol=1e-5)
