"""The try-it page, in a real browser."""

import os
import shutil

import numpy as np
import pytest
from helpers import save_embedder

import bernie
from bernie.data.batch import TASK

CHROMIUM = shutil.which("chromium")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
TEXT = "好🦩 🦚<img src=x onerror=alert(1)>  吃的北京\n👨‍👩‍👧上海"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),  # becomes --user-data-dir
            executable_path=CHROMIUM,
            args=FLAGS,
            chromium_sandbox=os.geteuid() != 0,  # without it, Playwright passes --no-sandbox
        )
        yield context.pages[0]
        context.close()


@pytest.fixture
def visit(browser, serve):
    """Opens a model's page, and checks afterwards that it asked only its own server."""
    own, asked = [], []

    def record(request):
        asked.append(request.url)

    def open_page(model, **options):
        own.append(str(serve(model, **options).base_url))
        browser.goto(own[-1])
        return browser

    browser.on("request", record)
    yield open_page
    browser.remove_listener("request", record)
    assert all(url.startswith(tuple(own)) for url in asked)


def run(page, text, pair=None):
    page.fill("#text", text)
    if pair:
        page.fill("#pair", pair)
    page.press("#text", "Control+Enter")
    page.wait_for_selector("#run:enabled")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_entities_are_marked_past_emoji_and_markup_stays_text(load, visit):
    model = load("tag")
    classes = {"北": 1, "京": 2, "上": 1, "海": 2}

    def tag(sequences, head):
        rows = [sequence.ids[sequence.targets[TASK].positions] for sequence in sequences]
        words = model.tokenizer.vocabulary
        return [4 * np.eye(3)[[classes.get(words[i], 0) for i in row]] for row in rows]

    model.backend.run = tag
    page = visit(model)
    run(page, TEXT)
    assert texts(page, "mark") == ["北京", "上海"]
    assert texts(page, ".passage") == [TEXT]
    assert page.locator("img").count() == 0


def test_nested_spans_relations_and_events_are_drawn(load, visit, monkeypatch):
    text = "🦩北京大学生<i>来了"

    def span(start, end, **more):
        return {"text": text[start:end], "start": start, "end": end, "score": 0.5} | more

    city, school, pupil = span(1, 3, type="LOC"), span(1, 5, type="ORG"), span(3, 6, type="<b>")
    relation = {"subject": school, "predicate": "<img>", "object": city, "score": 0.5}
    event = {"type": "Come", "trigger": span(9, 10), "arguments": [pupil | {"role": "who"}]}
    result = {
        "entities": [city, school, pupil],
        "relations": [relation | {"qualifiers": {"as": span(6, 9)}}],
        "events": [event | {"score": 0.5}],
    }
    monkeypatch.setattr("bernie.serve.routes.predict_records", lambda *_: [result])
    run(page := visit(load("extract")), text)
    assert texts(page, ".passage") == [text]
    assert texts(page, ".passage > mark") == ["北京大学", "生", "<i>", "来"]
    # The second of these goes on past the end of the outer span.
    assert texts(page, "mark[data-type=ORG] > mark") == ["北京", "大学"]
    assert texts(page, "td:first-child")[:3] == [
        "北京大学 → <img> → 北京 · as: <i>",
        "来 · Come",
        "who: 大学生",
    ]
    assert page.locator("img, i").count() == 0


def test_scores_are_shown_behind_a_key(load, visit):
    model = load("classify")
    page = visit(model, api_key="sesame")
    page.fill("#key", "sesame")
    page.press("#key", "Enter")
    run(page, "房间很干净")
    scores = model.predict(["房间很干净"])[0]["scores"]
    shown = dict(zip(texts(page, "td:first-child"), texts(page, "td:last-child"), strict=True))
    assert shown == {label: f"{score:.3f}" for label, score in scores.items()}


def test_the_answer_is_marked_in_its_context(load, visit):
    model = load("qa")
    page = visit(model)
    run(page, "在哪里", TEXT)
    assert texts(page, "mark") == [model.predict([("在哪里", TEXT)])[0]["answer"]]
    assert texts(page, ".passage") == [TEXT]


def test_generation_streams_and_a_mistake_is_explained(load, visit):
    model = load("pretrained")
    page = visit(model)
    run(page, "今天")
    assert texts(page, ".passage") == [model.generate("今天")]
    page.select_option("#route", "/fill-mask")
    run(page, "今天")
    assert "has no [MASK]" in page.text_content("#error")
    run(page, "今[MASK]")
    assert (page.locator("tr").count(), page.text_content("#error")) == (5, "")


def test_an_unreadable_text_is_pointed_out(load, visit, monkeypatch):
    results = [{"value": 1.0, "unreadable": True}]
    monkeypatch.setattr("bernie.serve.routes.predict_records", lambda *_: results)
    run(page := visit(load("classify")), "Привет")
    assert "does not know most of this text" in texts(page, ".warning")[0]


@pytest.mark.parametrize("name", ["shares", "scores"])
def test_an_unknown_result_is_listed_field_by_field(load, visit, monkeypatch, name):
    results = [{"mood": "<b>calm</b>", name: {"a": [1, 2]}, "spread": 0.123456789}]
    monkeypatch.setattr("bernie.serve.routes.predict_records", lambda *_: results)
    run(page := visit(load("classify")), "好")
    assert texts(page, "td") == ["mood", "<b>calm</b>", name, '{"a":[1,2]}', "spread", "0.12346"]


def test_an_embedder_compares_two_texts(visit, tmp_path):
    model = bernie.load(save_embedder(tmp_path))
    page, (result,) = visit(model), model.search(["上海"], ["北京"])
    run(page, "北京", "上海")
    assert texts(page, "#result td")[::2] == ["Similarity", f"{result['hits'][0]['score']:.3f}"]
