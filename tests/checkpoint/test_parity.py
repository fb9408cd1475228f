"""Outputs equal those of transformers and PaddleNLP, in both directions."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers as hf
from helpers import save_tiny
from references import assert_close, encode, outputs, theirs
from tiny_families import logits, random_reference

import bernie
from bernie.checkpoint.presets import preset
from bernie.checkpoint.vocab import read_vocabulary
from bernie.data.batch import HIDDEN, MLM, NEXT_SENTENCE, TASK
from bernie.tasks import TASKS
from bernie.tasks.base import TaskSpec

PAIR = ("房间很干净 good", "服务太差了 2024")


def load(model):
    return bernie.load(model, precision="fp32", device="cpu")


def test_bin_file_with_old_names_and_the_next_sentence_head(tmp_path):
    reference = random_reference(tmp_path, "Ernie", "ForPreTraining")
    (tmp_path / "model.safetensors").unlink()
    old = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): tensor
        for name, tensor in reference.state_dict().items()
    }
    torch.save(old, tmp_path / "pytorch_model.bin")
    model = load(tmp_path)
    expected = theirs(reference, model, PAIR)
    assert_close(outputs(model, MLM, PAIR), expected.prediction_logits)
    assert_close(outputs(model, NEXT_SENTENCE, PAIR), expected.seq_relationship_logits)


@pytest.mark.parametrize("tasks", [0, 3])
@pytest.mark.parametrize(
    ("task", "auto"),
    [
        (None, "AutoModelForPreTraining"),
        (TaskSpec("classify", ("甲", "b", "c")), "AutoModelForSequenceClassification"),
        (TaskSpec("regress"), "AutoModelForSequenceClassification"),
        (TaskSpec("tag", ("O", "B-X", "I-X")), "AutoModelForTokenClassification"),
        (TaskSpec("qa"), "AutoModelForQuestionAnswering"),
    ],
)
def test_saved_models_open_in_transformers(tmp_path, task, auto, tasks):
    heads = {"heads": {TASK: TASKS[task.name].head(task)}} if task else {}
    model = load(save_tiny(tmp_path, task=task, tasks=tasks, spread=0.2, **heads))
    reference, loading = getattr(hf, auto).from_pretrained(tmp_path, output_loading_info=True)
    assert not loading["missing_keys"]
    ours = outputs(model, TASK if task else MLM, PAIR)
    assert_close(ours, logits(theirs(reference, model, PAIR)))
    assert hf.AutoTokenizer.from_pretrained(tmp_path)(*PAIR).input_ids == list(
        encode(model, PAIR).ids
    )
    if task and task.labels:
        assert tuple(reference.config.id2label.values()) == task.labels


@pytest.mark.hub
@pytest.mark.parametrize(
    ("name", "auto", "head", "texts"),
    [
        ("google-bert/bert-base-chinese", "MaskedLM", MLM, ("哈尔滨是省会", "做CT，iPhone15…")),
        ("dslim/bert-base-NER", "TokenClassification", TASK, ("Zbigniewski flew to São Paulo.",)),
    ],
)
def test_real_models(name, auto, head, texts):
    model = load(name)
    reference = getattr(hf, f"AutoModelFor{auto}").from_pretrained(name)
    assert hf.AutoTokenizer.from_pretrained(name)(*texts).input_ids == list(
        encode(model, texts).ids
    )
    assert_close(outputs(model, head, texts), theirs(reference, model, texts).logits)


@pytest.mark.hub
def test_embeddings_match_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    name = "sentence-transformers/all-MiniLM-L6-v2"
    texts = ["A man is playing a flute.", "", "Café au lait, s'il vous plaît! " * 8, "北京"]
    assert_close(
        load(name).embed(texts), SentenceTransformer(name, device="cpu").encode(texts), 1e-5
    )


@pytest.mark.parametrize("name", ["paddle-ernie-3.0-classifier", "paddle-ernie-1.0-qa"])
def test_paddle_checkpoints(shared, name):
    """The 3.0 model matches only if task row 0 is added, as PaddleNLP does."""
    folder = shared / "checkpoints" / name
    model = load(folder)
    for case in json.loads((folder / "expected.json").read_text("utf-8")):
        sequence = encode(model, case["texts"])
        assert sequence.ids.tolist() == case["input_ids"]
        assert sequence.type_ids.tolist() == case["token_type_ids"]
        assert_close(outputs(model, HIDDEN, case["texts"])[0], case["cls_hidden"])
        assert_close(outputs(model, TASK, case["texts"]), np.transpose(case["logits"]))


@pytest.mark.parametrize(("version", "entries"), [("1.0", 17964), ("3.0", 39980)])
def test_presets_match_baidus_configs(shared, tmp_path, version, entries):
    from bernie.checkpoint.describe import load_description

    folder = shutil.copytree(shared / "checkpoints" / f"ernie-{version}", tmp_path / "model")
    spec, tokenizer = load_description(folder)
    unstated = {"tasks", "norm_eps"}
    expected = preset(f"ernie-{version}-base-zh").model_dump(exclude=unstated)
    assert spec.encoder.model_dump(exclude=unstated) == expected
    assert len(read_vocabulary(folder / "vocab.txt")) == entries
    assert (tokenizer.pad, tokenizer.cls, tokenizer.sep, tokenizer.mask) == (0, 1, 2, 3)
