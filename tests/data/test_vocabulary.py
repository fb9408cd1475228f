import random

import pytest

from bernie.data.vocabulary import add_terms, train_vocabulary
from bernie.errors import BernieError

TEXTS = ["患者服用阿司匹林。", "The patients were Walking, talking and walking."] * 3


def spell(tokenizer, text):
    return [tokenizer.vocabulary[i] for i in tokenizer.encode([text])[0].ids]


def test_trained_vocabulary_covers_both_languages():
    tokenizer = train_vocabulary(iter(TEXTS), 1000)
    assert spell(tokenizer, "患者 WALKING.") == ["患", "者", "walking", "."]
    assert "[UNK]" not in spell(tokenizer, "quiz 2024?")
    assert len(set(tokenizer.vocabulary)) == len(tokenizer)


def test_training_is_deterministic_and_fills_the_size():
    rng = random.Random(0)
    texts = ["".join(rng.choices("abcdefghij  ", k=60)) for _ in range(100)] * 2  # many ties
    first = train_vocabulary(texts, 400).vocabulary
    assert len(first) == 400
    assert all(train_vocabulary(order, 400).vocabulary == first for order in (texts, texts[::-1]))


def test_a_small_size_keeps_frequent_characters_and_says_so(capsys):
    tokenizer = train_vocabulary(["好好好的的吗"], 7)
    assert spell(tokenizer, "好的吗") == ["好", "的", "[UNK]"]
    assert "1 rare characters" in capsys.readouterr().err


@pytest.mark.parametrize(("texts", "size"), [([" "], 100), (TEXTS, 5)])
def test_nothing_to_train(texts, size):
    with pytest.raises(BernieError):
        train_vocabulary(texts, size)


@pytest.mark.parametrize("copies", [1, 100])
def test_added_terms_are_single_tokens(copies):
    old = train_vocabulary(TEXTS, 1000)
    new, pieces = add_terms(
        old, ["阿司匹林", "COVID-19", "walking Aspirin", "阿司匹林", "患", "龘"]
    )
    assert new.vocabulary == [*old.vocabulary, "阿司匹林", "covid-19", "aspirin", "龘"]
    assert pieces[len(old)] == [old.ids[character] for character in "阿司匹林"]
    assert list(pieces) == list(range(len(old), len(new)))
    text = "用阿司匹林龘 Covid-19, aspirin "
    expected = ["用", "阿司匹林", "龘", "covid-19", ",", "aspirin"]
    assert spell(new, text * copies) == expected * copies
    assert add_terms(new, ["阿司匹林", "aspirin"])[1] == {}
