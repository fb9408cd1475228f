"""Each objective's labels, worked out again from the raw documents."""

import json
import random
import re
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from objectives.toy import (
    OPENINGS,
    WORDS,
    as_texts,
    curriculum,
    draw,
    gain_from,
    objective,
    parts_of,
    split,
    tokenizer_for,
    write_jsonl,
)

from bernie import BernieError
from bernie.data.batch import MLM
from bernie.data.tokenizer import Tokenizer, TokenizerSettings
from bernie.objectives import NO_LABEL
from bernie.objectives.recipes import OBJECTIVES


def labelled(objective, count=600):
    examples = draw(objective, count)
    assert examples.lengths.max() <= objective.side.window
    return parts_of(examples, objective.tokenizer), examples.labels[objective.name].tolist()


def test_next_sentence(toy):
    shown, labels = labelled(toy.objective("next-sentence"))
    for parts, label in zip(shown, labels, strict=True):
        before, after = toy.trace(parts[0])[-1], toy.trace(parts[1])[0]
        assert label == (before.document != after.document)
        assert label or after.number == before.number + 1
        assert after.number > 0
    assert np.mean(labels) == pytest.approx(0.5, abs=0.07)


def test_distance(toy):
    shown, labels = labelled(toy.objective("distance"))
    for parts, label in zip(shown, labels, strict=True):
        (first,), (second,) = map(toy.trace, parts)
        gap = second.number - first.number
        assert label == (2 if first.document != second.document else 0 if gap == 1 else 1)
        assert label != 1 or abs(gap) > 1
    assert np.bincount(labels) / len(labels) == pytest.approx([1 / 3] * 3, abs=0.07)


@pytest.mark.parametrize(("segments", "classes"), [(2, 3), (3, 9), (4, 33)])
def test_reorder(toy, segments, classes):
    recipe = {"objectives": {"reorder": {"segments": segments}}}
    reorder = curriculum(recipe, toy.path, toy.tokenizer, window=64).objectives["reorder"]
    shown, labels = labelled(reorder)
    orders = [order for n in range(1, segments + 1) for order in permutations(range(n))]
    for parts, label in zip(shown, labels, strict=True):
        runs = [toy.trace(part) for part in parts]
        assert orders[label] == tuple(sorted(runs).index(run) for run in runs)
        passage = toy.trace([t for run in sorted(runs) for p in run for t in split(p.text)])
        assert len({place.paragraph for place in passage}) == 1
    assert set(labels) == set(range(classes)) and reorder.heads["reorder"].size == classes
    assert set(draw(reorder, 200).type_ids) == set(range(segments))


def test_reorder_takes_documents_where_paragraphs_are_too_short(toy, tmp_path):
    texts = as_texts([[paragraph[:2] for paragraph in doc] for doc in toy.documents])
    reorder = objective("reorder", write_jsonl(tmp_path / "lines.jsonl", texts), toy.tokenizer)
    assert set(labelled(reorder)[1]) == set(range(9))


def token_labels(toy, name):
    """Each sentence that is shown, with its tokens' labels."""
    examples = draw(toy.objective(name), 100)
    assert (examples.token_labels[name][~examples.is_text] == NO_LABEL).all()
    labels = iter(examples.token_labels[name][examples.is_text].tolist())
    return [
        (place, [next(labels) for _ in split(place.text)])
        for (part,) in parts_of(examples, toy.tokenizer)
        for place in toy.trace(part)
    ]


def test_capitalization(toy):
    for place, labels in token_labels(toy, "capitalization"):
        assert labels == [word[0].isupper() for word in re.findall(r"\w+|\S", place.text)]


def test_every_piece_of_a_word_has_its_capitalization(tmp_path):
    vocabulary = [*tokenizer_for(["in pa"]).vocabulary, "##ris"]
    path = write_jsonl(tmp_path / "one.jsonl", ["in Paris in paris"])
    examples = draw(
        objective("capitalization", path, Tokenizer(vocabulary, TokenizerSettings())), 1
    )
    assert examples.token_labels["capitalization"].tolist() == [
        NO_LABEL,
        0,
        1,
        1,
        0,
        0,
        0,
        NO_LABEL,
    ]


def test_capitalization_is_refused_when_the_input_shows_it(toy):
    with pytest.raises(BernieError, match=r"capitalization.*lower-casing tokenizer"):
        objective("capitalization", toy.path, tokenizer_for(as_texts(toy.documents), False))


def test_token_document(toy):
    for place, labels in token_labels(toy, "token-document"):
        others = [p for p in toy.places.values() if p.document == place.document and p != place]
        elsewhere = {token for other in others for token in split(other.text)}
        assert labels == [token in elsewhere for token in split(place.text)]


def test_discourse(toy):
    discourse = toy.objective("discourse")
    shown, labels = labelled(discourse, len(discourse))
    following = {(place.document, place.number - 1): place.text for place in toy.places.values()}
    for (first, second), label in zip(shown, labels, strict=True):
        text = following[toy.trace(first)[0][:2]]
        (opening,) = [opening for opening in OPENINGS if text.startswith(opening + " ")]
        assert discourse.classes[label] == OPENINGS[opening]
        assert second == split(text.removeprefix(opening))
        assert split(opening)[0] not in first + second
    assert len(set(labels)) == len(OPENINGS)


def test_discourse_in_chinese_leaves_no_trace_of_the_connective(tmp_path):
    text = (
        "天气很好。但是，我们没有出门。但他去了学校。但愿明天下雨。因此路很滑。"
        "然而，同时还有风。结果很重要。结果，大家都迟到了。所以他说所以然。"
    )
    path = write_jsonl(tmp_path / "zh.jsonl", [text])
    discourse = objective("discourse", path, tokenizer_for([text]))
    shown, labels = labelled(discourse, len(discourse))
    found = {
        discourse.classes[n]: "".join(parts[1]) for parts, n in zip(shown, labels, strict=True)
    }
    assert found == {"但是": "我们没有出门。", "因此": "路很滑。"}


def test_discourse_with_a_cased_tokenizer_starts_every_class_alike(toy):
    cased = tokenizer_for(as_texts(toy.documents), False)
    shown, labels = labelled(objective("discourse", toy.path, cased))
    assert len(set(labels)) == len(OPENINGS)
    assert gain_from([second[0][0].isupper() for _, second in shown], labels) < 0.05


@pytest.fixture(scope="module")
def dialogues(toy, tmp_path_factory):
    rng = random.Random(0)
    talks = [
        [" ".join(rng.choices(WORDS, k=rng.randint(4, 14))) for _ in range(rng.randint(2, 9))]
        for _ in range(150)
    ]
    path = tmp_path_factory.mktemp("talks") / "talks.json"
    path.write_text(json.dumps([{"messages": [{"message": t} for t in talk]} for talk in talks]))
    places = {split(t): (d, n) for d, talk in enumerate(talks) for n, t in enumerate(talk)}
    return toy.objective("dialogue", dialogues=path), places


def test_dialogue(dialogues):
    dialogue, places = dialogues
    examples, patterns = draw(dialogue, 800), Counter()
    shown = parts_of(examples, dialogue.tokenizer)
    for turns, label, span in zip(
        shown, examples.labels["dialogue"], examples.spans(), strict=True
    ):
        talks, numbers = zip(*(places[turn] for turn in turns), strict=True)
        roles = examples.type_ids[span][examples.tokens[span] == dialogue.tokenizer.sep].tolist()
        patterns["".join("QR"[role] for role in roles)] += 1
        assert len(set(talks)) == 1 + label
        if not label:
            assert list(numbers) == sorted(set(numbers))
            assert roles == [(number - numbers[0]) % 2 for number in numbers]
    assert set(patterns) == {"QRQ", "QRR", "QQR", "QR"} and examples.lengths.max() <= 48
    assert examples.labels["dialogue"].mean() == pytest.approx(0.5, abs=0.06)
    masked = examples.token_labels[MLM][examples.is_text] != NO_LABEL
    assert masked.mean() == pytest.approx(0.15, abs=0.01)
    assert all(sequence.roles for sequence in examples.sequences(0))


@pytest.mark.parametrize("name", ["next-sentence", "distance", "reorder", "dialogue"])
def test_lengths_do_not_give_the_label_away(toy, dialogues, name):
    shown, labels = labelled(dialogues[0] if name == "dialogue" else toy.objective(name), 4000)
    lengths = [[len(part) for part in parts] for parts in shown]
    if name == "reorder":  # the paper's layout shows the number of segments, but not their order
        lengths, labels = [n for n in lengths if len(n) == 3], [n for n in labels if n >= 3]
    features = [
        [n[0] for n in lengths],
        [n[-1] for n in lengths],
        [sum(n) for n in lengths],
        [n[0] - n[-1] for n in lengths],
        [tuple(np.argsort(n)) for n in lengths],
    ]
    assert max(gain_from(feature, labels) for feature in features) < 0.04


def search_log(path, grades):
    rng = random.Random(0)
    rows = [
        {"query": query, "title": " ".join(rng.choices(WORDS, k=6)), "label": str(grade)}
        for query in WORDS[:100]
        for grade in grades
    ]
    known = {(split(row["query"]), split(row["title"])): int(row["label"]) for row in rows}
    return write_jsonl(path, rows), known


@pytest.mark.parametrize(
    ("grades", "classes"),
    [([0, 1, 1, 1, 2], {2: 0, 1: 1, 0: 2}), ([0, 0, 1], {1: 0, 0: 1, None: 2})],
    ids=["graded", "clicks"],
)
def test_relevance(toy, tmp_path, grades, classes):
    path, known = search_log(tmp_path / "log.jsonl", grades)
    plan = curriculum("relevance", toy.path, toy.tokenizer, search_log=path)
    relevance = plan.objectives["relevance"]
    shown, labels = labelled(relevance, len(relevance))
    assert labels == [classes[known.get(tuple(parts))] for parts in shown]
    assert len(set(np.bincount(labels))) == 1
    held_out = parts_of(plan.held_out(100)["relevance"][1], toy.tokenizer)
    assert {query for query, _ in held_out}.isdisjoint(query for query, _ in shown)


def test_relevance_reports_pairs_that_it_cuts(toy, tmp_path, capsys):
    path, _ = search_log(tmp_path / "log.jsonl", [0, 1, 2])
    shown, _ = labelled(toy.objective("relevance", search_log=path, window=8))
    assert {tuple(map(len, parts)) for parts in shown} == {(1, 4)}
    assert "pairs are cut to fit" in capsys.readouterr().err


def test_relevance_names_the_line_of_an_unknown_grade(toy, tmp_path):
    path, _ = search_log(tmp_path / "log.jsonl", [0, 1, 4])
    with pytest.raises(BernieError, match=r"log.jsonl, line 3: the grade is '4'"):
        toy.objective("relevance", search_log=path)


@pytest.mark.parametrize(
    "name", [n for n in OBJECTIVES.built_in() if not n.endswith(("-mask", "-lm", "-words"))]
)
def test_a_corpus_of_lone_sentences_is_refused_by_name(tmp_path, name):
    texts = [f"{word} bala" for word in WORDS]
    with pytest.raises(BernieError, match=f"The objective {name} cannot be used: it needs"):
        objective(name, write_jsonl(tmp_path / "lone.jsonl", texts), tokenizer_for(texts))
