"""Every objective and task, with byte-level BPE and with SentencePiece."""

import json

import numpy as np
import pytest
from helpers import save_tiny
from tiny_tokenizers import KINDS, tokenizer_of

import bernie
from bernie.objectives.recipes import OBJECTIVES

SENTENCES = [
    "Anna Berg lives in Oslo.",
    "However, she works in Paris.",
    "Therefore, the train is her home.",
    "张三住在北京。",
    "但是，房间很干净。",
]
FAST = {"steps": 2, "batch_size": 4}


@pytest.fixture(scope="module", params=KINDS)
def model(request, tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("model"), tokenizer=tokenizer_of(request.param))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    turns = [rng.permutation(SENTENCES).tolist() for _ in range(12)]
    files = {
        "corpus": "\n".join(json.dumps({"text": "\n".join(own)}) for own in turns),
        "dialogues": "\n".join(map(json.dumps, turns)),
        "search_log": "\n".join(
            json.dumps({"text": a, "pair": b, "label": n % 3}) for n, (a, b, *_) in enumerate(turns)
        ),
        "lexicon": json.dumps({"term": "the train"}),
        "phrases": json.dumps({"term": "her home"}),
        "triples": "\n".join(
            json.dumps(dict(zip(("head", "relation", "tail"), row, strict=True)))
            for row in [("Anna Berg", "home", "Oslo"), ("张三", "住", "北京"), ("erg", "in", "slo")]
        ),
    }
    for name, text in files.items():
        (folder / f"{name}.jsonl").write_text(text)
    return {name: folder / f"{name}.jsonl" for name in files}


def inspect(model, data, objective):
    return bernie.inspect(model=model, objective=objective, count=40, max_length=96, **data)


def text_of(tokenizer, tokens):
    return tokenizer.backend.decode([tokenizer.ids[token] for token in tokens]).strip()


@pytest.mark.parametrize(
    "objective", sorted(OBJECTIVES.built_in().keys() - {"capitalization", "document-lm"})
)
def test_examples_follow_the_template(model, data, objective):
    tokenizer = bernie.load(model).tokenizer
    for example in inspect(model, data, objective):
        ids = np.array([tokenizer.ids.get(token, tokenizer.mask) for token in example["tokens"]])
        parts = tokenizer.template.split(ids)
        assert tokenizer.join(parts).ids.tolist() == ids.tolist()
        assert len(ids) <= 96 and all(map(len, parts)) and not any(example.get("type_ids", ()))


def test_units_are_masked_whole(model, data):
    tokenizer, masked = bernie.load(model).tokenizer, set()
    for example in inspect(model, data, "entity-mask"):
        places = np.array(example["masked"], dtype=int)
        for run in np.split(places, np.flatnonzero(np.diff(places) > 1) + 1):
            masked.add(text_of(tokenizer, [example["tokens"][place] for place in run]))
    assert {"the train", "北京"} <= masked
    assert all(
        "\ufffd" not in text and ("train" in text) == ("the" in text.split()) for text in masked
    )


def test_white_space_does_not_tell_where_a_sentence_stood(model, data):
    tokenizer = bernie.load(model).tokenizer
    ids = ([tokenizer.ids[t] for t in e["tokens"]] for e in inspect(model, data, "distance"))
    parts = {tuple(part) for own in ids for part in tokenizer.template.split(np.array(own))}
    assert len(parts) == len(SENTENCES)


def test_triples_are_found_as_whole_words(model, data):
    tokenizer = bernie.load(model).tokenizer
    examples = inspect(model, data, "knowledge-text")
    sentences = {text_of(tokenizer, e["tokens"][e["special"][2] :]) for e in examples}
    assert sentences == {SENTENCES[0], SENTENCES[3]}
    assert not any(e["tokens"][e["masked"][0]] == "in" for e in examples if len(e["masked"]) == 1)


def test_a_connective_is_removed_with_its_comma(model, data):
    tokenizer = bernie.load(model).tokenizer
    examples = inspect(model, data, "discourse")
    found = {e["label_name"]: text_of(tokenizer, e["tokens"][e["special"][2] :]) for e in examples}
    assert found["however"] == "she works in Paris." and found["但是"] == "房间很干净。"


def test_fill_mask_takes_either_spelling(model):
    loaded = bernie.load(model)
    results = [loaded.fill_mask(f"Anna lives in {mask}.") for mask in ("[MASK]", "<mask>")]
    assert results[0] == results[1]
    tokens = [candidate["token"] for candidate in results[0]["masks"][0]["candidates"]]
    assert results[0]["text"] == f"Anna lives in {tokens[0]}."
    assert all(token and token == token.strip() and "\ufffd" not in token for token in tokens)


def test_entities_and_answers_have_exact_offsets(model, tmp_path):
    texts = [
        f"{start}{name} 👍 lives" for name in ("Anna", "张三") for start in ("", "  ", "👍 in ")
    ]
    spans = [
        (text.index(name), name) for text in texts for name in ("Anna", "张三") if name in text
    ]
    cases = list(zip(texts, spans, strict=True))
    options = {"model": model, "steps": 60, "lr": 3e-3, "batch_size": 6}
    rows = [
        {"text": text, "entities": [{"type": "PER", "start": at, "end": at + len(name)}]}
        for text, (at, name) in cases
    ]
    for task in "tag", "extract":
        tagger = bernie.finetune(rows, dev=rows, task=task, out=tmp_path / task, **options)
        found = [[(e["start"], e["text"]) for e in r["entities"]] for r in tagger.predict(texts)]
        assert found == [[span] for span in spans]
    rows = [
        {"question": "who", "context": text, "answers": [{"text": name, "answer_start": at}]}
        for text, (at, name) in cases
    ]
    reader = bernie.finetune(rows, dev=rows, out=tmp_path / "qa", **options)
    assert [(r["start"], r["answer"]) for r in reader.predict(rows)] == spans


def test_pre_training_with_added_terms_reopens(model, data, tmp_path):
    options = {key: data[key] for key in ("corpus", "dialogues")} | FAST | {"steps": 12}
    trained = bernie.pretrain(model=model, out=tmp_path, add_terms=data["lexicon"], **options)
    assert trained.tokenizer.definition == bernie.load(tmp_path).tokenizer.definition
    assert len(trained.tokenizer.spellings(["train"])[0][0]) == 1
