"""Search and its scores, against brute force and independent libraries."""

import json

import bm25s
import numpy as np
import pandas as pd
import pytest
from helpers import matches, save_embedder, save_tiny
from scipy import stats
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.evaluation import InformationRetrievalEvaluator

import bernie
from bernie import BernieError
from bernie.cli import main
from bernie.data.batch import TASK
from bernie.tasks.base import TaskSpec
from bernie.tasks.retrieval import bm25
from bernie.tasks.retrieval.top_k import TopK

ROWS = matches(40)
QUERIES, DOCUMENTS = ([row[key] for row in ROWS] for key in ("query", "positive"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_embedder(tmp_path_factory.mktemp("embedder"), {"query": "谁 ", "passage": "嗯 "})


@pytest.fixture(scope="module")
def model(folder):
    return bernie.load(folder, precision="fp32")


@pytest.fixture(scope="module")
def theirs(folder):
    model = SentenceTransformer(str(folder), device="cpu")
    model.prompts["document"] = model.prompts["passage"]
    return model


def indices(results):
    return [[hit["index"] for hit in result["hits"]] for result in results]


@pytest.mark.parametrize("seed", range(20))
def test_top_k_over_any_blocks_is_that_of_a_full_sort(seed):
    rng = np.random.default_rng(seed)
    scores, k = rng.normal(size=(7, rng.integers(1, 200))).astype(np.float32), rng.integers(1, 15)
    scores, best = scores.round(seed % 3), TopK(7, k)  # with ties
    for block in np.split(scores, np.unique(rng.integers(len(scores.T), size=9)), axis=1):
        if block.size:
            best.add(block)
    np.testing.assert_array_equal(best.indices, np.argsort(-scores, kind="stable")[:, :k])


def test_bm25_is_lucenes():
    assert bm25.terms("Ｂ超，北京 don't") == ["b", "超", "北", "京", "don", "t", "北京"]
    reference = bm25s.BM25(k1=bm25.K1, b=bm25.B, method="lucene")
    reference.index(list(map(bm25.terms, DOCUMENTS)), show_progress=False)
    expected = np.array([reference.get_scores(bm25.terms(query)) for query in QUERIES])
    ours = bm25.Bm25(QUERIES, DOCUMENTS)
    np.testing.assert_allclose(ours.paired(), expected.diagonal(), rtol=1e-5)
    for row, hits in zip(expected, ours.top(3), strict=True):
        np.testing.assert_allclose(row[hits], np.sort(row)[::-1][:3], rtol=1e-5)
    assert bm25.Bm25(["x"], ["", "y"]).top(3) == [[]]


def test_hits_are_the_nearest_documents_with_the_prompts_applied(model, theirs, monkeypatch):
    monkeypatch.setattr("bernie.data.vector_files._ROWS_AT_ONCE", 7)
    monkeypatch.setattr("bernie.searching.HITS_AT_ONCE", 30)
    cosines = theirs.similarity(theirs.encode_query(QUERIES), theirs.encode_document(DOCUMENTS))
    documents = [{"id": f"d{n}", "text": text} for n, text in enumerate(DOCUMENTS)]
    results = model.search(documents, [{"id": 7, "text": text} for text in QUERIES], top_k=4)
    for result, row in zip(results, cosines.numpy(), strict=True):
        assert result["id"] == 7
        assert [hit["score"] for hit in result["hits"]] == pytest.approx(
            -np.sort(-row)[:4], abs=1e-5
        )
        for hit in result["hits"]:
            score = pytest.approx(row[hit["index"]], abs=1e-5)
            assert hit == documents[hit["index"]] | {"index": hit["index"], "score": score}
    assert len(model.search(DOCUMENTS[:2], ["北京"])[0]["hits"]) == 2


def test_the_commands_search_a_saved_file_as_they_search_the_texts(folder, tmp_path, capsys):
    texts, saved = tmp_path / "faq.csv", tmp_path / "faq.parquet"
    pd.DataFrame({"id": range(100, 140), "title": QUERIES, "answer": DOCUMENTS}).to_csv(
        texts, index=False
    )
    main(["embed", str(folder), str(texts), "--text-column", "answer", "--out", str(saved)])
    assert pd.read_parquet(saved)["text"].tolist() == DOCUMENTS
    capsys.readouterr()
    for source in [texts, "--text-column", "answer"], [saved]:
        words = ["search", folder, source[0], texts, "--query-column", "title", *source[1:]]
        main(list(map(str, words)))
    lines = capsys.readouterr().out.splitlines()
    assert lines[:40] == lines[40:] and len(lines) == 80
    assert list(json.loads(lines[0])["hits"][0]) == ["index", "id", "text", "score"]


def test_a_blank_row_keeps_its_index_and_is_never_a_hit(model):
    assert sorted(*indices(model.search(["", "北京", " ", "上海"], [""]))) == [1, 3]


def test_the_documents_of_a_file_of_pairs_are_its_matches(model):
    assert model.search(pd.DataFrame(ROWS), ["北京"]) == model.search(DOCUMENTS, ["北京"])
    assert model.evaluate(ROWS[:1], documents=DOCUMENTS)["queries"] == 1
    with pytest.raises(BernieError, match="lists several texts"):
        model.search(pd.DataFrame({"query": QUERIES, "pos": [DOCUMENTS[:2]] * 40}), ["北京"])


def test_a_saved_file_serves_only_its_own_model_and_role(model, folder, tmp_path):
    path = tmp_path / "vectors.parquet"
    model.save_embeddings(DOCUMENTS, path)
    same_weights = bernie.load(save_embedder(tmp_path / "cls", pooling="cls"))
    tuned = bernie.finetune(ROWS, dev=ROWS, model=folder, out=tmp_path / "tuned", steps=9, lr=1e-3)
    for other in same_weights, tuned:
        with pytest.raises(BernieError, match=f"were made by {folder.name}"):
            other.search(path, ["北京"])
    model.save_embeddings(DOCUMENTS, path, role="query", overwrite=True)
    with pytest.raises(BernieError, match="embedded with the prompt '谁 '"):
        model.search(path, ["北京"])
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(BernieError, match="cannot be read as Parquet"):
        model.search(path, ["北京"])
    with pytest.raises(BernieError, match="no documents"):
        model.search([], ["北京"])


def test_a_tuned_model_finds_its_columns_again(folder, tmp_path):
    table = pd.DataFrame({"科室": ["a", "b"] * 20, "题": QUERIES, "答": DOCUMENTS})
    options = {"task": "embed", "text_column": "题", "pair_column": "答", "steps": 1}
    tuned = bernie.finetune(table, model=folder, out=tmp_path, **options)
    assert tuned.search(table, table) == tuned.search(DOCUMENTS, QUERIES)
    assert tuned.evaluate(table) == tuned.evaluate(ROWS)


@pytest.mark.parametrize(
    ("task", "field"),
    [(TaskSpec("regress"), "value"), (TaskSpec("rank", ("0", "1", "2"), True), "relevance")],
)
def test_a_pair_model_puts_the_hits_in_its_own_order(model, tmp_path, task, field):
    judge = bernie.load(
        save_tiny(tmp_path, heads={TASK: task.kind.head(task)}, task=task, spread=0.2)
    )
    plain, reranked = (model.search(DOCUMENTS, QUERIES[:3], rerank=r) for r in (None, tmp_path))
    assert list(map(set, indices(plain))) == list(map(set, indices(reranked)))
    for query, result in zip(QUERIES, reranked, strict=False):
        scores = [own[field] for own in judge.predict([(query, h["text"]) for h in result["hits"]])]
        assert [hit["score"] for hit in result["hits"]] == pytest.approx(
            sorted(scores)[::-1], abs=1e-5
        )
    with pytest.raises(BernieError, match="does not score how well two texts match"):
        model.search(DOCUMENTS, QUERIES, rerank=model)


@pytest.mark.parametrize("documents", ["own", "texts", "saved"])
def test_retrieval_scores_are_those_of_sentence_transformers(model, theirs, tmp_path, documents):
    rows = [{"query": QUERIES[n % 25], "positive": text} for n, text in enumerate(DOCUMENTS)]
    corpus, given = DOCUMENTS, None
    if documents != "own":  # one answer is absent, and some documents come twice
        corpus = given = (
            DOCUMENTS[5:9] + DOCUMENTS[1:] + [row["positive"] for row in matches(30, 1)]
        )
    if documents == "saved":
        model.save_embeddings(corpus, given := tmp_path / "saved.parquet")
    answers = {q: {row["positive"] for row in rows if row["query"] == q} for q in QUERIES[:25]}
    expected = InformationRetrievalEvaluator(
        {q: q for q in answers}, {d: d for d in corpus}, answers, write_csv=False
    )(theirs)
    names = {
        "recall_at_1": "recall@1",
        "recall_at_10": "recall@10",
        "mrr": "mrr@10",
        "ndcg": "ndcg@10",
    }
    expected = {ours: expected[f"cosine_{name}"] for ours, name in names.items()}
    found = model.evaluate(rows, documents=given, errors=tmp_path / "errors.html")
    assert found == pytest.approx(expected | {"examples": 40, "queries": 25})


def test_graded_pairs_get_spearmans_correlation(model, theirs):
    grades = np.random.default_rng(0).integers(6, size=40)
    vectors = theirs.encode_query(QUERIES), theirs.encode_document(DOCUMENTS)
    expected = stats.spearmanr(grades, theirs.similarity_pairwise(*vectors)).statistic
    table = pd.DataFrame({"sentence1": QUERIES, "sentence2": DOCUMENTS, "score": grades})
    assert model.evaluate(table)["spearman"] == pytest.approx(expected, abs=1e-3)


def test_documents_that_hold_no_answer_are_refused(model):
    with pytest.raises(BernieError, match="--document-column"):
        model.evaluate(ROWS, documents=["A00", "A01"])


def test_e5_gets_its_prompts_by_its_name(tmp_path):
    for name, prompt in ("e5-small-v2", "passage: "), ("e5-small-v2-mine", ""):
        (save_embedder(tmp_path / name) / "bernie.json").unlink()
        assert bernie.load(tmp_path / name).spec.embedding.prompt_for("document") == prompt
