"""A loaded model needs its files no more, and a damaged folder does not load."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers as hf
from helpers import VOCABULARY, save_tiny

import bernie
from bernie import BernieError
from bernie.backends.graph_files import read_graph, write_graph
from bernie.checkpoint.describe import describe
from bernie.checkpoint.files import ModelFiles
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.publish import write_description
from bernie.data.batch import TASK, Head
from bernie.data.tokenizer import Tokenizer, TokenizerSettings
from bernie.tasks.base import TaskSpec

V1 = Path(__file__).parents[1] / "formats" / "v1"
TEXTS = ["北京好", "差的", "北京好 zzz"]


@pytest.fixture
def make(tmp_path):
    """A classifier's folder. The old ones have no checksums."""

    def make(kind):
        folder = tmp_path / kind
        if kind == "new":
            task = TaskSpec("classify", ("neg", "pos"), pair=False)
            tokenizer = Tokenizer([*VOCABULARY, "北京"], TokenizerSettings(added=("北京",)))
            heads = {TASK: Head("pooled", 2)}
            return save_tiny(folder, heads=heads, task=task, tokenizer=tokenizer, spread=0.3)
        shutil.copytree(V1 / ("compressed" if "compressed" in kind else "classifier"), folder)
        if kind == "new compressed":
            files = ModelFiles(folder)
            sums = write_graph(read_graph(files, "first"), folder, "first")
            write_description(*describe(files), folder, sums)
        elif kind == "bin":
            weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
            torch.save(weights, folder / "pytorch_model.bin")
            (folder / "model.safetensors").unlink()
        return folder

    return make


KINDS = ["new", "old", "new compressed", "old compressed"]


def scores(model):
    model = bernie.load(model, precision="fp32") if isinstance(model, Path) else model
    return [result["scores"] for result in model.predict(TEXTS)]


def weights_in(folder):
    return next(path for path in folder.iterdir() if path.suffix in (".bin", ".safetensors"))


def edit(path, change):
    content = json.loads(path.read_bytes())
    change(content)
    path.write_text(json.dumps(content))


@pytest.mark.parametrize("kind", [*KINDS, "bin"])
def test_a_loaded_model_does_not_depend_on_its_files(make, kind):
    folder = make(kind)
    expected, model = scores(folder), bernie.load(folder, precision="fp32")
    for path in folder.iterdir():
        with path.open("r+b") as file:
            file.write(bytes(path.stat().st_size))
    assert scores(model) == expected
    os.truncate(weights_in(folder), 0)
    assert scores(model) == expected


def test_nor_do_the_weights_that_training_starts_from(make):
    path = weights_in(folder := make("new"))
    expected, checkpoint = load_checkpoint(folder).copy(), load_checkpoint(folder)
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    assert all(w.equal(expected.weights[name]) for name, w in checkpoint.weights.items())


@pytest.mark.parametrize("kind", KINDS)
def test_weights_whose_second_half_is_zeros_are_refused(make, kind):
    data = (path := weights_in(make(kind))).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little") if path.suffix == ".safetensors" else 0
    path.write_bytes(data[: (start + len(data)) // 2].ljust(len(data), b"\0"))
    with pytest.raises(BernieError, match=f"{path.name} is damaged"):
        bernie.load(path.parent)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("line", [0, 5, -1])
def test_a_vocabulary_that_lost_a_line_is_refused(make, kind, line):
    lines = (path := make(kind) / "vocab.txt").read_bytes().splitlines(keepends=True)
    del lines[line]
    path.write_bytes(b"".join(lines))
    with pytest.raises(BernieError, match=r"vocab\.txt is damaged"):
        bernie.load(path.parent)


@pytest.mark.parametrize("kind", ["new", "new compressed"])
def test_no_flipped_bit_changes_an_answer(make, kind):
    folder, generator = make(kind), np.random.default_rng(0)
    expected = scores(folder)
    for path in sorted(folder.iterdir()):
        if kind == "new compressed" and path.stem != "first":
            continue  # the same as in the other folder, and each answer needs a compiled graph
        whole = path.read_bytes()
        for place in generator.integers(len(whole), size=12):
            data = bytearray(whole)
            data[place] ^= 1 << generator.integers(8)
            path.write_bytes(data)
            try:
                assert scores(folder) == expected, (path.name, place)
            except BernieError as error:
                assert str(error).count("\n") < 3
        path.write_bytes(whole)


@pytest.mark.parametrize("kind", KINDS)
def test_windows_line_ends_are_no_damage(make, kind):
    expected = scores(folder := make(kind))
    for path in set(folder.iterdir()) - {weights_in(folder)}:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert scores(folder) == expected


def test_an_edit_is_taken_once_its_checksum_is_deleted(make):
    path = make("new") / "bernie.json"
    edit(path, lambda spec: spec["task"].update(labels=["差评", "好评"]))
    with pytest.raises(BernieError, match="on purpose, delete its entry"):
        bernie.load(path.parent)
    edit(path, lambda spec: spec["checksums"].pop("bernie.json"))
    assert set(scores(path.parent)[0]) == {"差评", "好评"}


@pytest.mark.parametrize("kind", ["old", "old compressed"])
@pytest.mark.parametrize("labels", [[], ["a"], ["a", "b", "c"], ["a", "a"], "ab", None])
def test_a_wrong_list_of_labels_is_named(make, kind, labels):
    edit(path := make(kind) / "bernie.json", lambda spec: spec["task"].update(labels=labels))
    with pytest.raises(BernieError, match=r"bernie\.json is damaged"):
        bernie.load(path.parent)


def test_a_foreign_model_with_too_few_label_names_is_refused(make):
    ((folder := make("old")) / "bernie.json").unlink()
    edit(folder / "config.json", lambda config: config.update(id2label={"0": "neg"}))
    with pytest.raises(BernieError, match="id2label has 1 labels for 2 outputs"):
        bernie.load(folder)


@pytest.mark.parametrize("kind", ["old", "foreign"])
def test_json_of_any_wrong_type_gives_a_message_or_does_no_harm(make, kind):
    folder = make(kind)
    if kind == "foreign":
        (folder / "bernie.json").unlink()
    for path in sorted(folder.glob("*.json")):
        whole = json.loads(path.read_bytes())
        for wrong in ([], None, "x", 3, {"a": []}):
            path.write_text(json.dumps(wrong))
            if not isinstance(wrong, dict):
                with pytest.raises(BernieError, match=f"{path.name} is damaged"):
                    bernie.load(folder)
            for key in whole:
                path.write_text(json.dumps(whole | {key: wrong}))
                try:
                    assert bernie.load(folder).spec.encoder.layers == 1
                except BernieError as error:
                    assert str(error).count("\n") < 3
        path.write_text(json.dumps(whole))


@pytest.mark.parametrize("kind", ["new", "old"])
@pytest.mark.parametrize("change", ["nothing", "weights", "tokens", "labels"])
@pytest.mark.parametrize("in_place", [True, False])
def test_a_folder_that_transformers_saved_again_gives_its_results(make, kind, change, in_place):
    folder = make(kind)
    other = {"id2label": dict(enumerate("abc")), "ignore_mismatched_sizes": True}
    model = hf.AutoModelForSequenceClassification.from_pretrained(
        folder, **other if change == "labels" else {}
    )
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    torch.manual_seed(0)
    if change == "tokens":
        tokenizer.add_tokens(["zzz"])
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    if change != "nothing":
        for parameter in model.parameters():
            parameter.data = parameter + 0.2 * torch.randn_like(parameter)
    out = folder if in_place else folder.with_name("elsewhere")
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)
    for text, found in zip(TEXTS, scores(out), strict=True):
        theirs = model(**tokenizer(text, return_tensors="pt")).logits.softmax(-1)[0].tolist()
        expected = dict(zip(model.config.id2label.values(), theirs, strict=True))
        assert found == pytest.approx(expected, abs=1e-5)
    remembered = bernie.load(out).spec.task.pair is False
    assert remembered == ((in_place or kind == "new") and change != "labels")


def test_an_unknown_users_home_is_named(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wrong, rows = "~nouser/x", [{"text": "好", "label": "a"}, {"text": "差", "label": "b"}]
    corpus = {"corpus": rows, "model": tiny_model, "out": "out"}
    for call, keywords in [
        (bernie.load, {"model": wrong}),
        (bernie.export, {"model": tiny_model, "out": wrong}),
        (bernie.compress, {"model": tiny_model, "train": rows, "out": wrong}),
        (bernie.finetune, {"model": tiny_model, "train": rows, "out": wrong}),
        *(
            (bernie.pretrain, corpus | {name: wrong})
            for name in [*corpus, "corpus_cache", "recipe", "lexicon", "add_terms", "triples"]
        ),
    ]:
        with pytest.raises(BernieError, match="~nouser/x"):
            call(**keywords)
    assert not list(tmp_path.iterdir())
