from collections import Counter

import numpy as np
import pytest
from objectives.toy import draw, objective, parts_of, split, tokenizer_for, write_jsonl

from bernie import BernieError
from bernie.data.batch import MLM
from bernie.data.corpus import IN_ENTITY, IN_PHRASE
from bernie.objectives import NO_LABEL

MASKS = ["token-mask", "knowledge-mask", "phrase-mask", "entity-mask"]
CASE = "患者服用阿司匹林"


@pytest.fixture
def chinese(tmp_path):
    def build(name, text, **keywords):
        (tmp_path / "terms.txt").write_text("阿司匹林\n")
        (tmp_path / "phrases.txt").write_text("一心一意\n")
        lists = {"lexicon": [tmp_path / "terms.txt"], "phrases": [tmp_path / "phrases.txt"]}
        path = write_jsonl(tmp_path / "corpus.jsonl", [text])
        return objective(name, path, tokenizer_for([text]), **lists, **keywords)

    return build


def targets(examples):
    return examples.token_labels[MLM] != NO_LABEL


@pytest.mark.parametrize("name", ["token-mask", "knowledge-mask"])
def test_labels_are_the_original_tokens_and_corruption_is_80_10_10(toy, name):
    examples = draw(toy.objective(name), 3000)
    chosen, tokenizer = targets(examples), toy.tokenizer
    assert all(toy.trace(part) for (part,) in parts_of(examples, tokenizer))
    assert (examples.token_labels[MLM][chosen] == examples.tokens[chosen]).all()
    assert (examples.inputs[~chosen] == examples.tokens[~chosen]).all()
    assert not np.isin(examples.tokens[chosen], [tokenizer.cls, tokenizer.sep]).any()
    hidden = examples.inputs[chosen] == tokenizer.mask
    kept = examples.inputs[chosen] == examples.tokens[chosen]
    assert (hidden.mean(), kept.mean()) == pytest.approx((0.8, 0.1), abs=0.02)
    drawn = {tokenizer.vocabulary[i] for i in examples.inputs[chosen][~hidden]}
    assert len(drawn) > 200 and not any(token.startswith("[") for token in drawn)


def test_a_term_is_masked_whole_and_as_often_as_other_words(chinese):
    masking = chinese("knowledge-mask", CASE)
    examples = draw(masking, 1000)
    term = targets(examples).reshape(1000, -1)[:, 5:9]
    assert set(term.sum(axis=1)) == {0, 4}
    assert term.mean() == pytest.approx(0.15, abs=0.04)
    hidden = (examples.inputs == masking.tokenizer.mask).reshape(1000, -1)
    assert set(hidden[:, 5:9].sum(axis=1)) == {0, 4}


@pytest.mark.parametrize("name", MASKS)
@pytest.mark.parametrize("repeats", [1, 3, 38])
def test_the_rate_is_15_percent_at_any_length(chinese, name, repeats):
    examples = draw(chinese(name, f"{CASE}一心一意，" * repeats, window=512), 6000 // repeats)
    counts = np.bincount(examples.owners, targets(examples))
    assert counts.mean() / (13 * repeats) == pytest.approx(0.15, abs=0.008)
    assert np.abs(counts - 0.15 * 13 * repeats).max() < 4


def test_a_batch_of_one_character_still_has_a_target(chinese):
    masking = chinese("knowledge-mask", "嗯")
    for start in range(20):
        (sequence,) = draw(masking, 1, start).sequences(0)
        assert sequence.targets[MLM].positions.tolist() == [1]


@pytest.mark.parametrize(("name", "flag"), [("phrase-mask", IN_PHRASE), ("entity-mask", IN_ENTITY)])
def test_a_stage_favours_its_units_and_keeps_them_whole(chinese, name, flag):
    masking = chinese(name, f"{CASE}，他说我们都要一心一意地去做，这是对的。")
    examples = draw(masking, 1000)
    favoured = (masking.side.text.flags[examples.offsets] & flag != 0) & examples.is_text
    assert targets(examples)[favoured].mean() == pytest.approx(0.5, abs=0.06)
    assert set(targets(examples)[favoured].reshape(-1, 4).sum(axis=1)) == {0, 4}


def test_a_stage_without_its_units_is_refused(chinese):
    with pytest.raises(BernieError, match=r"entity-mask.*needs entities.*--lexicon"):
        chinese("entity-mask", "嗯")


def test_an_epoch_holds_every_training_sentence_once_and_the_next_masks_afresh(toy):
    masking = toy.objective("token-mask")
    epochs = [draw(masking, len(masking), start) for start in (0, len(masking))]
    shown = [parts_of(examples, toy.tokenizer) for examples in epochs]
    train = masking.side.text.corpus.train
    wanted = Counter(place for place in toy.places.values() if place.document in train)
    for epoch in shown:
        assert Counter(place for (part,) in epoch for place in toy.trace(part)) == wanted
    assert shown[0] != shown[1]
    first, second = (set(examples.offsets[targets(examples)]) for examples in epochs)
    assert len(first & second) / len(first) == pytest.approx(0.15, abs=0.05)


@pytest.mark.parametrize("window", [8, 11, 12, 13, 30])
def test_a_long_sentence_is_split_between_units_and_nothing_is_lost(chinese, window):
    text = f"{CASE}，" * 20
    masking = chinese("knowledge-mask", text, window=window)
    examples = draw(masking, len(masking))
    parts = ["".join(part) for (part,) in parts_of(examples, masking.tokenizer)]
    assert examples.lengths.max() <= window
    assert sorted(examples.offsets[examples.is_text]) == list(range(len(split(text))))
    assert sum(part.count("阿司匹林") for part in parts) == 20


def test_a_document_of_thousands_of_sentences_is_covered(chinese):
    masking = chinese("token-mask", "今天很好。" * 2345, window=20)
    examples = draw(masking, len(masking))
    assert sorted(examples.offsets[examples.is_text]) == list(range(5 * 2345))
