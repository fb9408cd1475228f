"""sentence-transformers folders give that library's results, also once trained or exported."""

import json
import os
import shutil

import numpy as np
import pytest
import torch
from helpers import reviews
from references import assert_close, encode
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tiny_families import random_reference

import bernie
from bernie import BernieError
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.save import save_checkpoint

TEXTS = ["房间很干净", "", " A Good day ", "good " * 5]
PAIRS = [("房间", "很干净"), ("good", "day 2")]
PROMPTS = {"prompts": {"query": "ask: ", "other": "x"}, "default_prompt_name": "query"}


def load(model, **options):
    return bernie.load(model, precision="fp32", device="cpu", **options)


def make(folder, family="Bert", pooling=None, after=(), encoder=None, **settings):
    random_reference(folder / "encoder", family, "Model")
    first = modules.Transformer(str(folder / "encoder"), max_seq_length=40, **encoder or {})
    steps = [first, modules.Pooling(32, **pooling or {}), *after]
    SentenceTransformer(modules=steps, device="cpu", **settings).save(
        str(folder / "model"), create_model_card=False
    )
    return folder / "model"


def full(folder, family="Bert"):
    torch.manual_seed(1)
    plain = modules.Dense(24, 16, bias=False, activation_function=None)
    after = [modules.Dense(32, 24), modules.Normalize(), plain, modules.Normalize()]
    return make(folder, family, {"include_prompt": False}, after, truncate_dim=12, **PROMPTS)


def theirs(folder):
    return SentenceTransformer(str(folder), device="cpu").encode(TEXTS)


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.mark.parametrize(("family", "mode"), [("MPNet", "mean"), ("Bert", "cls"), ("Bert", "max")])
@pytest.mark.parametrize("include_prompt", [True, False])
def test_pooling_with_a_default_prompt(tmp_path, family, mode, include_prompt):
    pooling = {"pooling_mode": mode, "include_prompt": include_prompt}
    folder = make(tmp_path, family, pooling, **PROMPTS)
    assert_close(load(folder).embed(TEXTS), theirs(folder), 1e-5)


def test_dense_modules_truncation_and_the_window(tmp_path):
    model = load(folder := full(tmp_path))
    assert (model.window, model.embed([]).shape) == (40, (0, 12))
    assert_close(model.embed(TEXTS), theirs(folder), 1e-5)


def test_every_window_of_a_long_text_has_the_prompt(tmp_path):
    model = load(make(tmp_path, **PROMPTS), max_length=12)  # the prompt has 4 tokens
    halves = ["房间很干净了", "服务太差了。"]
    assert_close(model.embed(["".join(halves)]), model.embed(halves).mean(0), 1e-6)


def test_the_first_layout_with_lower_casing(tmp_path):
    folder = make(tmp_path, "Roberta", after=[modules.Dense(32, 8)])
    (inner := folder / "0_Transformer").mkdir()
    for pattern in "config.json", "model.safetensors", "tokenizer*":
        for path in folder.glob(pattern):
            path.rename(inner / path.name)
    (folder / "sentence_bert_config.json").unlink()
    (inner / "sentence_bert_config.json").write_text('{"max_seq_length":30,"do_lower_case":true}')
    listed = json.loads((folder / "modules.json").read_bytes())
    listed[0]["path"] = inner.name
    (folder / "modules.json").write_text(json.dumps(listed))
    model = load(folder)
    assert model.window == 30
    assert_close(model.embed(TEXTS), theirs(folder), 1e-5)
    assert_close(model.embed(["GOOD"]), model.embed(["good"]), 1e-6)
    save_checkpoint(load_checkpoint(folder), tmp_path / "saved")
    assert_close(theirs(tmp_path / "saved"), theirs(folder), 1e-5)


@pytest.mark.parametrize("job", ["pretrain", "finetune"])
def test_a_trained_model_still_embeds_alike_in_both(tmp_path, job):
    rows, out = reviews(20), tmp_path / "out"
    dev = {"dev": rows} if job == "finetune" else {}
    getattr(bernie, job)(rows, model=full(tmp_path), out=out, steps=2, lr=1e-2, **dev)
    assert load(out).embed(TEXTS).shape == (4, 12)
    assert_close(load(out).embed(TEXTS), theirs(out), 1e-5)
    path = out / "2_Dense" / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    with pytest.raises(BernieError, match=r"2_Dense.model\.safetensors is damaged"):
        load(out)
    save_checkpoint(load_checkpoint(tmp_path / "encoder"), out)
    assert not [*out.glob("modules.json"), *out.glob("[0-9]_*")]


def test_export_has_the_whole_embedding(tmp_path, capsys):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    model = load(folder := full(tmp_path, "MPNet"))
    session = onnxruntime.InferenceSession(bernie.export(folder, out=tmp_path / "onnx"))
    assert "'ask: '" in capsys.readouterr().err
    rows = [encode(model, ["ask: " + text]).ids for text in TEXTS]
    ids, mask = np.zeros((2, len(rows), max(map(len, rows))), np.int64)
    for number, row in enumerate(rows):
        ids[number, : len(row)], mask[number, : len(row)] = row, 1
    inputs = {"input_ids": ids, "token_type_ids": 0 * ids, "attention_mask": mask}
    assert_close(session.run(["sentence_embedding"], inputs)[0], model.embed(TEXTS), 1e-5)


@pytest.mark.parametrize(
    ("file", "changes", "named"),
    [
        ("1_Pooling/config.json", {"pooling_mode": ["mean", "max"]}, "mean.max pooling"),
        ("2_Dense/config.json", {"activation_function": "torch.nn.PReLU"}, "PReLU"),
        ("2_Dense/config.json", {"module_input_name": "token_embeddings"}, "Dense"),
        ("sentence_bert_config.json", {"query_length": 8}, "query_length"),
    ],
)
def test_what_cannot_be_followed_is_named(tmp_path, file, changes, named):
    edit((folder := full(tmp_path)) / file, **changes)
    with pytest.raises(BernieError, match=named):
        load(folder).embed(TEXTS)
    with pytest.raises(BernieError, match=named):
        bernie.export(folder, out=tmp_path / "onnx")


@pytest.mark.parametrize("activation", [None, torch.nn.Identity(), torch.nn.Tanh()])
def test_a_cross_encoders_activation(tmp_path, activation):
    random_reference(tmp_path / "a", "Bert", "ForSequenceClassification", num_labels=1)
    reference = CrossEncoder(str(tmp_path / "a"), activation_fn=activation, max_length=48)
    reference.save(str(tmp_path / "b"), create_model_card=False)
    save_checkpoint(load_checkpoint(tmp_path / "b"), tmp_path / "c")
    older = shutil.copytree(tmp_path / "a", tmp_path / "d")
    name = f"torch.nn.{type(reference.activation_fn).__name__}"
    edit(older / "config.json", sbert_ce_default_activation_function=name)
    for folder in "bcd":
        values = [result["value"] for result in load(tmp_path / folder).predict(PAIRS)]
        assert_close(reference.predict(PAIRS), values, 1e-5)
    assert_close(CrossEncoder(str(tmp_path / "c")).predict(PAIRS), values, 1e-5)
    assert load(tmp_path / "b").window == 48


def test_a_scorer_trained_from_an_embedding_model_opens_as_a_cross_encoder(tmp_path):
    rows = [{"text": a, "pair": b, "label": 1.5 * i} for i, (a, b) in enumerate(PAIRS * 3)]
    job = {"task": "regress", "dev": rows, "steps": 1, "out": tmp_path / "out"}
    model = load(bernie.finetune(rows, model=make(tmp_path), **job))
    values = [result["value"] for result in model.predict(PAIRS)]
    assert_close(CrossEncoder(model.name).predict(PAIRS), values)
