"""What a config.json or a model's name asks for is followed, or refused by name."""

import json
import shutil

import pytest
import torch
import transformers as hf
from helpers import reviews
from references import assert_close, outputs, theirs
from tiny_families import logits, random_reference

import bernie
from bernie import BernieError
from bernie.backends.build import build
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.save import save_checkpoint
from bernie.data.batch import TASK

TEXT, CLASSIFIER = ["房间很干净"], "ForSequenceClassification"


def load(model, **options):
    return bernie.load(model, precision="fp32", device="cpu", **options)


def edit(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def assert_same(folder, reference, **options):
    model = load(folder, **options)
    assert_close(outputs(model, TASK, TEXT), logits(theirs(reference, model, TEXT)))


@pytest.mark.parametrize("name", sorted(set(hf.activations.ACT2CLS) - {"xielu"}))
def test_each_activation_is_followed_or_named(tmp_path, name):
    reference = random_reference(tmp_path, "Bert", CLASSIFIER, hidden_act=name)
    if name in ("gelu_10", "laplace", "prelu", "sqrtsoftplus"):
        with pytest.raises(BernieError, match=f'"hidden_act" to "{name}"'):
            load(tmp_path)
        return
    save_checkpoint(load_checkpoint(tmp_path), tmp_path / "saved")
    assert_same(tmp_path / "saved", reference)
    assert_same(tmp_path, hf.AutoModelForSequenceClassification.from_pretrained(tmp_path / "saved"))


@pytest.mark.parametrize(
    ("family", "key", "value"),
    [
        ("Bert", "position_embedding_type", "relative_key"),
        ("Bert", "is_decoder", True),
        ("Bert", "pruned_heads", {"0": [1]}),
        ("Bert", "auto_map", {"AutoModel": "modeling.Mine"}),
        ("Roberta", "quantization_config", {"load_in_8bit": True}),
        ("ModernBert", "rope_parameters", {"full_attention": {"rope_type": "yarn"}}),
    ],
)
def test_a_setting_that_makes_another_model_is_named(tmp_path, family, key, value):
    random_reference(tmp_path, family, "Model")
    edit(tmp_path, **{key: value})
    with pytest.raises(BernieError, match=f'config.json sets "{key}"'):
        load(tmp_path)


@pytest.mark.parametrize("family", ["Bert", "DistilBert", "Roberta"])
@pytest.mark.parametrize("kind", [CLASSIFIER, "ForTokenClassification", "ForQuestionAnswering"])
def test_null_fields_and_a_missing_architecture(tmp_path, capsys, family, kind):
    reference = random_reference(tmp_path, family, kind)
    nulls = ["architectures", "id2label", "position_embedding_type", "hidden_dropout_prob"]
    edit(tmp_path, **dict.fromkeys(nulls))
    assert_same(tmp_path, reference)
    assert f"read as {family}{kind}" in capsys.readouterr().err


def test_outputs_of_one_name_keep_their_own_scores(tmp_path):
    names = dict(enumerate(["same", "same", "other"]))
    reference = random_reference(tmp_path, "Bert", CLASSIFIER, id2label=names)
    (result,) = (model := load(tmp_path)).predict(TEXT)
    expected = theirs(reference, model, TEXT).logits.softmax(-1)[0].tolist()
    assert result["scores"] == pytest.approx(
        dict(zip(["same (0)", "same (1)", "other"], expected, strict=True)), abs=1e-5
    )
    assert result["score"] == pytest.approx(max(expected), abs=1e-5)


def test_the_classifiers_dropout_is_used_and_saved(tmp_path):
    random_reference(tmp_path, "Bert", CLASSIFIER, classifier_dropout=0.4)
    checkpoint = load_checkpoint(tmp_path)
    assert build(checkpoint).rate == 0.4
    save_checkpoint(checkpoint, tmp_path / "saved")
    assert hf.AutoConfig.from_pretrained(tmp_path / "saved").classifier_dropout == 0.4


def test_shards(tmp_path):
    reference = random_reference(tmp_path, "ModernBert", CLASSIFIER)
    (tmp_path / "model.safetensors").unlink()
    reference.save_pretrained(tmp_path, max_shard_size="50KB")
    assert_same(tmp_path, reference)
    *_, last = sorted(tmp_path.glob("model-*.safetensors"))
    last.unlink()
    with pytest.raises(BernieError, match=f"has no {last.name}"):
        load(tmp_path)


def test_a_classifier_beside_the_encoders_own_pooler(tmp_path):
    """As transformers saved RoBERTa before 2021."""
    reference = random_reference(tmp_path, "Roberta", CLASSIFIER)
    unused = {"roberta.pooler.dense.weight": torch.ones(32, 32)}
    torch.save(reference.state_dict() | unused, tmp_path / "pytorch_model.bin")
    (tmp_path / "model.safetensors").unlink()
    assert_same(tmp_path, reference)


def test_a_head_that_transformers_lacks_gives_it_no_label_names(tmp_path, tiny_model):
    rows = [row | {"pair": "好"} for row in reviews(8)]
    bernie.finetune(rows, dev=rows, model=tiny_model, out=tmp_path, steps=1, pooling="pair")
    config = hf.AutoConfig.from_pretrained(tmp_path)
    assert config.architectures == ["BertModel"] and "pos" not in config.id2label.values()


def test_a_family_of_ones_own(tmp_path, monkeypatch):
    monkeypatch.setattr("bernie.parts._supplied", {})
    (part := tmp_path / "camembert.py").write_text(
        "from bernie.families.roberta import Roberta\n"
        "class Camembert(Roberta):\n"
        "    model_type, class_prefix = 'camembert', 'Camembert'\n"
    )
    reference = random_reference(base := tmp_path / "base", "Roberta", CLASSIFIER)
    edit(base, model_type="camembert")
    with pytest.raises(BernieError, match=r"camembert model.*modernbert, mpnet, roberta"):
        load(base)
    assert_same(base, reference, parts=[part])
    rows, out = reviews(8), tmp_path / "out"
    bernie.finetune(rows, dev=rows, model=base, out=out, steps=1, parts=[part])
    tuned = hf.AutoModelForSequenceClassification.from_pretrained(out)
    assert isinstance(tuned, hf.CamembertForSequenceClassification)
    assert_same(out, tuned, parts=[part])
    with pytest.raises(BernieError, match=r"--parts camembert\.py"):
        load(out)


@pytest.fixture
def hub(tiny_model, tmp_path, monkeypatch):
    """The repositories and revisions that were asked for. Each holds the tiny model."""
    asked = set()

    def download(repo, revision, **_):
        asked.add((repo, revision))
        return tiny_model

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_model, "acme/reviews")
    return asked


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("acme/encoder", {("acme/encoder", None)}),
        ("acme/reviews", set()),
        ("acme/reviews@v1.2", {("acme/reviews", "v1.2")}),
        ("acme/review@refs/pr/3", {("acme/review", "refs/pr/3")}),
        ("bert-base-chinese@0a1b2c", {("google-bert/bert-base-chinese", "0a1b2c")}),
    ],
)
def test_hub_names(hub, name, asked):
    assert load(name).spec.encoder.width == 32
    assert hub == asked


@pytest.mark.parametrize("name", ["acme/review", "./acme/encoder", "acme/encoder@"])
def test_a_mistyped_folder_is_not_sent_to_the_hub(hub, name):
    with pytest.raises(BernieError, match="Unknown model"):
        load(name)
    assert not hub
