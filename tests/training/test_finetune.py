"""Each task learns a simple rule through the public functions."""

import json

import numpy as np
import pytest
from helpers import filler, reviews, save_tiny, tiny_tokenizer

import bernie
from bernie import BernieError
from bernie.data.records import LabelledSet, Record
from bernie.tasks.classify import Classify
from bernie.training.holdout import hold_out


@pytest.fixture
def train(tiny_model, tmp_path):
    def train(rows, **options):
        options = {"model": tiny_model, "out": tmp_path / "out", "lr": 3e-3, "steps": 80} | options
        return bernie.finetune(rows, batch_size=16, **options)

    return train


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def test_classify(train, tmp_path):
    model = train(reviews(200))
    assert model.evaluate(reviews(40, seed=1)) == {
        "examples": 40,
        "accuracy": 1,
        "f1": 1,
        "macro_f1": 1,
    }
    good, bad = model.predict([{"id": "007", "text": "他好的"}, "我差了"])
    assert (good["id"], good["label"], bad["label"], "id" in bad) == ("007", "pos", "neg", False)
    assert good["score"] == good["scores"]["pos"] == pytest.approx(1 - good["scores"]["neg"])
    last = [line for line in metrics(tmp_path / "out") if "loss" in line][-1]
    assert (last["step"], last["tokens"] > 80 * 15 * 9) == (80, True)


def test_a_result_does_not_depend_on_its_batch_mates(train):
    model = train(reviews(20), steps=3, precision="fp32")
    texts = ["", "好", "他好的" * 70, *(row["text"] for row in reviews(30, 1))]
    together = [result["scores"]["pos"] for result in model.predict(texts)]
    alone = [model.predict([text])[0]["scores"]["pos"] for text in texts]
    assert together == pytest.approx(alone, abs=1e-5)


def test_multilabel(train, generator, tmp_path):
    names = {"好": "good", "脏": "dirty", "早": "early"}
    chosen = [[word for word in names if generator.random() < 0.4] for _ in range(200)]
    rows = [
        {"text": filler(generator) + "".join(c), "labels": [names[w] for w in c]} for c in chosen
    ]
    model = train(rows, model=save_tiny(tmp_path / "base", spread=0.1), dev=rows, steps=150)
    both, none, long = model.predict(
        ["他的是在好脏", "他的是在", "他的是在" * 3 + "早" * 3 + "的" * 999]
    )
    assert "early" in long["labels"]
    assert (set(both["labels"]), none["labels"]) == ({"good", "dirty"}, [])
    assert sum(both["scores"].values()) > 1.5


def test_regression_keeps_the_scale_of_its_data(train):
    rows = [row | {"label": 5000.5 if row["label"] == "pos" else 3000.5} for row in reviews(200)]
    model = train(rows, task="regress", dev=rows[:2])
    assert [r["value"] for r in model.predict(["他好的", "他差的"])] == pytest.approx(
        [5000, 3000], rel=0.05
    )
    assert (model.task.settings.center, model.task.settings.spread) == (0, 1)


def test_tagging_from_a_bmes_file(train, generator, tmp_path):
    sentences = [
        [f"{c} O" for c in filler(generator)] + entity + [f"{c} O" for c in filler(generator)]
        for entity in [["北 B-LOC", "京 E-LOC"], ["张 S-PER"]] * 60
    ]
    path = tmp_path / "train.bmes"
    path.write_text("\n\n".join(map("\n".join, sentences)), "utf-8")
    model = train(path, max_length=32)
    assert model.evaluate(path)["f1"] == 1
    long, tokens = model.predict(["的" * 600 + "北京", {"tokens": list("张在北京")}])
    assert [(e["type"], e["text"], e["start"]) for e in long["entities"]] == [("LOC", "北京", 600)]
    assert tokens["tags"] == ["S-PER", "O", "B-LOC", "E-LOC"]


def test_question_answering(train, generator):
    rows = []
    for i in range(150):
        before, place = filler(generator, 1, 40), "成都" if i % 3 else ""
        answers = {"text": [place] if place else [], "answer_start": [len(before)] if place else []}
        rows.append(
            {
                "question": "在哪里",
                "context": before + place + filler(generator),
                "answers": answers,
            }
        )
    model = train(rows, max_length=32, steps=120)
    assert model.evaluate(rows)["exact_match"] > 0.95
    far, none = model.predict([("在哪里", "的" * 90 + "成都了"), ("在哪里", "他是的了")], top_k=2)
    assert (far["answer"], far["start"], len(far["answers"]), none["answer"]) == ("成都", 90, 2, "")
    assert model.predict([("在哪里", "他是的了")], unanswerable=False)[0]["answer"]


@pytest.mark.parametrize("pooling", ["cls", "pair"])
def test_ranking(train, generator, pooling):
    rows = [
        {
            "question": f"谁{q}",
            "sentence": filler(generator) + word + "。",
            "label": str(int(word == "好")),
        }
        for q in range(60)
        for word in "差好了"
    ]
    model = train(rows, task="rank", pooling=pooling)
    scores = model.evaluate(rows)
    assert (scores["mrr"], scores["map"], scores["questions"]) == (1, 1, 60)
    context = "他的是差。 我们是好。\n你们在了。"
    found, empty = model.predict([{"question": "谁1", "context": c} for c in (context, "")])
    assert found["sentences"][0]["text"] == "我们是好。"
    assert all(context[s["start"] : s["end"]] == s["text"] for s in found["sentences"])
    assert (len(found["sentences"]), empty) == (3, {"sentences": []})


def test_the_best_checkpoint_is_kept(train, tmp_path):
    """The dev labels are the reverse of training's, so the model gets worse as it learns."""
    dev = [row | {"label": {"pos": "neg", "neg": "pos"}[row["label"]]} for row in reviews(20, 1)]
    model = train(reviews(64), dev=dev, lr=2e-3)
    curve = [
        line["held_out"]["accuracy"] for line in metrics(tmp_path / "out") if "held_out" in line
    ]
    assert model.evaluate(dev)["accuracy"] == max(curve) > curve[-1]


def test_a_head_for_the_same_labels_is_kept(train):
    again = train(reviews(20), model=train(reviews(200)), overwrite=True, steps=1, lr=1e-9)
    assert again.evaluate(reviews(40, 1))["accuracy"] == 1


def test_a_foreign_model_is_scored_on_numbered_classes(train, tmp_path):
    model = train(reviews(200))
    numbered = [row | {"label": str(int(row["label"] == "pos"))} for row in reviews(20, 1)]
    with pytest.raises(BernieError, match="never occurs"):
        model.evaluate(numbered)
    (tmp_path / "out" / "bernie.json").unlink()
    config = json.loads((path := tmp_path / "out" / "config.json").read_bytes())
    path.write_text(json.dumps(config | {"bernie": None}))
    assert bernie.load(tmp_path / "out").evaluate(numbered)["accuracy"] == 1


def test_a_vocabulary_without_capitals_gets_lower_cased_for_training(train, tmp_path, capsys):
    base = save_tiny(tmp_path / "base", tokenizer=tiny_tokenizer(lowercase=False))
    train(reviews(20), model=base, steps=1)
    assert "lower-cased" in capsys.readouterr().err
    for folder, differ in [(base, False), (tmp_path / "out", True)]:
        a, b = bernie.load(folder).tokenizer.encode(["做CT还是MRI", "做MRI还是CT"])
        assert (a.ids.tolist() != b.ids.tolist()) == differ


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "no |empty"),
        (reviews(20)[::2], {}, "only one class, 'pos'"),
        (reviews(20), {"dev": [{"text": "好", "label": "meh"}]}, "1: the label 'meh' never occurs"),
        (reviews(2), {}, "too few"),
        (reviews(20), {"max_length": 129}, "from 8 to 128"),
        (reviews(20), {"steps": 0}, "--steps must be above 0"),
        (reviews(20), {"device": "cuda:99"}, "not on this machine"),
        (reviews(20), {"pooling": "pair"}, "pair of texts"),
        (
            [{"text": str(i), "pair": "好", "label": str(i % 2)} for i in range(9)],
            {"task": "rank"},
            "every group has one row",
        ),
    ],
)
def test_mistakes_stop_before_anything_is_written(train, tmp_path, rows, options, message):
    with pytest.raises(BernieError, match=message):
        train(rows, **options)
    assert not (tmp_path / "out").exists()


def test_masks_are_filled_only_by_a_model_with_that_head(train, tiny_model):
    text = "今天天[MASK]很好" + "的" * 300 + "[MASK]"
    result = bernie.load(tiny_model).fill_mask(text, top_k=3)
    assert [text[mask["start"] : mask["end"]] for mask in result["masks"]] == ["[MASK]"] * 2
    assert [len(mask["candidates"]) for mask in result["masks"]] == [3, 3]
    assert "[" not in result["text"]
    with pytest.raises(BernieError, match="no masked-LM head"):
        train(reviews(20), steps=1).fill_mask(text)
    with pytest.raises(BernieError, match="not been fine-tuned"):
        bernie.load(tiny_model).predict(["好"])


@pytest.mark.parametrize("seed", range(10))
def test_holding_out_keeps_duplicates_together_and_every_class_in_training(seed):
    texts = np.random.default_rng(seed).integers(150, size=300)
    records = [Record(str(text), label=str(text % 2)) for text in texts]
    data = LabelledSet("rows", "classify", [*records, Record("only", label="rare")])
    train, dev = hold_out(data, Classify(Classify.describe(data), tiny_tokenizer(), 64), seed)
    assert len(train) + len(dev) == 301
    assert 30 <= len(dev) < 40
    assert not {r.text for r in train} & {r.text for r in dev}
    assert ({r.label for r in train}, {r.label for r in dev}) == ({"0", "1", "rare"}, {"0", "1"})
