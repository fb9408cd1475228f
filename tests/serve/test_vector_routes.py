"""The routes for search, as other programs' clients call them."""

import numpy as np
import openai
import pytest
from helpers import save_embedder
from scipy.special import expit

import bernie

TEXTS = ["房间很干净", "北京", "服务冷淡" * 80]


@pytest.fixture(scope="module")
def embedder(tmp_path_factory):
    folder = save_embedder(tmp_path_factory.mktemp("embedder"), {"query": "谁 ", "passage": "嗯 "})
    return bernie.load(folder, precision="fp32")


def test_the_official_openai_client_gets_the_vectors(serve, embedder):
    http = serve(embedder, api_key="k")
    client = openai.OpenAI(base_url=f"{http.base_url}/v1", api_key="k", http_client=http)
    for options in {}, {"encoding_format": "float", "dimensions": 32}:
        answer = client.embeddings.create(model="any", input=TEXTS, **options)
        assert [item.index for item in answer.data] == [0, 1, 2]
        found = [item.embedding for item in answer.data]
        np.testing.assert_allclose(found, embedder.embed(TEXTS), atol=1e-5)
    answer = client.embeddings.create(model="any", input="北京", extra_body={"input_type": "query"})
    np.testing.assert_allclose(
        [answer.data[0].embedding], embedder.embed(["北京"], role="query"), atol=1e-5
    )
    assert answer.usage.total_tokens == 5
    for options, cause in (
        ({"input": [[1, 2]]}, "Token ids"),
        ({"input": "a", "dimensions": 8}, "32"),
    ):
        with pytest.raises(openai.UnprocessableEntityError, match=cause):
            client.embeddings.create(model="any", **options)


def test_embed_takes_a_role(serve, embedder):
    results = serve(embedder).post("/embed", json={"inputs": TEXTS, "role": "document"}).json()
    found = [result["embedding"] for result in results["results"]]
    np.testing.assert_allclose(found, embedder.embed(TEXTS, role="document"), atol=1e-5)


def test_an_embedder_ranks_as_search_does(serve, embedder):
    found = serve(embedder).post("/rerank", json={"query": "上海", "texts": TEXTS}).json()
    (result,) = embedder.search(TEXTS, ["上海"])
    assert found == [
        {"index": hit["index"], "score": pytest.approx(hit["score"], abs=1e-5)}
        for hit in result["hits"]
    ]


@pytest.mark.parametrize("task", ["regress", "rank"])
def test_a_pair_model_reranks_with_scores_from_0_to_1_or_logits(serve, load, task):
    client, body = serve(model := load(task)), {"query": "上海", "texts": TEXTS, "truncate": True}
    results = model.predict([("上海", text) for text in TEXTS])
    scores = [r["relevance"] if task == "rank" else expit(r["value"]) for r in results]
    found = client.post("/rerank", json=body | {"return_text": True}).json()
    assert found == [
        {"index": i, "score": pytest.approx(scores[i], abs=1e-5), "text": TEXTS[i]}
        for i in np.argsort(scores)[::-1]
    ]
    raw = client.post("/rerank", json=body | {"raw_scores": True}).json()
    assert [expit(own["score"]) for own in raw] == pytest.approx(sorted(scores)[::-1], abs=1e-5)


def test_a_classifier_of_single_texts_cannot_rerank(serve, load):
    client = serve(load("classify"))
    assert "/rerank" not in client.get("/info").json()["routes"]
    answer = client.post("/rerank", json={"query": "a", "texts": ["b"]})
    assert answer.status_code == 422 and "does not score" in answer.json()["detail"]
