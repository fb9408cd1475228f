"""What each released format version stored must always open. Never rewrite these fixtures."""

import json
import shutil
from pathlib import Path

import pytest
from training import jobs

import bernie
from bernie.data.corpus import open_store

V1 = Path(__file__).parent / "v1"
EXPECTED = json.loads((V1 / "expected.json").read_bytes())


def scores(folder):
    return bernie.load(folder, precision="fp32", device="cpu").predict(["北京好"])[0]["scores"]


@pytest.mark.parametrize(("name", "tolerance"), [("classifier", 1e-5), ("compressed", 0.02)])
def test_models(name, tolerance):
    assert scores(V1 / name) == pytest.approx(EXPECTED[name], abs=tolerance)


def test_a_two_tower_model():
    found = bernie.load(V1 / "towers", precision="fp32").evaluate(EXPECTED["rows"])
    assert found["perplexity"] == pytest.approx(EXPECTED["towers"], rel=1e-4)


def test_a_prepared_corpus():
    corpus = open_store(V1 / "corpus", "fixture")
    assert corpus.ids.tolist() == [7, 8, 5, 10, 7, 8, 9, 10, 6, 10, 5, 9, 10]
    assert corpus.sentence_starts.tolist() == [0, 4, 8, 10, 13]
    assert corpus.document_starts.tolist() == [0, 2, 3, 4]


def test_resume_state(tmp_path, capsys):
    out = shutil.copytree(V1 / "stopped", tmp_path / "run")
    jobs.run(EXPECTED["job"] | {"model": V1 / "classifier", "out": out, "resume": True})
    assert "Resuming after step 2" in capsys.readouterr().err
    assert scores(out) == pytest.approx(EXPECTED["resumed"], abs=1e-3)


def test_a_run_that_trained_distilbert_as_bert(tmp_path):
    old = V1.with_name("v1-distilbert")
    out = shutil.copytree(old / "stopped", tmp_path / "run")
    jobs.run(EXPECTED["job"] | {"model": old / "base", "out": out, "resume": True})
    assert scores(out) == pytest.approx(json.loads((old / "expected.json").read_bytes()), abs=1e-3)


def test_pretraining_resumes_with_the_defaults_that_it_began_with(tmp_path):
    old = V1.with_name("v1-pretraining")
    out = shutil.copytree(old / "stopped", tmp_path / "run")
    rows = [
        {"text": "北京好。" * (1 + n % 3) + "京北"[n % 2] + "好" * (n // 6) + "。"}
        for n in range(30)
    ]
    bernie.pretrain(rows, model=V1 / "classifier", out=out, precision="fp32", resume=True)
    last = json.loads((out / "metrics.jsonl").read_text().splitlines()[-1])
    unbroken = json.loads((old / "expected.json").read_bytes())
    assert last == unbroken | {"held_out": pytest.approx(unbroken["held_out"], abs=1e-5)}


def test_an_embedding_models_pooling(tmp_path):
    path = shutil.copytree(V1 / "classifier", tmp_path / "model") / "bernie.json"
    embedding = {"pooling": "max", "normalize": True, "unsupported": None}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"embedding": embedding}))
    how = (model := bernie.load(path.parent)).spec.embedding
    assert (how.pooling, how.declared) == ("max", True)
    assert (model.embed(["北京好"]) ** 2).sum() == pytest.approx(1)
