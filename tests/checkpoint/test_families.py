"""Every family gives transformers' outputs: loaded, packed, trained, saved and exported."""

import numpy as np
import pytest
import torch
import transformers as hf
from helpers import reviews
from references import assert_close, encode, outputs, theirs
from tiny_families import CONFIGS, logits, random_reference

import bernie
from bernie import BernieError
from bernie.backends.build import build
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.save import save_checkpoint, transformers_tensors
from bernie.data.batch import CLS_POSITION, HIDDEN, MLM, TASK, Target, pack
from bernie.data.rows import rectangles
from bernie.nn.graph import PackedGraph
from bernie.nn.hardware import Hardware
from bernie.options import RunOptions
from bernie.shipping.prune import Pruner, with_shapes

PAIR = ("房间很干净 good", "服务太差了 2024")
# From within ModernBERT's local window to past MPNet's last bucket.
TEXTS = ["a", "good day", "good dog", "房间很干净，服务热情", "a b c " * 28]
KINDS = {
    "Model": HIDDEN,
    "ForMaskedLM": MLM,
    "ForSequenceClassification": TASK,
    "ForTokenClassification": TASK,
    "ForQuestionAnswering": TASK,
}
NEW = ["Roberta", "MPNet", "Electra", "ModernBert"]  # each has something that BERT lacks
CORPUS = [{"text": f"{row['text']}。好差。{row['text']}。"} for row in reviews(40)]
QUICK = {"steps": 2, "batch_size": 4, "lr": 1e-2, "precision": "fp32"}


def load(model):
    return bernie.load(model, precision="fp32", device="cpu")


def sequences_for(model, head, texts=TEXTS):
    sequences = [encode(model, [text]) for text in texts]
    pooled = head in model.spec.heads and model.spec.heads[head].per_sequence
    for sequence in sequences:
        sequence.targets[head] = Target(CLS_POSITION if pooled else np.arange(len(sequence)))
    return sequences


def reopened(folder, kind):
    auto = getattr(hf, "AutoModel" + kind.removeprefix("Model"))
    reference, loading = auto.from_pretrained(folder, output_loading_info=True)
    assert all("pooler" in name and kind == "Model" for name in loading["missing_keys"])
    return reference


@pytest.mark.parametrize("family", CONFIGS)
@pytest.mark.parametrize(("kind", "head"), KINDS.items())
def test_outputs_match_and_survive_saving(tmp_path, family, kind, head):
    reference = random_reference(tmp_path / "a", family, kind)
    model = load(tmp_path / "a")
    for text, ours in zip(TEXTS, model.backend.run(sequences_for(model, head), head), strict=True):
        assert_close(ours, logits(theirs(reference, model, [text])))
    save_checkpoint(load_checkpoint(tmp_path / "a"), tmp_path / "b")
    expected, again = logits(theirs(reference, model, PAIR)), reopened(tmp_path / "b", kind)
    assert type(again) is type(reference)
    assert_close(outputs(load(tmp_path / "b"), head, PAIR), expected)
    assert_close(logits(theirs(again, model, PAIR)).numpy(), expected, 1e-5)


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("Electra", {"embedding_size": 32}),
        ("ModernBert", {"classifier_pooling": "cls", "global_attn_every_n_layers": 2}),
        ("ModernBert", dict.fromkeys(["attention_bias", "mlp_bias", "norm_bias"], True)),
        ("ModernBert", {"classifier_bias": True, "decoder_bias": False, "local_rope_theta": 50.0}),
    ],
)
@pytest.mark.parametrize("kind", ["ForMaskedLM", "ForSequenceClassification"])
def test_a_familys_options(tmp_path, family, changes, kind):
    reference = random_reference(tmp_path, family, kind, **changes)
    save_checkpoint(load_checkpoint(tmp_path), tmp_path / "saved")
    model = load(tmp_path / "saved")
    for other in reference, reopened(tmp_path / "saved", kind):
        assert_close(outputs(model, KINDS[kind], PAIR), theirs(other, model, PAIR).logits)


@pytest.mark.parametrize("family", NEW)
def test_gradients_of_a_packed_batch_match(tmp_path, family):
    reference = random_reference(tmp_path, family, "ForSequenceClassification")
    checkpoint = load_checkpoint(tmp_path)
    network, sequences = build(checkpoint).eval(), sequences_for(checkpoint, TASK)
    network(pack(sequences))[TASK].square().sum().backward()
    for sequence in sequences:
        reference(torch.tensor(sequence.ids[None]).long()).logits.square().sum().backward()
    checkpoint.weights = {name: w.grad for name, w in network.named_parameters()}
    expected = dict(reference.named_parameters())
    for name, gradient in transformers_tensors(checkpoint).items():
        torch.testing.assert_close(gradient, expected[name].grad, atol=2e-4, rtol=1e-3)


@pytest.mark.parametrize("family", ["DistilBert", *NEW])
def test_what_bernie_trains_reopens_as_its_family(tmp_path, family):
    base = random_reference(tmp_path / "base", family, "ForMaskedLM")
    adapted = bernie.pretrain(
        CORPUS, model=tmp_path / "base", out=tmp_path / "a", recipe="ernie-2.0", **QUICK
    )
    rows = [row | {"pair": "好"} for row in reviews(8)]
    tuned = bernie.finetune(rows, dev=rows, model=adapted, out=tmp_path / "b", **QUICK)
    for trained, kind in (adapted, "ForMaskedLM"), (tuned, "ForSequenceClassification"):
        model, reference = load(trained), reopened(trained.name, kind)
        assert reference.config.model_type == base.config.model_type
        inputs = hf.AutoTokenizer.from_pretrained(trained.name)(*PAIR, return_tensors="pt")
        with torch.no_grad():
            assert_close(outputs(model, KINDS[kind], PAIR), reference(**inputs).logits)


def test_modernberts_classifier_starts_from_its_masked_lm_head(tmp_path):
    random_reference(tmp_path / "a", "ModernBert", "ForMaskedLM")
    bernie.pretrain(CORPUS, model=tmp_path / "a", out=tmp_path / "b", **QUICK)
    rows, settings = reviews(8), QUICK | {"lr": 1e-9}
    bernie.finetune(rows, dev=rows, model=tmp_path / "b", out=tmp_path / "c", **settings)
    base = reopened(tmp_path / "b", "ForMaskedLM")
    tuned = reopened(tmp_path / "c", "ForSequenceClassification")
    torch.testing.assert_close(tuned.head.state_dict(), base.head.state_dict())


@pytest.mark.parametrize("family", NEW)
@pytest.mark.parametrize("kind", ["ForSequenceClassification", "ForTokenClassification"])
def test_the_exported_graph_gives_the_same_with_several_texts_in_a_row(tmp_path, family, kind):
    random_reference(tmp_path, family, kind)
    model, graph = load(tmp_path), PackedGraph(build(load_checkpoint(tmp_path)).eval(), TASK)
    expected = model.backend.run(sequences := sequences_for(model, TASK), TASK)
    for rectangle in rectangles(sequences, TASK):
        found = graph(*map(torch.tensor, rectangle.inputs.values())).detach().numpy()
        for number, row, own in rectangle.members:
            assert_close(found[row, own], expected[number])


@pytest.mark.parametrize("family", NEW)
def test_pruning_units_that_do_nothing_changes_nothing(tmp_path, family):
    random_reference(tmp_path, family, "ForSequenceClassification")
    teacher = load_checkpoint(tmp_path)
    for layer in range(teacher.spec.encoder.layers):
        teacher.weights[f"blocks.{layer}.attention_out.weight"][:, 8 * layer : 8 * layer + 16] = 0
        teacher.weights[f"blocks.{layer}.down.weight"][:, ::2] = 0
    sequences = sequences_for(teacher, TASK)
    hardware = Hardware.choose(RunOptions(device="cpu", precision="fp32"))
    student = Pruner(teacher, sequences, hardware).student(0.5)
    assert set(student.spec.encoder.shapes) == {(2, 24)}
    save_checkpoint(student, tmp_path / "student")
    student = with_shapes(load_checkpoint(tmp_path / "student"), student.spec.encoder.shapes)
    ours, expected = (build(own).eval()(pack(sequences))[TASK] for own in (student, teacher))
    torch.testing.assert_close(ours, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("family", NEW)
def test_two_towers_start_from_a_family_or_refuse_it_by_name(tmp_path, family):
    random_reference(tmp_path / "base", family, "ForMaskedLM")
    job = QUICK | {"model": tmp_path / "base", "out": tmp_path / "a", "recipe": "ernie-3.0"}
    if family in ("MPNet", "ModernBert"):
        with pytest.raises(BernieError, match=f"is a {family.lower()} model"):
            bernie.pretrain(CORPUS, **job)
        return
    towers = load(bernie.pretrain(CORPUS, **job | {"lr": 1e-9}))
    assert_close(towers.embed(TEXTS), load(tmp_path / "base").embed(TEXTS))
    assert isinstance(towers.generate("好", max_new_tokens=2), str)
