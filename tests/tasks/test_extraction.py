"""Extraction without training: where mentions lie, windows, results, scores and thresholds."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import filler, tiny_tokenizer
from labelled_files import read_labelled
from seqeval.metrics import f1_score as seqeval_f1
from seqeval.metrics.sequence_labeling import get_entities
from sklearn.metrics import precision_recall_fscore_support

from bernie.data.batch import TASK
from bernie.data.records import Record
from bernie.errors import BernieError
from bernie.losses.pair_scores import bias_for
from bernie.losses.pointer import UNKNOWN
from bernie.options import ReadOptions
from bernie.tasks.extract import Extraction
from bernie.tasks.extraction.candidates import Candidates, Thresholds
from bernie.tasks.extraction.thresholds import best_thresholds

TOKENIZER = tiny_tokenizer()


def task_for(rows, window=128):
    data = read_labelled(rows, ReadOptions(), "extract")
    return Extraction(Extraction.describe(data), TOKENIZER, window), data


def taught(row, window=128):
    """Each window's spans, and for the first words of each link whether it counts."""
    task, data = task_for([row], window)
    found = []
    for sequence in task.encode(data.records, labelled=True)[0].sequences:
        (gold,) = sequence.targets[TASK].labels
        firsts = gold.linkable[:, 0].tolist()
        links = {(firsts[a], firsts[b]): kind != UNKNOWN for a, b, kind in gold.links.tolist()}
        found.append((sorted(map(tuple, gold.spans[:, :2].tolist())), links))
    return found


def test_a_repeated_mention_is_linked_where_it_is_closest():
    ((spans, links),) = taught(
        {"text": "张三来了，张三住北京", "triples": [["张三", "住", "北京"]]}
    )
    assert spans == [(0, 1), (5, 6), (8, 9)]
    assert links == {(5, 8): True, (0, 8): False}


@pytest.mark.parametrize(
    ("text", "triples", "spans"),
    [
        ("banana an x", [["an", "r", "x"]], [(1, 1), (2, 2)]),  # whole words
        ("a b , x , a", [["a b", "r", "x"], ["a", "r", "x"]], [(0, 1), (3, 3), (5, 5)]),
        ("a b , x", [["a b", "in", "a"]], [(0, 0), (0, 1)]),  # nested, for want of another place
    ],
)
def test_a_mention_stands_alone_where_it_can(text, triples, spans):
    assert taught({"text": text, "triples": triples})[0][0] == spans


def test_gold_that_cannot_be_taught_is_counted_and_scored_as_missed(capsys):
    text = "张三住北京" + "好" * 40 + "上海"
    triples = [["张三", "住", place] for place in ("北京", "上海", "成都", "深圳")]
    windows = taught({"text": text, "triples": triples}, window=16)
    assert [links for _, links in windows if links] == [{(0, 3): True}]
    notes = capsys.readouterr().err
    assert "2 gold relations or arguments cannot be found in their text" in notes
    assert "1 gold relations or arguments have their ends too far apart" in notes
    task, data = task_for([{"text": text, "triples": triples}], 16)
    task.check(data)
    assert capsys.readouterr().err.count("They are scored as missed") == 2
    ends = {"subject": span(text, 0, 2), "object": span(text, 3, 5)}
    scores = task.score(data.records, [result(relations=[ends | {"predicate": "住", "score": 1}])])
    assert (scores["precision"], scores["recall"]) == (1, 0.25)


def test_a_type_that_training_never_saw_is_missed_unless_most_are(capsys):
    task, _ = task_for([{"text": "张三住北京", "entities": [[0, 2, "PER"]]}])
    task.check(task_for([{"text": "张三住北京", "entities": [[0, 2, "PER"], [3, 5, "LOC"]]}])[1])
    assert "record 1: the label 'LOC' never occurs" in capsys.readouterr().err
    with pytest.raises(BernieError, match="nor do most others"):
        task.check(task_for([{"text": "张三住北京", "entities": [[3, 5, "LOC"]]}])[1])


@pytest.mark.parametrize("window", [12, 23, 40])
def test_windows_together_give_what_one_would(monkeypatch, window):
    """This model reads no context, so a window's edges change none of its scores."""
    rows = [{"text": "张三 张", "triples": [["张三", "a", "张"], ["张", "b", "张三"]]}]
    spec = task_for(rows)[0].spec.with_settings(by_text=False, span_threshold=0.7)
    whole, windowed = (Extraction(spec, TOKENIZER, size) for size in (512, window))
    generator, outputs = np.random.default_rng(0), whole.schema.outputs
    table = generator.normal(size=(len(TOKENIZER), outputs.size)).astype(np.float32)
    table += bias_for(outputs, np.array([-1.8]), np.array([-2.5, -2.5]))
    backend = SimpleNamespace(
        run=lambda own, head: [table[s.ids[s.targets[head].positions]] for s in own]
    )
    records = [Record(filler(generator, n, n + 1)) for n in (70, 0, 3, 41)]
    monkeypatch.setattr("bernie.tasks.extract.CHUNK_TOKEN_SCORES", 30 * outputs.size)
    monkeypatch.setattr("bernie.tasks.extraction.candidates.FEWEST_KEPT", 10**6)

    def links(task):
        found = [
            ((n, *(r[k][at] for k in ("subject", "object") for at in ("start", "end"))), r)
            for n, own in enumerate(task.predict(backend, records, task.encode(records)))
            for r in own["relations"]
        ]
        scores = {(*places, r["predicate"]): r["score"] for places, r in found}
        assert len(scores) == len(found)  # none comes twice
        return scores

    bounds = [
        (n, own.start, own.end)
        for n, item in enumerate(windowed.encode(records))
        for own in item.windows
    ]
    held = {
        key: score
        for key, score in links(whole).items()
        if any(n == key[0] and a <= min(key[1:5]) and max(key[1:5]) <= b for n, a, b in bounds)
    }
    assert len(held) > 10
    assert links(windowed) == pytest.approx(held, abs=1e-4)


def decoded(rows, record, spans, links=()):
    task, _ = task_for(rows)
    numbers = task.schema.numbers
    found = Candidates(
        [(extent, numbers[label], score) for extent, label, score in spans],
        [(a, b, numbers[label], 1.0) for a, label, b in links],
    )
    return task.results.of(record, task.encode([record])[0].tokens, found, Thresholds(0.4, 0.3))


@pytest.mark.parametrize(("inner", "texts"), [([], ["北京"]), ([[0, 2, "X"]], ["北京", "北京人"])])
def test_entities_overlap_only_if_the_training_data_did(inner, texts):
    rows = [{"text": "北京人", "entities": [[0, 3, "X"], *inner]}]
    spans = [((0, 2), "entity:X", 0.6), ((0, 1), "entity:X", 0.9), ((2, 2), "entity:X", 0.3)]
    assert [e["text"] for e in decoded(rows, Record("北京人"), spans)["entities"]] == texts


def test_a_given_token_is_never_split():
    rows, record = [{"text": "北京人", "entities": [[0, 3, "X"]]}], Record("北京人")
    record.words = [(0, 2), (2, 3)]
    found = decoded(rows, record, [((0, 0), "entity:X", 0.9), ((0, 1), "entity:X", 0.5)])
    assert [entity["text"] for entity in found["entities"]] == ["北京"]


def test_each_relation_of_one_subject_gets_its_own_qualifier():
    triple = {"subject": "a", "predicate": "plays", "object": {"@value": "b", "in": "c"}}
    a, b, c, d, e = extents = [(n, n) for n in range(5)]
    links = [(a, "relation:plays", b), (a, "relation:plays", d)]
    links += [(a, "subject-slot:in", c), (a, "subject-slot:in", e)]
    links += [(b, "object-slot:in", c), (d, "object-slot:in", e)]
    spans = [(extent, "entity:", 0.9) for extent in extents]
    found = decoded([{"text": "a b c", "spo_list": [triple]}], Record("a b c d e"), spans, links)
    pairs = [(r["object"]["text"], r["qualifiers"]["in"]["text"]) for r in found["relations"]]
    assert (pairs, found["entities"]) == ([("b", "c"), ("d", "e")], [])
    assert found["relations"][0]["score"] == pytest.approx(0.81)


def span(text, start, end, type=None):
    return {"text": text[start:end], "start": start, "end": end} | ({"type": type} if type else {})


def result(**found):
    return {"entities": [], "relations": [], "events": []} | found


def random_result(generator, text):
    """Few places and types, so that two draws often agree, and often only in part."""

    def pick(*choices):
        return choices[generator.integers(len(choices))]

    def some_span():
        start = pick(0, 2)  # both have the same text
        return span(text, start, start + pick(1, 1, 2), pick("X", "X", "Y")) | {"score": 0.5}

    relations = [
        {"subject": some_span(), "predicate": pick("p", "q"), "object": some_span(), "score": 0.5}
        for _ in range(generator.integers(6))
    ]
    events = [
        {"type": pick("E", "F"), "trigger": span(text, start, start + 1), "score": 0.5}
        | {"arguments": [some_span() | {"role": pick("r", "s")} for _ in range(pick(0, 2))]}
        for start in range(generator.integers(3))
    ]
    return result(entities=[some_span(), some_span()], relations=relations, events=events)


def place(own):
    return own["start"], own["end"]


ITEMS = {  # each begins with its label
    "entity": lambda r: {(e["type"], place(e)) for e in r["entities"]},
    "relation": lambda r: {
        (x["predicate"], *((place(x[k]), x[k]["type"]) for k in ("subject", "object")))
        for x in r["relations"]
    },
    "trigger": lambda r: {(e["type"], place(e["trigger"])) for e in r["events"]},
    "argument": lambda r: {
        (f"{e['type']}/{a['role']}", place(a)) for e in r["events"] for a in e["arguments"]
    },
}


def scikit_learn(items, golds, results, label=None):
    pairs = zip(map(items, golds), map(items, results), strict=True)
    flags = [(i in a, i in b) for a, b in pairs for i in a | b if label in (None, i[0])]
    scores = precision_recall_fscore_support(*np.transpose(flags), average="binary")
    return pytest.approx(dict(zip(("precision", "recall", "f1"), scores, strict=False)))


def main_scores(scores):
    return {name: scores[name] for name in ("precision", "recall", "f1")}


def test_scores_equal_scikit_learns_overall_and_by_type():
    generator, text = np.random.default_rng(0), "北京北京"
    golds, results = ([random_result(generator, text) for _ in range(150)] for _ in range(2))
    task, data = task_for([{"text": text} | gold for gold in golds])
    scores, review = task.score(data.records, results), task.review(data.records, results)
    both = scikit_learn(lambda r: ITEMS["relation"](r) | ITEMS["argument"](r), golds, results)
    assert main_scores(scores) == both
    for kind, items in ITEMS.items():
        assert 0 < scores[f"{kind}_f1"] == scikit_learn(items, golds, results).expected["f1"]
    assert len(review.per_label) == 10
    for name, row in review.per_label.items():
        kind, label = name.split()
        assert main_scores(row) == scikit_learn(ITEMS[kind], golds, results, label)


def test_triples_without_offsets_are_compared_by_their_text():
    def triples(r):
        return {(x["subject"]["text"], x["predicate"], x["object"]["text"]) for x in r["relations"]}

    generator, text = np.random.default_rng(0), "北京北京"
    golds, results = (
        [random_result(generator, text) | {"events": []} for _ in range(50)] for _ in range(2)
    )
    task, data = task_for([{"text": text, "triples": sorted(triples(gold))} for gold in golds])
    assert main_scores(task.score(data.records, results)) == scikit_learn(triples, golds, results)


def test_flat_entities_score_as_in_seqeval():
    generator, text = np.random.default_rng(0), "北京上海深圳"
    golds, tags = generator.choice(["O", "B-X", "I-X", "B-Y"], (2, 50, 6)).tolist()
    results = [
        result(entities=[span(text, a, b + 1, t) | {"score": 1} for t, a, b in get_entities(own)])
        for own in tags
    ]
    task, data = task_for([{"tokens": list(text), "tags": own} for own in golds])
    scores = task.score(data.records, results)
    assert scores["f1"] == scores["entity_f1"] == pytest.approx(seqeval_f1(golds, tags))


def test_a_relation_needs_its_qualifiers_to_be_right():
    triple = {"subject": "a", "predicate": "plays", "object": {"@value": "b", "in": "c"}}
    task, data = task_for([{"text": "a b c", "spo_list": [triple]}])
    a, b, c = (span("a b c", at, at + 1) for at in (0, 2, 4))
    plain = {"subject": a, "predicate": "plays", "object": b, "score": 1}
    found = (
        [result(relations=[plain | {"qualifiers": own}])] for own in ({"in": c}, {"in": a}, {})
    )
    assert [task.score(data.records, results)["f1"] for results in found] == [1, 0, 0]


def test_thresholds_go_to_a_broad_peak_and_stay_without_one():
    def quality(least):
        return 0.2 * (least.span == 0.1) - abs(least.span - 0.7) - abs(least.link - 0.15)

    usual = Thresholds(0.4, 0.3)
    assert best_thresholds(quality, usual, has_links=True) == (0.7, 0.15)
    assert best_thresholds(quality, usual, has_links=False) == (0.7, 0.3)
    assert best_thresholds(lambda _: 0.1, usual, has_links=True) == usual
