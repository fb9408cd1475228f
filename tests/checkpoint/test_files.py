"""Saving, and every way in which a model's files can be wrong."""

import json
import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from helpers import VOCABULARY, save_tiny, tiny_checkpoint

import bernie
from bernie import BernieError
from bernie.backends.build import build
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.pdparams import read_pdparams
from bernie.checkpoint.presets import PUBLISHED, preset
from bernie.checkpoint.save import save_checkpoint
from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.nn.network import Network


@pytest.fixture
def folder(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


@pytest.fixture
def foreign(folder):
    (folder / "bernie.json").unlink()
    return folder


def same_weights(a, b):
    return a.weights.keys() == b.weights.keys() and all(
        tensor.equal(b.weights[name]) for name, tensor in a.weights.items()
    )


def test_a_repeated_vocabulary_entry_survives_load_save_load(tmp_path):
    entries = [*SPECIAL_TOKENS, "a", "$", "b", "$", "c", "\u2028"]
    save_tiny(tmp_path / "a", tokenizer=Tokenizer(entries, TokenizerSettings()), roles=2, tasks=2)
    first = load_checkpoint(tmp_path / "a")
    save_checkpoint(first, tmp_path / "b")
    second = load_checkpoint(tmp_path / "b")
    assert second.tokenizer.vocabulary == entries
    assert second.tokenizer.encode(["c $"])[0].ids.tolist() == [9, 8]
    assert second.spec == first.spec
    assert same_weights(first, second)


@pytest.mark.parametrize("moves_before_crash", range(6))
def test_a_crash_while_saving_leaves_a_whole_model(folder, monkeypatch, moves_before_crash):
    new = tiny_checkpoint(width=16, layers=1)
    (folder / "notes.txt").write_text("mine")
    real, moves = Path.replace, iter(range(moves_before_crash))

    def crashing(source, target):
        if next(moves, None) is None:
            raise KeyboardInterrupt
        real(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", crashing)
        save_checkpoint(new, folder)
    assert same_weights(load_checkpoint(folder), new)
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_failed_write_leaves_the_old_model(folder, tiny_model, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_checkpoint(tiny_checkpoint(width=16), folder)
    assert sorted(p.name for p in folder.iterdir()) == sorted(p.name for p in tiny_model.iterdir())
    assert same_weights(load_checkpoint(folder), load_checkpoint(tiny_model))


@pytest.mark.parametrize("name", ["model.safetensors", "bernie.json"])
def test_a_cut_off_file_is_named(folder, name):
    os.truncate(folder / name, (folder / name).stat().st_size // 2)
    with pytest.raises(BernieError, match=f"{name} is damaged"):
        bernie.load(folder)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "vocab.txt"])
def test_a_missing_file_is_named(foreign, name):
    (foreign / "tokenizer.json").unlink()
    (foreign / name).unlink()
    with pytest.raises(BernieError, match=f"has no {name}"):
        bernie.load(foreign)


@pytest.mark.parametrize(
    ("held", "remedy"),
    [
        ("resume/1", "--resume"),
        ("float32.pdiparams", "save_pretrained"),
        ("best/model_state.pdparams", "such as .*best"),
    ],
)
def test_a_folder_that_is_no_model_gets_a_remedy(tmp_path, held, remedy):
    (tmp_path / held).parent.mkdir(exist_ok=True)
    (tmp_path / held).touch()
    with pytest.raises(BernieError, match=remedy):
        bernie.load(tmp_path)


def test_tokenizer_json_alone_is_enough(foreign):
    (foreign / "vocab.txt").unlink()
    assert bernie.load(foreign).tokenizer.vocabulary == VOCABULARY


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda w: w.pop("bert.encoder.layer.1.output.dense.bias"), "lacks blocks.1.down.bias"),
        (lambda w: w.update({"bert.encoder.layer.2.x.bias": torch.ones(1)}), "unexpected"),
        (lambda w: w.update({"bert.pooler.dense.bias": torch.ones(3)}), r"shape \[3\], not \[32\]"),
        (lambda w: w["bert.pooler.dense.bias"].fill_(torch.nan), "NaN"),
    ],
)
def test_loading_is_strict_also_for_training(foreign, tmp_path, change, message):
    path = foreign / "model.safetensors"
    weights = safetensors.torch.load(path.read_bytes())
    change(weights)
    safetensors.torch.save_file(weights, path)
    with pytest.raises(BernieError, match=message):
        bernie.load(foreign)
    rows = [{"text": "好", "label": "a"}, {"text": "差", "label": "b"}]
    with pytest.raises(BernieError, match=message):
        bernie.finetune(rows, dev=rows, model=foreign, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("bernie.json", {"format_version": 99, "new": 1}, "format version 99.*Upgrade"),
        ("config.json", {"model_type": "t5"}, "is a t5 model.*bert, distilbert, .*ernie"),
        ("config.json", {"hidden_act": "prelu"}, '"hidden_act" to "prelu"'),
        ("config.json", {"vocab_size": 9}, "vocabulary has"),
    ],
)
def test_a_model_that_cannot_be_followed_is_refused(folder, name, edit, message):
    if name != "bernie.json":
        (folder / "bernie.json").unlink()
    (folder / name).write_text(json.dumps(json.loads((folder / name).read_bytes()) | edit))
    with pytest.raises(BernieError, match=message):
        bernie.load(folder)


@pytest.mark.parametrize("name", ["bert-base-chinse", "./runs/missing", "/no/such/folder", ""])
def test_an_unknown_model_is_refused_without_the_network(name, monkeypatch):
    monkeypatch.setattr("bernie.checkpoint.hub.download", None)
    with pytest.raises(BernieError, match="Unknown model") as error:
        bernie.load(name)
    assert ("Did you mean bert-base-chinese?" in str(error.value)) == name.startswith("bert")


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("name", ["model_state.pdparams", "pytorch_model.bin"])
def test_a_pickle_runs_no_code(foreign, name):
    (foreign / "model.safetensors").unlink()
    payload = {"weight": Touch(foreign / "touched")}
    if name.endswith(".bin"):
        torch.save(payload, foreign / name)
    else:
        (foreign / name).write_bytes(pickle.dumps(payload, 2))
    with pytest.raises(BernieError, match=name):
        bernie.load(foreign)
    assert not (foreign / "touched").exists()


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_pdparams_layouts(tmp_path, protocol):
    whole = np.arange(6, dtype=np.float32).reshape(2, 3)
    saved = {
        "named": ("linear_0.w_0", whole),
        "half": torch.tensor([1.5, -2]).bfloat16().view(torch.uint16).numpy(),
        "big@@.0": whole.ravel()[:4],
        "big@@.1": whole.ravel()[4:],
        "UnpackBigParamInfor@@": {"big": {"OriginShape": (2, 3), "slices": ["big@@.0", "big@@.1"]}},
        "StructuredToParameterName@@": {"named": "linear_0.w_0"},
    }
    path = tmp_path / "weights.pdparams"
    path.write_bytes(pickle.dumps(saved, protocol))
    read = {name: array.tolist() for name, array in read_pdparams(path).items()}
    assert read == {"named": whole.tolist(), "half": [1.5, -2], "big": whole.tolist()}
    path.write_bytes(pickle.dumps({"a": np.array([{}])}, protocol))
    with pytest.raises(pickle.UnpicklingError, match="not of numbers"):
        read_pdparams(path)


@pytest.mark.parametrize(
    ("name", "millions"),
    [("bert-base-uncased", 109), ("bert-large-uncased", 335), ("ernie-3.0-base-zh", 118),
     ("ernie-3.0-medium-zh", 75), ("ernie-3.0-nano-zh", 18), ("ernie-3.0-xbase-zh", 296)],
)  # fmt: skip
def test_presets_have_their_published_size(name, millions):
    assert name in PUBLISHED
    spec = tiny_checkpoint({}).spec.model_copy(update={"encoder": preset(name)})
    with torch.device("meta"):
        network = Network(spec, 1)
    assert round(sum(p.numel() for p in network.parameters()) / 1e6) == millions


def test_training_a_loaded_model_leaves_its_file_alone(folder):
    before = (folder / "model.safetensors").read_bytes()
    for parameter in build(load_checkpoint(folder)).parameters():
        parameter.data.zero_()
    assert (folder / "model.safetensors").read_bytes() == before
