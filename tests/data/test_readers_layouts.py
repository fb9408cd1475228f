"""Known layouts: as training files, as test files, and as input for prediction."""

import io
import json
from dataclasses import replace

import pytest
from labelled_files import fields_of, label_sets, mentions, read_labelled, reader

from bernie.data.readers import layouts
from bernie.data.readers.sources import Source, input_table
from bernie.data.readers.table import Table
from bernie.data.tag_schemes import spell
from bernie.errors import BernieError
from bernie.options import ReadOptions


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def word(number, form, upos, xpos="_"):
    return f"{number}\t{form}\t_\t{upos}\t{xpos}\t_\t0\tdep\t_\t_\n"


def task(text, *annotations):
    return {"id": 7, "data": {"text": text}, "annotations": [{"result": a} for a in annotations]}


def choice(*labels, name="mood"):
    return {"from_name": name, "type": "choices", "value": {"choices": list(labels)}}


def region(start, end, text, label):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"id": text, "from_name": "names", "type": "labels", "value": value}


RELATION = {"type": "relation", "from_id": "Ann", "to_id": "Rome"}
CONLLU = (
    "# text = Ann saw Rome\n" + word(1, "Ann", "PER") + word(2, "saw", "_") + word(3, "Rome", "LOC")
)
TAGGED = {
    "a.conllu": CONLLU,
    "a.txt": "Ann/PER saw/O Rome/LOC\n",
    "prefixed.txt": "Ann/B-PER saw/O Rome/B-LOC\r\n\r\n",
    "a.csv": "sentence_id,words,labels\n1,Ann,B-PER\n1,saw,O\n1,Rome,B-LOC\n",
    "kaggle.csv": "Sentence #,Word,POS,Tag\nSentence: 1,Ann,N,B-PER\n,saw,V,O\n,Rome,N,B-LOC\n",
    "studio.json": json.dumps(
        [task("Ann saw Rome", [region(0, 3, "Ann", "PER"), region(8, 12, "Rome", "LOC"), RELATION])]
    ),
    "spert.json": json.dumps(
        {
            "tokens": ["Ann", "saw", "Rome"],
            "entities": [
                {"type": t, "start": i, "end": i + 1} for t, i in [("PER", 0), ("LOC", 2)]
            ],
            "relations": [{"head": 0, "tail": 1, "type": "Saw"}],
        }
    ),
    "doccano.jsonl": json.dumps(
        {
            "id": 1,
            "data": "Ann saw Rome",
            "label": [
                {"id": 1, "start_offset": 0, "end_offset": 3, "label": "PER"},
                {"id": 2, "start_offset": 8, "end_offset": 12, "label": "LOC"},
            ],
            "relations": [{"from_id": 1, "to_id": 2, "type": "Saw"}],
            "Comments": [],
        }
    ),
}


@pytest.mark.parametrize("name", TAGGED)
@pytest.mark.parametrize("known", [{}, {"task": "tag", "labels": ("O", "B-PER", "B-LOC")}])
def test_tagging_layouts_agree(read, capsys, name, known):
    (record,) = read(TAGGED[name], name, **known).records
    linked = "relation" in TAGGED[name]
    assert [(r.subject.text, r.object.text) for r in record.relations] == [("Ann", "Rome")] * (
        linked and not known
    )
    assert (record.text, record.spans) == ("Ann saw Rome", [("PER", 0, 3), ("LOC", 8, 12)])
    assert ("Relations left unread" in capsys.readouterr().err) == (linked and bool(known))


@pytest.mark.parametrize("header", [["sentence_id,words,labels"], []])
@pytest.mark.parametrize("separator", ["\t", ",", ", ", ";"])
def test_token_rows_end_where_the_number_changes(read, header, separator):
    lines = [*header, "0,Ann,B-PER", "0,left,O", "0,early,O", "1,Rome,B-LOC", "1,fell,O"]
    data = read("\n".join(lines).replace(",", separator), "a.csv")
    assert [record.text for record in data.records] == ["Ann left early", "Rome fell"]


def write_brat(folder, name, text, ann):
    (folder / f"{name}.txt").write_bytes(text.encode())
    (folder / f"{name}.ann").write_bytes(ann.encode())


@pytest.mark.parametrize("name", ["one.txt", "one.ann"])
@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("去\n苏州", 2),
        ("去\r\n苏州", 3),
        ("去\r\n苏州", 2),
        ("\ufeff去\n苏州", 3),
        ("\ufeff去\n苏州", 2),
    ],
)
def test_a_brat_pair(tmp_path, name, text, start):
    write_brat(tmp_path, "one", text, f"T1\tCity {start} {start + 2}\t苏州\n")
    assert mentions(read_labelled(tmp_path / name, ReadOptions())) == [("City", "苏州")]


def test_a_brat_folder(tmp_path, capsys):
    ann = "T1\tP 0 3\tAnn\nT2\tL 4 7;12 15\tNew Rio\nR1\tIn Arg1:T1 Arg2:T2\n#1\tNote T1\tok\n"
    write_brat(tmp_path, "a", "Ann New and Rio", ann)
    write_brat(tmp_path, "b", "Nobody", "")
    (tmp_path / "c.txt").write_text("Not yet labelled")
    data = read_labelled(tmp_path, ReadOptions(), "tag")
    assert (len(data.records), mentions(data)) == (2, [("P", "Ann"), ("L", "New"), ("L", "Rio")])
    notes = capsys.readouterr().err
    assert "only --task extract trains on them: 1" in notes
    assert "want of an .ann file: 1" in notes
    write_brat(tmp_path, "b", "Nobody", "\nT1\tP zero 3\tNob\n")
    with pytest.raises(BernieError, match=r"b.ann, line 2: .* no brat annotation"):
        read_labelled(tmp_path, ReadOptions())


def test_conllu_contractions_and_other_columns(read):
    content = "# text = au lit\n" + word("1-2", "au", "_") + word(1, "à", "ADP", "P")
    content += word(2, "le", "ADP", "D") + word("2.1", "est", "AUX") + word(3, "lit", "NOUN", "N")
    data = read(content)
    (record,) = data.records
    assert record.text == "à le lit"
    assert spell(record.spans, record.words, data.scheme) == ["ADP", "ADP", "NOUN"]
    assert [kind for kind, _ in mentions(read(content, label_column="XPOS"))] == ["P", "D", "N"]
    with pytest.raises(BernieError, match="line 7: a CoNLL-U line"):
        read(content + "4\tcut\n")


def test_words_with_tags_stand_alone(read):
    data = read("19990101-01-001-001/m  苏州/ns 无锡/ns [长江/ns 大桥/n]ns 1/2/m ，/w\n")
    assert [text for _, text in mentions(data)] == ["苏州", "无锡", "长江", "大桥", "1/2", "，"]
    with pytest.raises(BernieError, match="line 9: 'b' has no tag"):
        read("a/x b/y\n" * 8 + "a/x b\n")


def test_fasttext(read):
    lines = "__label__hot , too warm\n\ncool air __label__cold\n"
    assert [(r.text, r.label) for r in read(lines).records] == [
        ("too warm", "hot"),
        ("cool air", "cold"),
    ]
    assert label_sets(read(lines, task="multilabel", labels=("hot", "cold"))) == [["hot"], ["cold"]]
    assert label_sets(read(lines + "__label__hot __label__cold both\n"))[2] == ["hot", "cold"]


def test_label_studio_annotations(read):
    tasks = [
        task("agreed", [choice("a")], [choice("a")]),
        task("split", [choice("a")], [choice("b")]),
    ]
    tasks += [
        task("untouched"),
        task("cancelled", [choice("a")]),
        task("true", [choice("a")], [choice("b")]),
    ]
    tasks[3]["annotations"][0]["was_cancelled"] = tasks[4]["annotations"][1]["ground_truth"] = True
    found = [(record.text, record.label) for record in read(tasks).records]
    assert found == [("agreed", "a"), ("split", "a"), ("split", "b"), ("true", "b")]
    several = [task("x", [choice("a", "b")]), task("y", []), task("z")]
    assert label_sets(read(several)) == [["a", "b"], []]


def test_label_studio_with_two_controls(read):
    tasks = [task("Ann", [choice("calm"), region(0, 3, "Ann", "PER")])]
    with pytest.raises(
        BernieError, match=r"(?s)mood \(choices\), names \(labels\).*--label-column"
    ):
        read(tasks)
    assert read(tasks, label_column="mood").records[0].label == "calm"
    assert mentions(read(tasks, task="tag")) == [("PER", "Ann")]


@pytest.mark.parametrize(
    ("row", "holds", "shown"),
    [
        (
            {"text": "Cold soup", "opinions": [{"target": "soup", "polarity": "bad"}]},
            "aspect sentiment",
            {"text": "Cold soup", "pair": "soup", "label": "bad"},
        ),
        (
            [["It is May."], [{"question": "When?", "choice": ["May", "June"], "answer": "May"}]],
            "multiple-choice",
            {"group": 1, "text": "PASSAGE When?", "pair": "May", "label": 1},
        ),
        (
            {"question": "When?", "choices": ["May", "June"], "label": 1},
            "multiple-choice",
            {"group": 1, "text": "PASSAGE When?", "pair": "May", "label": 0},
        ),
    ],
)
def test_refusals_show_a_row_that_is_taken(read, row, holds, shown):
    with pytest.raises(BernieError, match=holds) as error:
        read([row, row])
    assert json.loads(str(error.value).splitlines()[-1]) == shown
    assert read([shown]).records[0].pair == shown["pair"]


def test_a_text_that_spills_is_shown(read):
    lines = [
        "v1,v2,,",
        "ok,Lunch at noon,,",
        "ad,Win a boat,,",
        "ok,Back soon,,",
        "ad,Cheap loans,,",
    ]
    assert [record.label for record in read("\n".join(lines), "a.csv").records] == ["ok", "ad"] * 2
    with pytest.raises(BernieError, match=r"line 6: the text spills .* Milk \|  eggs"):
        read("\n".join([*lines, "ok,Milk, eggs,"]), "a.csv")
    table = "text,label,\nfine,ok,\nboat,ad,check this\nsoon,ok,\n"
    assert len(read(table, "a.csv").records) == 3
    with pytest.raises(BernieError, match="line 5: the text spills"):
        read(table + "loans,fine,ok\nwin,ad,\nyes,ok,\n", "a.csv")


@pytest.mark.parametrize(
    ("name", "content", "task", "first"),
    [
        ("a.conllu", CONLLU, "tag", {"tokens": ["Ann", "saw", "Rome"], "text": "Ann saw Rome"}),
        ("a.txt", "a/x b/y c/x d/y e/x\n", "tag", {"tokens": list("abcde")}),
        ("a.csv", "sentence_id,word\n1,Ann\n1,saw\n", "tag", {"tokens": ["Ann", "saw"]}),
        ("a.conll", "苏0 B-X\n州1 I-X\n", "tag", {"tokens": ["苏", "州"], "tags": ["B-X", "I-X"]}),
        ("a.txt", "__label__hot too warm\n", "classify", {"text": "too warm"}),
        ("a.json", json.dumps([task("Hi")]), "classify", {"id": 7, "text": "Hi"}),
    ],
)
def test_input_for_prediction(tmp_path, name, content, task, first):
    (path := tmp_path / name).write_bytes(content.encode())
    source, fields = Source(path, ReadOptions()), fields_of(task, labels=("O", "B-x"))
    reading = layouts.Reading(path, ReadOptions(), fields, labelled=False, source=source)
    table = layouts.apply_layouts(reading, lambda: input_table(source))
    assert [cells for _, cells in table.rows] == [first]


@pytest.mark.parametrize("content", ["and/or km/h\n", "Type O\nVitamin B\nBoeing B-52\nGroup O\n"])
def test_texts_to_predict_are_no_layout(tmp_path, content):
    (path := tmp_path / "a.txt").write_text(content)
    options, plain = ReadOptions(), Table("a.txt", iter(()), plain=True)
    reading = layouts.Reading(
        path, options, fields_of("tag"), labelled=False, source=Source(path, options)
    )
    assert layouts.apply_layouts(reading, lambda: plain) is plain


def test_a_new_module_is_a_new_layout(read, tmp_path, monkeypatch):
    (tmp_path / "arrows.py").write_text(
        "from bernie.data.readers.layouts import Layout\n"
        "class Arrows(Layout):\n"
        "    parses_file = True\n"
        "    def recognise(self, reading): return '=>' in ''.join(reading.head)\n"
        "    def convert(self, reading):\n"
        "        for n, line in reading.lines:\n"
        "            yield f'line {n}', dict(zip(('text', 'label'), line.split('=>')))\n"
    )
    monkeypatch.setattr(layouts, "__path__", [*layouts.__path__, str(tmp_path)])
    monkeypatch.setattr(layouts, "_built_in", layouts.LAYOUTS.built_in)
    assert [record.label for record in read("sun=>dry\nrain=>wet\n").records] == ["dry", "wet"]


@pytest.mark.parametrize(
    "content",
    [
        "__label__hot too warm\n__label__cold too cool\n",
        "苏 B-X\n州 I-X\n\n好 O\n啊 O\n",
        "小林/nr 在/p 苏州/ns\n他/r 去/v 北京/ns\n",
        "text,label\ngood,1\nbad,0\n",
    ],
)
def test_piped_training_data_is_read_like_a_file(read, monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    piped, filed = read_labelled("-", ReadOptions()), read(content)
    assert piped.task == filed.task
    assert [replace(r, where="") for r in piped.records] == [
        replace(r, where="") for r in filed.records
    ]
