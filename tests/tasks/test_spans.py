"""Tagging and question answering, with scripted logits in the model's place."""

import numpy as np
import pytest
from helpers import tiny_tokenizer
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from bernie import BernieError
from bernie.data.batch import TASK
from bernie.data.records import Answer, Record, Span
from bernie.data.template import Template
from bernie.predictor import predict_records
from bernie.tasks.base import TaskSpec
from bernie.tasks.qa import Answering
from bernie.tasks.tag import Tagging
from bernie.tasks.tag_paths import best_bio_path
from bernie.tasks.windows import central_windows, even_parts

TOKENIZER = tiny_tokenizer()
TAGS = ("O", "B-LOC", "I-LOC", "B-PER", "I-PER")
PLACES = {"北": 1, "京": 2, "上": 1, "海": 2, "深": 1, "圳": 2}
quick = settings(derandomize=True, max_examples=80, deadline=None, database=None)
texts = st.text(
    st.sampled_from("好北京 a\u3000\r\n🦩éİ1,\u200b\u0301") | st.characters(codec="utf-8"),
    max_size=60,
)


class Scripted:
    """A back end whose row at each position depends on the token there alone."""

    def __init__(self, row):
        self.row = row

    def run(self, sequences, head):
        return [
            np.array(
                [self.row(TOKENIZER.vocabulary[i]) for i in s.ids[s.targets[head].positions]], "f4"
            )
            for s in sequences
        ]


def tagger(window=128, **spec):
    return Tagging(TaskSpec("tag", TAGS, **spec), TOKENIZER, window)


def answerer(window=64, top_k=1, **spec):
    task = Answering(TaskSpec("qa", **spec), TOKENIZER, window)
    task.top_k = top_k
    return task


def tag(record, classes=PLACES, **options):
    backend = Scripted(lambda token: 9 * np.eye(len(TAGS))[classes.get(token, 0)])
    return next(predict_records(tagger(**options), backend, [record]))


def answer(context, question="在哪里", **options):
    backend = Scripted(
        lambda token: [9.0 * (token == "成"), 9.0 * (token == "都")] if token != "[CLS]" else [2, 2]
    )
    return next(predict_records(answerer(**options), backend, [Record(question, context)]))


def noise(size):
    generator = np.random.default_rng(0)
    return Scripted(lambda _: 3 * generator.normal(size=size))


def spans(result):
    return [(e["type"], e["text"], e["start"], e["end"]) for e in result["entities"]]


@pytest.mark.parametrize(
    ("text", "place", "start"),
    [
        ("好🦩 🦚吃的北京", "北京", 6),
        ("他  住在\u3000上海\r\n", "上海", 6),
        ("2024年iPhone15在深圳发布", "深圳", 14),
        ("好" * 600 + "北京", "北京", 600),
    ],
)
def test_entities_index_the_untouched_text(text, place, start):
    assert spans(tag(Record(text))) == [("LOC", place, start, start + 2)]


def test_an_entity_is_whole_wherever_the_windows_meet():
    for before in range(40):
        found = spans(tag(Record("好" * before + "北京海" + "好" * (40 - before)), window=16))
        assert found == [("LOC", "北京海", before, before + 3)]


def test_scores_count_gold_beyond_the_first_window():
    record = Record("好" * 600 + "北京成都", spans=[Span("LOC", 600, 602), Span("LOC", 602, 604)])
    assert tagger().score([record], [tag(record)]) == {"precision": 1, "recall": 0.5, "f1": 2 / 3}


def test_pieces_of_a_word_give_one_span_and_characters_do_not_merge():
    classes = {"z": 3, "##b": 1, "##i": 3, "张": 3, "三": 1}
    found = spans(tag(Record("Zbigniewski 张三"), classes))
    assert found == [("PER", "Zbigniewski", 0, 11), ("PER", "张", 12, 13), ("LOC", "三", 13, 14)]


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [
        ("BIO", "O B-LOC I-LOC I-LOC B-LOC"),
        ("BMES", "O B-LOC M-LOC E-LOC S-LOC"),
        ("BIOES", "O B-LOC I-LOC E-LOC S-LOC"),
        ("IOB1", "O I-LOC I-LOC I-LOC B-LOC"),
    ],
)
def test_given_tokens_get_tags_in_the_training_scheme(scheme, tags):
    record = Record("在北京海深", words=[(i, i + 1) for i in range(5)])
    assert tag(record, scheme=scheme)["tags"] == tags.split()


def test_a_given_token_is_never_split():
    result = tag(Record("u.s. won", words=[(0, 4), (5, 8)]), {"u": 1, "s": 3})
    assert (spans(result), result["tags"]) == ([("LOC", "u.s.", 0, 4)], ["B-LOC", "O"])


def test_gold_that_tags_cannot_express_is_counted(capsys):
    gold = [Span("PER", 5, 11), Span("LOC", 14, 16), Span("PER", 14, 15)]
    record = Record("2024年iPhone15在深圳发布", spans=gold, where="a.json, line 3")
    (encoded,) = tagger().encode([record], labelled=True)
    assert encoded.sequences[0].targets[TASK].labels.tolist() == [0, 0, 3, 0, 1, 2, 0, 0]
    notes = capsys.readouterr().err
    assert "1 gold spans start or end inside a token" in notes
    assert "1 gold spans overlap" in notes
    assert "a.json, line 3" in notes


@pytest.mark.parametrize("favour", [0, 1, 3])
def test_the_bio_path_is_the_best_valid_one(favour):
    """Texts of five words, end to end. The more I- tags are favoured, the further they reach."""
    texts = np.random.default_rng(favour).normal(size=(300, 5, len(TAGS)))
    texts[..., 2::2] += favour
    valid = np.array(
        [
            path
            for path in np.ndindex(*[len(TAGS)] * 5)
            if all(
                TAGS[b][0] != "I" or TAGS[a][2:] == TAGS[b][2:]
                for a, b in zip((0, *path), path, strict=False)
            )
        ]
    )
    best = valid[texts[:, range(5), valid].sum(2).argmax(1)]
    found = best_bio_path(np.concatenate(texts), np.arange(0, 1500, 5))
    assert found.tolist() == best.ravel().tolist()
    assert [best_bio_path(text, [0]).tolist() for text in texts] == best.tolist()


def test_answers_together_score_as_each_windows_softmax():
    task = Answering(TaskSpec("qa", pair=True), TOKENIZER, 64)
    records = [Record("谁", "好" * length) for length in (3, 0, 9, 1)]
    encoded, generator = task.encode(records), np.random.default_rng(0)
    outputs = [[generator.normal(size=(len(r.pair) + 1, 2))] * bool(r.pair) for r in records]
    for own, result in zip(outputs, task.decode_all(records, encoded, outputs), strict=True):
        for logits in own:
            joint = np.triu(np.outer(*softmax(logits, 0)[1:].T))
            assert result["score"] == pytest.approx(joint.max())
            assert result["score"] == pytest.approx(joint[result["start"], result["end"] - 1])
        assert bool(result["answer"]) == bool(own)


def test_an_answer_is_not_widened_to_the_unspaced_passage():
    result = answer("会议明天在成都举行")
    assert (result["answer"], result["start"], result["end"]) == ("成都", 5, 7)


def test_top_answers_differ_wherever_the_windows_overlap():
    for before in range(0, 120, 7):
        result = answer("好" * before + "成都" + "好" * (120 - before), top_k=3)
        assert (result["answer"], result["start"]) == ("成都", before)
        assert len({(a["start"], a["end"]) for a in result["answers"]}) == 3


def test_no_answer_is_given_only_when_allowed_or_without_a_context():
    assert answer("他明天来", unanswerable=True)["answer"] == ""
    assert answer("好" * 200 + "成都", unanswerable=True)["answer"] == "成都"
    assert answer("他明天来")["answer"] != ""
    assert answer(" ")["answer"] == ""


def test_a_question_that_fills_the_window_is_refused():
    with pytest.raises(BernieError, match="question has 60 tokens"):
        answer("成都" * 20, question="哪" * 60)


def test_each_window_is_trained_on_the_answer_or_on_cls():
    record = Record("在哪里", "好" * 100 + "成都" + "好" * 100, answers=[Answer("成都", 100)])
    (encoded,) = answerer().encode([record], labelled=True)
    taught = set()
    for sequence in encoded.sequences:
        target = sequence.targets[TASK]
        ids = sequence.ids[target.positions[target.labels.argmax(0)]]
        taught.add(tuple(TOKENIZER.vocabulary[i] for i in ids))
    assert taught == {("成", "都"), ("[CLS]", "[CLS]")}


@quick
@given(texts, st.integers(8, 40), st.booleans())
def test_any_entity_slices_the_text(text, window, strict):
    (result,) = predict_records(tagger(window, strict=strict), noise(len(TAGS)), [Record(text)])
    for entity in result["entities"]:
        assert text[entity["start"] : entity["end"]] == entity["text"] != ""
        assert 0 < entity["score"] <= 1


@quick
@given(texts, st.integers(12, 40))
def test_any_answer_slices_the_context(context, window):
    (result,) = predict_records(answerer(window, top_k=4), noise(2), [Record("谁", context)])
    for found in result["answers"]:
        assert context[found["start"] : found["end"]] == found["answer"]


@quick
@given(st.integers(0, 200), st.none() | st.integers(0, 200), st.integers(8, 64))
def test_even_parts_fit_and_leave_nothing_out(first, second, window):
    texts = [np.arange(n) for n in (first, second) if n is not None]
    windows = even_parts(texts[0], texts[1] if len(texts) > 1 else None, window, Template(0, 1))
    assert all(len(TOKENIZER.join(parts)) <= window for parts in windows)
    for text, parts in zip(texts, zip(*windows, strict=True), strict=True):
        assert np.array_equal(np.unique(np.concatenate(parts)), text)


@quick
@given(st.integers(1, 500), st.integers(6, 64), st.integers(1, 9))
def test_each_wanted_token_lies_in_exactly_one_window(length, room, every):
    wanted, seen = np.arange(0, length, every), []
    for start, end, own in central_windows(length, room, wanted):
        assert end - start <= room
        assert start <= wanted[own].min() <= wanted[own].max() < end <= length
        seen.extend(wanted[own])
    assert seen == list(wanted)
