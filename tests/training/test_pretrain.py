import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import HAN, save_tiny
from objectives.toy import as_texts, make_documents, tokenizer_for, write_jsonl

import bernie
from bernie import BernieError
from bernie.checkpoint.load import load_checkpoint
from bernie.cli import main
from bernie.data.batch import HIDDEN, MLM, Target
from bernie.objectives.curriculum import Feed

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "own_objective" / "recipe.toml"
QUICK = {"batch_size": 4, "max_length": 48, "precision": "fp32", "device": "cpu"}
TEXTS = as_texts(make_documents())


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("corpus") / "corpus.jsonl", TEXTS)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("bert"), tokenizer=tokenizer_for(TEXTS), spread=0.02)


@pytest.fixture(scope="module")
def ernie(corpus, bert, tmp_path_factory):
    out = tmp_path_factory.mktemp("ernie")
    bernie.pretrain(corpus, model=bert, out=out, recipe="ernie-2.0", steps=24, **QUICK)
    return out


def lines(out, key):
    rows = map(json.loads, (out / "metrics.jsonl").read_text().splitlines())
    return [row for row in rows if key in row]


def test_from_scratch_it_trains_a_vocabulary_and_learns(tmp_path, capsys):
    rows = [{"text": f"第{n}天。" + "患者服用阿司匹林。今天天气很好。" * 2} for n in range(30)]
    model = bernie.pretrain(rows, size="tiny", out=tmp_path, steps=45, **QUICK)
    held_out = [row["held_out"] for row in lines(tmp_path, "held_out")]
    assert held_out[-1]["token-mask/loss"] < 0.8 * lines(tmp_path, "loss")[0]["loss"]
    assert model.fill_mask("患者服用阿司匹[MASK]。")
    spec = load_checkpoint(tmp_path).spec
    assert (spec.max_length, spec.encoder.tasks, spec.encoder.roles) == (48, 0, 0)
    said = capsys.readouterr().err
    assert "batch size 4, learning rate 0.006" in said


def test_each_objective_is_scored_from_its_stage_to_the_end(ernie):
    held_out = [row["held_out"] for row in lines(ernie, "held_out")]
    assert [scores["stage"] for scores in held_out] == [1, 1, 2, 3, 4, 5, 6]
    names = list(load_checkpoint(ernie).spec.task_ids)
    for stage, scores in enumerate(held_out[1:], 1):
        keys = {f"{name}/{key}" for name in names[:stage] for key in ("loss", "accuracy")}
        assert scores.keys() == keys | {"stage"} and np.isfinite(list(scores.values())).all()
    assert "reorder/accuracy" in (ernie / "report.html").read_text()


def test_going_on_keeps_earlier_heads_and_task_ids(corpus, ernie, tmp_path):
    bernie.pretrain(corpus, model=ernie, out=tmp_path, recipe=EXAMPLE, steps=3, **QUICK)
    before, after = load_checkpoint(ernie), load_checkpoint(tmp_path)
    assert after.spec.task_ids == before.spec.task_ids | {"sentence-order": 6}
    assert after.spec.heads.keys() == {*before.spec.heads, "sentence-order"}
    assert after.weights["heads.reorder.weight"].equal(before.weights["heads.reorder.weight"])
    assert not after.weights["heads.mlm.bias"].equal(before.weights["heads.mlm.bias"])


def test_a_bert_gives_the_same_outputs_under_every_new_task_id(corpus, bert, tmp_path):
    arguments = {"recipe": "ernie-2.0", "steps": 6, "lr": 1e-30}
    grown = bernie.pretrain(corpus, model=bert, out=tmp_path, **arguments, **QUICK)
    plain = bernie.load(bert, precision="fp32")
    sequence = plain.tokenizer.join([np.arange(10, 20), np.arange(30, 35)])
    sequence.targets[HIDDEN] = Target(np.arange(len(sequence)))
    (wanted,) = plain.backend.run([sequence], HIDDEN)
    for sequence.task_id in range(6):
        np.testing.assert_allclose(grown.backend.run([sequence], HIDDEN)[0], wanted, atol=1e-6)


def test_a_resumed_run_ends_like_an_unbroken_one(corpus, bert, ernie, tmp_path, monkeypatch):
    def interrupted(feed, step):
        if step == 9:
            os.kill(os.getpid(), signal.SIGINT)
        return build(feed, step)

    arguments = {"model": bert, "out": tmp_path, "recipe": "ernie-2.0", "steps": 24, **QUICK}
    build = Feed.__call__
    monkeypatch.setattr(Feed, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        bernie.pretrain(corpus, **arguments)
    with pytest.raises(BernieError, match=r"Cannot resume.*corpus was"):
        bernie.pretrain([{"text": text} for text in TEXTS[1:]], resume=True, **arguments)
    bernie.pretrain(corpus, resume=True, **arguments)
    resumed, unbroken = load_checkpoint(tmp_path).weights, load_checkpoint(ernie).weights
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)
    assert lines(tmp_path, "held_out") == lines(ernie, "held_out")


def test_dialogue_alternates_with_the_three_stages_of_masking(tiny_model, tmp_path, capsys):
    rng = np.random.default_rng(0)
    said = ["".join(rng.choice(list(HAN[:40]), 6)) for _ in range(120)]
    talks = write_jsonl(tmp_path / "talks.jsonl", [{"turns": said[n::30]} for n in range(30)])
    text = write_jsonl(tmp_path / "text.jsonl", [f"{s}。张三住在酒店房间。" for s in said])
    (tmp_path / "names.txt").write_text("张三\n")
    (tmp_path / "phrases.txt").write_text("酒店房间\n")
    command = f"pretrain {text} --model {tiny_model} --out {tmp_path}/run --dialogues {talks}"
    command += " --recipe ernie-1.0"
    lists = f"--lexicon {tmp_path}/names.txt --phrases {tmp_path}/phrases.txt"
    main(f"{command} {lists} --steps 12 --batch-size 4".split())
    output = capsys.readouterr()
    for stage, level in enumerate(["token", "phrase", "entity"], 1):
        assert f"Steps in stage {stage}: {level}-mask 3, dialogue 1." in output.err
    assert "dialogue/accuracy" in lines(tmp_path / "run", "held_out")[-1]["held_out"]
    assert load_checkpoint(tmp_path / "run").spec.encoder.roles == 2 and not output.out


def test_lists_and_dialogues_bring_in_their_objectives(tiny_model, tmp_path):
    talks = write_jsonl(tmp_path / "talks.jsonl", [{"turns": list(HAN[n:][:4])} for n in range(30)])
    (tmp_path / "names.txt").write_text("张三\n")
    data = {"dialogues": talks, "lexicon": tmp_path / "names.txt", "out": tmp_path / "run"}
    model = bernie.pretrain([{"text": "张三住在酒店。"}], model=tiny_model, steps=4, **data)
    assert model.spec.task_ids.keys() == {"knowledge-mask", "bag-of-words", "dialogue"}


def test_one_character_is_enough_for_a_finite_loss(tiny_model, tmp_path, capsys):
    bernie.pretrain([{"text": "嗯"}], model=tiny_model, out=tmp_path, steps=2, batch_size=1)
    assert [np.isfinite(row["loss"]) for row in lines(tmp_path, "loss")] == [True, True]
    assert "token-mask has no held-out score" in capsys.readouterr().err


def test_added_terms_become_tokens(tiny_model, tmp_path):
    (tmp_path / "terms.txt").write_text("aspirin\n")
    arguments = {"add_terms": tmp_path / "terms.txt", "steps": 1, "out": tmp_path / "run"}
    model = bernie.pretrain([{"text": "患者服用aspirin。"}], model=tiny_model, **arguments)
    assert len(model.tokenizer.encode(["aspirin"])[0]) == 1
    assert MLM in load_checkpoint(tmp_path / "run").spec.heads


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": None}, "Give either --model"),
        ({"size": "tiny"}, "Give either --model"),
        ({"model": None, "size": "huge"}, "Unknown --size 'huge'"),
        ({"vocab_size": 100}, "brings its own vocabulary"),
        ({"recipe": "roberta"}, "Unknown --recipe 'roberta'"),
        ({"recipe": "absent.toml"}, "absent.toml: no such file"),
        ({"dialogues": "absent.json"}, "absent.json: no such file"),
        ({"max_length": 4096}, "--max-length must be"),
        ({"recipe": EXAMPLE, "max_length": 8}, "sentence-order cannot be used"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(corpus, bert, tmp_path, arguments, message):
    with pytest.raises(BernieError, match=message):
        bernie.pretrain(corpus, out=tmp_path / "run", **{"model": bert} | arguments)
    assert not (tmp_path / "run").exists()


def inspected(capsys, corpus, bert, options):
    main(f"inspect {corpus} --model {bert} --count 3 --objective {options}".split())
    return capsys.readouterr().out


def test_inspect_prints_json(corpus, bert, capsys):
    def shown(name):
        return [
            json.loads(s) for s in inspected(capsys, corpus, bert, f"{name} --json").splitlines()
        ]

    for example in shown("knowledge-mask"):
        changed = np.flatnonzero(np.not_equal(example["tokens"], example["inputs"]))
        assert example["masked"] and set(changed) <= set(example["masked"])
    assert [example["label"] in range(9) for example in shown("reorder")] == [True] * 3
    for example in shown("capitalization"):
        assert len(example["token_labels"]) == len(example["tokens"]) and not example["masked"]
        assert set(example["token_labels"]) == {None, 0, 1}
    assert shown(f"sentence-order --recipe {EXAMPLE}")[0]["label_name"] in ("in order", "swapped")


def test_inspect_prints_text(corpus, bert, capsys):
    assert "[MASK]→" in inspected(capsys, corpus, bert, "token-mask")
    assert "Example 3, label " in inspected(capsys, corpus, bert, "distance")


def test_inspect_shows_what_the_first_step_trains_on(corpus, bert, tmp_path, monkeypatch):
    fed, build = [], Feed.__call__
    monkeypatch.setattr(Feed, "__call__", lambda *given: fed.append(build(*given)) or fed[-1])
    model = bernie.pretrain(corpus, model=bert, out=tmp_path, recipe="ernie-1.0", steps=3, **QUICK)
    shown = bernie.inspect(corpus, model=bert, objective="token-mask", count=4, max_length=48)
    inputs = [[model.tokenizer.vocabulary[i] for i in sequence.ids] for sequence in fed[0]]
    assert inputs == [example["inputs"] for example in shown]
