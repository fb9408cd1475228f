"""What each route answers, and what the server refuses."""

import json

import numpy as np
import pytest

from bernie.data.batch import TASK
from bernie.data.records import Record

TEXTS = ["房间很干净", {"id": 7, "text": "好🦩 🦚吃的北京"}, "", "很好" * 200]
QUESTION = {"question": "在哪里", "context": "会议明天在成都举行。他住在上海。"}
INPUTS = {
    "classify": TEXTS,
    "regress": [["好", "差"], {"text": "北京", "pair": "上海"}],
    "tag": [*TEXTS, {"tokens": ["他", "在", "北京"]}],
    "extract": [*TEXTS, {"tokens": ["他", "在", "北京"]}],
    "qa": [QUESTION, {"question": "谁"}],
    "rank": [QUESTION, ["在哪里", "北京"]],
    "generate": ["你好", "今天"],
}
JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize("task", INPUTS)
def test_predict_answers_as_the_library_does(load, serve, task):
    model = load(task)
    answer = serve(model).post("/predict", json={"inputs": INPUTS[task]})
    assert answer.json() == {"results": model.predict(INPUTS[task])}


def test_multilabel_scores_are_the_librarys_sigmoids(load, serve):
    model = load("multilabel")
    (result,) = serve(model).post("/predict", json={"inputs": ["很好"]}).json()["results"]
    (encoded,) = model.task.encode([Record("很好")])
    logits = model.backend.run(encoded.sequences, TASK)[0][0]
    assert [result] == model.predict(["很好"])
    assert list(result["scores"].values()) == pytest.approx(1 / (1 + np.exp(-logits)), abs=1e-6)


def test_question_options(load, serve):
    model, options = load("qa"), {"top_k": 3, "unanswerable": True}
    client = serve(model)
    results = client.post("/predict", json={"inputs": [QUESTION], **options}).json()["results"]
    assert results == model.predict([QUESTION], **options)
    assert len(results[0]["answers"]) == 3
    assert "answers" not in client.post("/predict", json={"inputs": [QUESTION]}).text


def test_a_pretrained_model_embeds_fills_and_generates(load, serve):
    model = load("pretrained")
    client = serve(model, max_new_tokens=8)
    results = client.post("/embed", json={"inputs": TEXTS}).json()["results"]
    assert np.array_equal([result["embedding"] for result in results], model.embed(TEXTS))
    assert [result.get("id") for result in results] == [None, 7, None, None]
    filled = client.post("/fill-mask", json={"text": "今天[MASK]好", "top_k": 2})
    assert filled.json() == model.fill_mask("今天[MASK]好", 2)

    options = {"max_new_tokens": 8, "temperature": 2, "seed": 1}
    pieces = list(model.stream_text("今天", **options))
    whole = {"output": "".join(pieces), "tokens": 8}
    assert client.post("/generate", json={"text": "今天", **options}).json() == whole
    lines = client.post("/generate", json={"text": "今天", "stream": True, **options}).iter_lines()
    assert list(map(json.loads, lines)) == [*({"piece": piece} for piece in pieces), whole]

    for path, body, message in [
        ("/predict", {"inputs": ["好"]}, "has not been fine-tuned"),
        ("/fill-mask", {"text": "好"}, "no [MASK]"),
        ("/fill-mask", {"text": "[MASK]" * 101}, "over 100 masks"),
        ("/generate", {"text": "好", "max_new_tokens": 9}, "at most 8"),
        ("/generate", {"text": "好", "beams": 9}, "beams"),
        ("/generate", {"text": "好", "top_p": 2, "stream": True}, "at most 1"),
    ]:
        answer = client.post(path, json=body)
        assert (answer.status_code, message in answer.json()["detail"]) == (422, True), body


def test_bad_requests_are_told_why_and_stay_out_of_the_log(load, serve, capfd):
    client = serve(load("classify"), max_records=3, max_body=5000)
    for body, status, message in [
        ('{"inputs": ["secret"', 400, "not JSON"),
        (b'{"inputs": ["\xff"]}', 400, "not UTF-8"),
        ("[" * 4000, 400, "too deeply"),
        ("", 422, "required"),
        ('["secret"]', 422, "The body"),
        ('{"inputs": ["secret"], "encoding": "gbk"}', 422, "encoding: Extra"),
        ('{"inputs": ["secret", 5]}', 422, "input 2: expected a text"),
        ('{"inputs": [["secret", "b"]]}', 422, "takes single texts"),
        ('{"inputs": [{"\\ud83d": "secret"}]}', 422, "input 1"),
        ('{"inputs": ["secret\\ud83d"]}', 422, "half of a surrogate pair"),
        ('{"inputs": [{"text": "secret", "id": ["\\ud83d"]}]}', 422, "half of a surrogate pair"),
        ('{"inputs": ["secret"], "\\ud83d": 1}', 422, "/openapi.json"),
        ('{"inputs": ["secret"], "top_k": 2}', 422, "only to question answering"),
        ('{"inputs": ["a", "b", "c", "d"]}', 413, "Over 3 records"),
        (json.dumps({"inputs": ["secret" * 1000]}), 413, "over 5,000 bytes"),
        (iter([b'{"inputs": ["', *[b"secret" * 100] * 500, b'"]}']), 413, "over 5,000 bytes"),
    ]:
        answer = client.post("/predict?secret", content=body, headers=JSON)
        assert (answer.status_code, message in answer.json()["detail"]) == (status, True), body
    assert client.post("/predict", json={"inputs": []}).json() == {"results": []}
    chunked = client.post("/predict", content=iter([b'{"inputs":', b'["a"]}']), headers=JSON)
    assert chunked.status_code == 200
    assert "secret" not in "".join(capfd.readouterr())


def test_a_passage_cannot_multiply_a_long_question(load, serve):
    record = {"question": "谁" * 2000, "context": "他在北京。" * 600}
    answer = serve(load("rank")).post("/predict", json={"inputs": [record]})
    assert (answer.status_code, "600 sentences" in answer.json()["detail"]) == (422, True)


def test_a_path_is_never_opened(load, serve, tmp_path):
    path = tmp_path / "texts.txt"
    path.write_text("好\n差\n", encoding="utf-8")
    model = load("classify")
    client = serve(model)
    for route in ("/predict", "/embed"):
        for inputs in (str(path), "-", {"text": str(path)}):
            assert client.post(route, json={"inputs": inputs}).status_code == 422
    answer = client.post("/predict", json={"inputs": [str(path)]})
    assert answer.json()["results"] == model.predict([{"text": str(path)}])


def test_other_sites_are_kept_out(load, serve):
    client = serve(load("classify"), allow_host=("models.example",))
    port = client.base_url.port
    for headers, status in [
        ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 200),
        ({"Host": f"[::1]:{port}"}, 200),
        ({"Host": "models.example"}, 200),
        ({"Origin": "https://models.example"}, 200),
        ({"Host": f"other.example:{port}", "Origin": f"http://other.example:{port}"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ]:
        answer = client.post("/predict", json={"inputs": ["好"]}, headers=headers)
        assert answer.status_code == status, headers
        assert "access-control-allow-origin" not in answer.headers


def test_the_api_key(load, serve):
    client = serve(load("classify"), api_key="sesame")
    for given, status in [(b"", 401), (b"Bearer s", 401), (b"Bearer \xe9", 401), (b"sesame", 401)]:
        answer = client.post("/predict", json={"inputs": ["好"]}, headers={"Authorization": given})
        assert answer.status_code == status
    statuses = [client.get(path).status_code for path in ("/health", "/", "/info", "/metrics")]
    assert statuses == [200, 200, 401, 401]
    client.headers["Authorization"] = "Bearer sesame"
    assert client.post("/predict", json={"inputs": ["好"]}).status_code == 200
    assert "sesame" not in client.get("/info").text
    assert client.get("/openapi.json").json()["paths"]["/predict"]["post"]["security"]


def test_the_server_describes_itself(load, serve):
    client = serve(load("classify"))
    client.post("/predict", json={"inputs": ["好", "差"]})
    assert [client.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]
    assert client.get("/info").json()["routes"] == ["/predict", "/embed", "/v1/embeddings"]
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/predict", "/embed", "/v1/embeddings", "/health", "/info", "/metrics"}
    metrics = client.get("/metrics").text
    assert 'bernie_requests_total{route="/predict",status="200"} 1.0' in metrics
    assert 'bernie_requests_total{route="other",status="404"} 2.0' in metrics
    assert "bernie_batch_records_sum 2.0" in metrics


def test_fastapi_reports_to_no_tracer(load, serve, monkeypatch):
    from opentelemetry import trace

    asked = []

    class Provider(trace.TracerProvider):
        def get_tracer(self, *arguments, **keywords):
            asked.append(arguments)
            return trace.NoOpTracer()

    monkeypatch.setattr(trace, "get_tracer_provider", Provider)
    monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
    assert serve(load("classify")).post("/predict", json={"inputs": ["好"]}).status_code == 200
    assert not asked


def test_no_error_shows_where_the_model_lies(load, serve, folders):
    detail = serve(load("pretrained")).post("/predict", json={"inputs": ["好"]}).json()["detail"]
    assert detail.startswith("pretrained has not been fine-tuned")
    assert str(folders) not in detail
