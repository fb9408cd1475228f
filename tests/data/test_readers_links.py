"""Relations, events and nested entities, in the layouts that data sets and tools give them."""

import json

import pandas as pd
import pytest
from labelled_files import mentions, read_inputs, read_labelled, reader

from bernie.data.records import Event, Mention, Relation
from bernie.errors import BernieError
from bernie.options import ReadOptions

TEXT, TOKENS = "Ann Lee saw Rome", ["Ann", "Lee", "saw", "Rome"]
ANN, ROME = Mention("Ann Lee", "PER", 0, 7), Mention("Rome", "LOC", 12, 16)
SAW = Relation(ANN, "Saw", ROME)
SPANS = [ANN._asdict(), ROME._asdict()]
TOKEN_SPANS = [{"type": "LOC", "start": 3, "end": 4}, {"type": "PER", "start": 0, "end": 2}]


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def doccano(text=TEXT, shift=0, **relation):
    entities = [
        {"id": id, "label": m.type, "start_offset": m.start + shift, "end_offset": m.end + shift}
        for id, m in ((1, ROME), (0, ANN))  # the ids are not their places in the list
    ]
    relations = [{"id": 9, "from_id": 0, "to_id": 1, "type": "Saw"} | relation]
    return {"id": 1, "text": text, "entities": entities, "relations": relations, "Comments": []}


def label_studio(**arrow):
    regions = [
        {"id": m.type, "from_name": "label", "type": "labels"}
        | {"value": {"start": m.start, "end": m.end, "text": m.text, "labels": [m.type]}}
        for m in (ANN, ROME)
    ]
    arrow = {"type": "relation", "from_id": "PER", "to_id": "LOC", "labels": ["Saw"]} | arrow
    return {"id": 1, "data": {"text": TEXT}, "annotations": [{"result": [*regions, arrow]}]}


WITH_OFFSETS = {
    "spert": {
        "tokens": TOKENS,
        "entities": TOKEN_SPANS,
        "relations": [{"head": 1, "tail": 0, "type": "Saw"}],
    },
    "dygie": {
        "doc_key": "a",
        "sentences": [["Hello", "."], TOKENS],
        "ner": [[], [[2, 3, "PER"], [5, 5, "LOC"]]],
        "relations": [[], [[2, 3, 5, 5, "Saw"]]],
    },
    "numbers as other tools write them": {
        "tokens": TOKENS,
        "entities": TOKEN_SPANS,
        "relations": [{"head": "1", "tail": 0.0, "type": "Saw"}],
    },
    "ends that count tokens": {
        "tokens": TOKENS,
        "entities": TOKEN_SPANS,
        "relations": [{"head": TOKEN_SPANS[1], "tail": {"start": 3, "end": 4}, "type": "Saw"}],
    },
    "doccano": doccano(),
    "label studio": label_studio(direction="right"),
    "label studio, leftward": label_studio(from_id="LOC", to_id="PER", direction="left"),
    "predict": {
        "text": TEXT,
        "entities": [span | {"score": 0.9} for span in SPANS],
        "relations": [{"subject": SPANS[0], "predicate": "Saw", "object": SPANS[1], "score": 0.8}],
        "events": [],
    },
    "ends without types": {
        "text": TEXT,
        "entities": SPANS,
        "relations": [
            {"head": {"start": 0, "end": 8}, "type": "Saw", "tail": {"start": 12, "end": 16}}
        ],
    },
}


@pytest.mark.parametrize("task", [None, "extract"])
@pytest.mark.parametrize("name", WITH_OFFSETS)
def test_layouts_with_offsets_agree(read, tmp_path, name, task):
    data = read([WITH_OFFSETS[name]], task=task)
    record = data.records[-1]
    assert (data.task, record.text, record.relations) == ("extract", TEXT, (SAW,))
    assert record.spans == [ANN[1:], ROME[1:]]
    inputs = read_inputs(tmp_path / "a.jsonl", ReadOptions(), "extract")
    assert [own.text for own in inputs] == [own.text for own in data.records]


@pytest.mark.parametrize("name", ["spert", "doccano", "predict"])
def test_a_table_holds_the_same(tmp_path, name):
    frame = pd.DataFrame([WITH_OFFSETS[name]])
    frame.to_parquet(tmp_path / "a.parquet")
    frame.map(lambda c: json.dumps(c) if isinstance(c, list) else c).to_csv(tmp_path / "a.csv")
    for data in frame, tmp_path / "a.parquet", tmp_path / "a.csv":
        assert read_labelled(data, ReadOptions()).records[0].relations == (SAW,)


def test_relations_follow_offsets_that_count_utf_16(read):
    (record,) = read([doccano("🦩🦩 " + TEXT, shift=5)]).records
    assert [(r.subject.text, r.object[2:]) for r in record.relations] == [("Ann Lee", (15, 19))]


def test_an_arrow_may_point_both_ways_and_have_no_label(read):
    (record,) = read([label_studio(direction="bi", labels=[])]).records
    assert set(record.relations) == {(ANN, "related", ROME, ()), (ROME, "related", ANN, ())}


def test_brat_has_relations_and_events(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "a.ann").write_text(
        "R1\tSaw Arg1:T1 Arg2:T2\t\nT1\tPER 0 7\tAnn Lee\nT2\tLOC 12 16\tRome\n"
        "T3\tSight 8 11\tsaw\nE1\tSight:T3 Theme:T1 Theme2:T2\n*\tAlias T1 T2\n"
    )
    data = read_labelled(tmp_path, ReadOptions())
    (record,) = data.records
    assert (data.task, mentions(data)) == ("extract", [("PER", "Ann Lee"), ("LOC", "Rome")])
    assert record.relations == (SAW, SAW._replace(predicate="Alias"))
    assert record.events == (("Sight", ("saw", "", 8, 11), (("Theme", ANN), ("Theme", ROME))),)
    (tmp_path / "a.ann").write_text(
        "T1\tPER 0 7\tAnn Lee\nT2\tLOC 12 16\tRome\nT3\tSight 8 11\tsaw\n"
        "E1\tSight:T3 Arg0:T1 Arg1:T2\n"
    )
    (event,) = read_labelled(tmp_path, ReadOptions()).records[0].events
    assert event.arguments == (("Arg0", ANN), ("Arg1", ROME))
    (tmp_path / "a.ann").write_text("T1\tPER 0 7\tAnn Lee\nR1\tSaw Arg1:T1 Arg2:T2\n")
    with pytest.raises(BernieError, match=r"a.ann, line 2: .* does not link"):
        read_labelled(tmp_path, ReadOptions())


@pytest.mark.parametrize(
    "gold",
    [
        {"triple_list": [["Ann Lee", "Saw", "Rome"]]},
        {"spo_list": [{"subject": "Ann Lee", "predicate": "Saw", "object": "Rome"}]},
        {"relationMentions": [{"em1Text": "Ann Lee", "em2Text": "Rome", "label": "Saw"}]},
    ],
)
def test_triples_without_offsets(read, gold):
    data = read([{"text": TEXT} | gold, {"text": "Nothing"} | {key: [] for key in gold}])
    expected = Relation(Mention("Ann Lee"), "Saw", Mention("Rome"))
    assert (data.task, [r.relations for r in data.records]) == ("extract", [(expected,), ()])


def test_duie_has_types_and_further_slots(read):
    triple = {
        "subject": "张三",
        "subject_type": "人物",
        "predicate": "饰演",
        "object": {"@value": "李四", "inWork": "北京"},
        "object_type": {"@value": "角色", "inWork": "作品"},
    }
    (record,) = read([{"text": "张三在北京演李四", "spo_list": [triple]}]).records
    slots = (("inWork", Mention("北京", "作品")),)
    assert record.relations == ((Mention("张三", "人物"), "饰演", Mention("李四", "角色"), slots),)


def test_duee_events(read):
    arguments = [
        {"argument_start_index": 0, "role": "谁", "argument": "张三", "alias": []},
        {"argument_start_index": -1, "role": "哪里", "argument": "北京", "alias": []},
    ]
    event = {"event_type": "出行", "trigger": "去", "trigger_start_index": 2}
    row = {"text": "张三去北京", "id": "x", "event_list": [event | {"arguments": arguments}]}
    roles = ("谁", Mention("张三", "", 0, 2)), ("哪里", Mention("北京"))
    assert read([row]).records[0].events == (Event("出行", Mention("去", "", 2, 3), roles),)


@pytest.mark.parametrize(
    "gold",
    [
        {"entities": [*TOKEN_SPANS, {"type": "NAME", "start": 1, "end": 2}], "relations": {}},
        {
            "entity_mentions": [
                {"entity_type": type, "start": a, "end": b, "text": " ".join(TOKENS[a:b])}
                for type, a, b in [("PER", 0, 2), ("NAME", 1, 2), ("LOC", 3, 4)]
            ]
        },
        {"ner": [[0, 1, "PER"], [1, 1, "NAME"], [3, 3, "LOC"]]},
    ],
    ids=["exclusive", "quoted", "inclusive"],
)
def test_genia_counts_tokens(read, gold):
    data = read([{"tokens": TOKENS} | gold])
    assert data.task == "extract"
    assert mentions(data) == [("PER", "Ann Lee"), ("NAME", "Lee"), ("LOC", "Rome")]


@pytest.mark.parametrize(("flat", "task"), [(49, "tag"), (48, "extract")])
def test_over_a_hundredth_of_overlaps_makes_it_extraction(read, flat, task):
    nested = {"text": TEXT, "entities": [[0, 7, "PER"], [4, 7, "NAME"]]}
    rows = [{"text": TEXT, "entities": SPANS, "relations": []}] * flat + [nested]
    assert read(rows).task == task
    assert read(rows, task="tag").task == "tag"


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("sentiment", {"triples": [["Ann", "Saw", "Rome"]]}),
        ("label", {"tokens": 4, "entities": [{"name": "Ann"}]}),
    ],
)
def test_a_class_beside_other_fields_is_still_the_label(read, name, more):
    assert read([{"text": TEXT + c, name: c} | more for c in "abab"]).task == "classify"


def test_a_file_of_tokens_may_have_no_entities(read):
    (record,) = read([{"tokens": TOKENS, "entities": [], "relations": []}], task="tag").records
    assert (record.text, record.spans) == (TEXT, [])


def test_rows_that_nobody_labelled_are_counted(read, capsys):
    assert (
        len(read([{"text": TEXT, "triples": [["Ann", "Saw", "Rome"]]}, {"text": "x"}]).records) == 1
    )
    assert "want of a label: 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (doccano(to_id=7), "names the entity 7"),
        (doccano(type=""), "cannot read the relation"),
        ({"text": TEXT, "relations": [["Ann", "Saw"]]}, "cannot read the relation"),
        ({"text": TEXT, "events": [{"type": "Sight", "trigger": ""}]}, "cannot read the event"),
        (
            {"text": TEXT, "events": [{"type": "a", "trigger": "saw", "trigger_start_index": 1}]},
            "'saw' is not at 1-4",
        ),
        (WITH_OFFSETS["spert"] | {"tokens": TOKENS[:3]}, "3-4 is no entity among 3 tokens"),
        (WITH_OFFSETS["dygie"] | {"ner": [[]]}, "each sentence needs a list"),
    ],
)
def test_a_bad_row_is_named(read, row, message):
    with pytest.raises(BernieError, match=rf"a.jsonl, line 1.*{message}"):
        read([row], task="extract")


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("cmeee/CMeEE_dev.json", (5000, 20300, 0, 0)),
        ("cmeie/CMeIE_dev.json", (3585, 0, 10613, 0)),  # 13 more are repeats
        ("conll04/test.json", (288, 1079, 422, 0)),
        ("webnlg-triples/test_triples.json", (703, 0, 1607, 0)),
        ("duee/duee_dev.json", (1498, 0, 0, 1790)),
    ],
)
def test_public_sets_open_unedited(shared, name, counts):
    data = read_labelled(shared / "data" / name, ReadOptions())
    golds = [(1, len(r.spans), len(r.relations), len(r.events)) for r in data.records]
    assert (data.task, tuple(map(sum, zip(*golds, strict=True)))) == ("extract", counts)
    inputs = read_inputs(shared / "data" / name, ReadOptions(), "extract")
    assert [record.text for record in inputs] == [record.text for record in data.records]
