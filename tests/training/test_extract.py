"""A tiny model learns nested entities, relations and events, and goes through the whole chain."""

import csv
import html
import json
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from helpers import filler, save_tiny
from training import jobs

import bernie
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.save import save_checkpoint
from bernie.cli import main
from bernie.data.batch import TASK
from bernie.data.records import Record
from bernie.data.triples import read_triples
from bernie.options import RunOptions, TrainOptions
from bernie.predictor import predict_records
from bernie.shipping.distil import distil, with_teacher_targets
from bernie.tasks.base import sequences_of

PEOPLE, CITIES = ["张三", "李四", "王五"], ["北京", "上海", "成都"]
FIELDS = ("entities", "relations", "events")


def story(generator, before=""):
    """A hotel is named for its city. Someone may live in that city, or go to the hotel."""
    person, verb, city = (str(generator.choice(own)) for own in (PEOPLE, list("住去看"), CITIES))
    before += filler(generator, 0, 4)
    text, at = f"{before}{person}{verb}{city}酒店{filler(generator, 0, 4)}", len(before)
    who, where, hotel, trigger = (
        {"type": type, "text": text[at + a : at + b], "start": at + a, "end": at + b}
        for type, a, b in [("PER", 0, 2), ("LOC", 3, 5), ("ORG", 3, 7), ("", 2, 3)]
    )
    del trigger["type"]
    relations = [{"subject": who, "predicate": "lives in", "object": where}] * (verb == "住")
    relations += [{"subject": hotel, "predicate": "<b>in", "object": where}]
    arguments = [{"role": "who"} | who, {"role": "to"} | hotel]
    events = [{"type": "Go", "trigger": trigger, "arguments": arguments}] * (verb == "去")
    return {"text": text, "entities": [who, where, hotel], "relations": relations, "events": events}


def stories(count, seed):
    generator = np.random.default_rng(seed)
    return [story(generator) for _ in range(count)]


def unscored(value):
    if isinstance(value, dict):
        return {key: unscored(own) for key, own in value.items() if key != "score"}
    return list(map(unscored, value)) if isinstance(value, list) else value


def gold(rows):
    return [{key: row[key] for key in FIELDS} for row in rows]


TRAIN, DEV, TEST = stories(200, 0), stories(30, 1), stories(30, 2)
TEXTS = [row["text"] for row in TEST]


@pytest.fixture(scope="module")
def model(tiny_model, tmp_path_factory):
    out = tmp_path_factory.mktemp("extract") / "model"
    return bernie.finetune(TRAIN, dev=DEV, model=tiny_model, out=out, steps=300, lr=3e-3)


def test_it_predicts_the_gold_in_the_golds_own_form(model):
    results = model.predict([*TEXTS, ""])
    assert unscored(results) == [*gold(TEST), {key: [] for key in FIELDS}]
    assert all(0.05 < item["score"] <= 1 for r in results for key in FIELDS for item in r[key])
    kinds = ("entity", "relation", "trigger", "argument")
    perfect = dict.fromkeys(["precision", "recall", "f1", *(f"{k}_f1" for k in kinds)], 1)
    assert model.evaluate(TEST) == {"examples": 30} | perfect
    assert unscored(model.predict([{"tokens": list(text)} for text in TEXTS])) == gold(TEST)


@pytest.mark.cuda
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_it_learns_on_a_gpu(tiny_model, tmp_path, precision):
    options = {"steps": 400, "lr": 3e-3, "device": "cuda", "precision": precision}
    model = bernie.finetune(TRAIN, dev=DEV, model=tiny_model, out=tmp_path, **options)
    assert model.evaluate(TEST)["f1"] > 0.9


def test_thresholds_are_chosen_on_the_dev_set_and_saved(tiny_model, tmp_path):
    """A city is marked in a sixth of the training rows, and in all of the dev set."""
    rows = [{"text": f"在{city}", "entities": [[1, 3, "LOC"]]} for city in CITIES]
    train = rows + [row | {"entities": []} for row in rows * 5]
    options = {"task": "extract", "model": tiny_model, "steps": 60, "lr": 1e-3, "batch_size": 18}
    bernie.finetune(train, dev=rows, out=tmp_path, **options)
    model = bernie.load(tmp_path)
    (entity,) = model.predict(["在北京"])[0]["entities"]
    assert model.task.settings.span_threshold <= entity["score"] < 0.4
    assert "<dd>1.0000</dd>" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("ending", ["jsonl", "parquet", "csv", "xlsx"])
def test_what_predict_writes_is_gold_and_triples(model, tmp_path, ending):
    rows = [{"text": text} | own for text, own in zip(TEXTS, model.predict(TEXTS), strict=True)]
    bernie.write_results(rows, path := tmp_path / f"found.{ending}")
    assert model.evaluate(path)["f1"] == 1
    again = bernie.finetune(path, model=model, out=tmp_path / "again", steps=1, lr=1e-6)
    assert unscored(again.predict(TEXTS)) == gold(TEST)  # it has kept its head
    relations = [own for row in TEST for own in row["relations"]]
    expected = {(r["subject"]["text"], r["predicate"], r["object"]["text"]) for r in relations}
    assert set(read_triples(path)) == expected


def test_relations_without_a_qualifier_go_into_parquet(tmp_path):
    relations = [{"predicate": "in", "qualifiers": {}}]
    bernie.write_results([{"relations": relations}], tmp_path / "a.parquet")
    assert json.loads(pq.read_table(tmp_path / "a.parquet")["relations"][0].as_py()) == relations


def test_errors_show_what_is_missed_and_wrong(model, tmp_path, capsys):
    row = story(np.random.default_rng(4))
    who, where, _ = row["entities"]
    row["relations"][-1] = {"subject": who, "predicate": "<b>in", "object": where}
    (tmp_path / "dev.jsonl").write_text("\n".join(map(json.dumps, [*TEST[:3], row])))
    for name in "errors.html", "errors.csv":
        main(
            ["evaluate", model.name, str(tmp_path / "dev.jsonl"), "--errors", str(tmp_path / name)]
        )
    assert "entity_f1" in capsys.readouterr().out
    (error,) = csv.DictReader((tmp_path / "errors.csv").read_text("utf-8-sig").splitlines())
    assert error["gold"].startswith(f"relation <b>in: subject {who['text']} {who['start']}-")
    assert error["predicted"].startswith(f"relation <b>in: subject {where['text']}酒店")
    page = (tmp_path / "errors.html").read_text("utf-8")
    assert f'<mark class="gold">{who["text"]}<small>subject</small>' in page
    assert page.count(html.escape("relation <b>in")) == 2
    assert "<b>in" not in page


def test_the_report_has_each_type_and_no_text(model):
    report = Path(model, "report.html").read_text("utf-8")
    assert all(name in report for name in ("entity LOC", "relation lives in", "argument Go/to"))
    assert not any(city in report for city in CITIES)


def test_the_compressed_model_agrees(model, tmp_path):
    small = bernie.compress(model, TRAIN, dev=DEV, out=tmp_path, int8_only=True, max_drop=0.1)
    assert unscored(small.predict(TEXTS)) == gold(TEST)


def test_a_student_learns_the_teachers_spans_and_links(model, tmp_path):
    teacher = load_checkpoint(model)
    windows = sequences_of(model.task.encode([Record(row["text"]) for row in TRAIN]))
    taught = list(with_teacher_targets(model.backend, iter(windows)))
    untrained = replace(teacher, weights=dict(teacher.weights))
    untrained.weights[f"heads.{TASK}.weight"] = 0 * teacher.weights[f"heads.{TASK}.weight"]
    options = TrainOptions(steps=150, lr=1e-2)
    save_checkpoint(
        distil(untrained, taught, tmp_path / "run", options, RunOptions()), tmp_path / "student"
    )
    assert bernie.load(tmp_path / "student").evaluate(TEST)["f1"] > 0.9


def test_it_can_be_adapted_to_unlabelled_text_first(tiny_model, tmp_path, capsys):
    options = {"dev": DEV[:4], "unlabelled": TEXTS[:6], "steps": 2}
    model = bernie.finetune(TRAIN[:8], model=tiny_model, out=tmp_path, **options)
    assert "Adapting to 14 different texts" in capsys.readouterr().err
    assert model.predict(TEXTS[:1])[0].keys() == set(FIELDS)


def test_the_exported_graph_gives_the_same_results(model, tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    session = onnxruntime.InferenceSession(bernie.export(model, out=tmp_path))

    class Exported:
        def run(self, sequences, head):
            return [self.logits(s.ids[None])[0, s.targets[TASK].positions] for s in sequences]

        def logits(self, ids):
            inputs = {"input_ids": ids, "token_type_ids": 0 * ids, "attention_mask": 0 * ids + 1}
            return session.run(None, {k: own.astype(np.int64) for k, own in inputs.items()})[0]

    assert unscored(list(predict_records(model.task, Exported(), map(Record, TEXTS)))) == gold(TEST)


def test_a_stopped_run_ends_with_the_same_weights(tiny_model, tmp_path):
    job = {"command": "finetune", "data": TRAIN[:40], "model": tiny_model, "steps": 6}
    jobs.run(job | {"out": tmp_path / "whole"})
    jobs.run(job | {"out": tmp_path / "parts", "signal_at": 3, "signal": signal.SIGINT})
    jobs.run(job | {"out": tmp_path / "parts", "resume": True})
    weights = (load_checkpoint(tmp_path / name).weights for name in ("whole", "parts"))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_a_run_for_which_tag_was_inferred_resumes_as_tag(tmp_path):
    job = {"command": "finetune", "data": TRAIN[:40], "steps": 4, "out": tmp_path / "run"}
    job["model"] = save_tiny(tmp_path / "base", layers=1)
    jobs.run(job | {"task": "tag", "signal_at": 2, "signal": signal.SIGINT})
    jobs.run(job | {"resume": True})
    assert bernie.load(tmp_path / "run").spec.task.name == "tag"
