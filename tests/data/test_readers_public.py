"""Public data sets open unedited and without options, with their documented sizes."""

import json

import pytest
from labelled_files import read_inputs, read_labelled

from bernie.errors import BernieError
from bernie.options import ReadOptions

SETS = [
    ("chnsenticorp/{}.tsv", "classify", False, {"train": 9600, "dev": 1200, "test": 1200}),
    ("thucnews-titles/{}.txt", "classify", False, {"dev": 10000, "test": 10000}),
    ("lcqmc/{}.txt", "classify", True, {"dev": 8802, "test": 12500}),
    ("msra-ner/msra_{}_bio.txt", "tag", False, {"test": 3442}),
    ("resume-ner/{}.char.bmes", "tag", False, {"train": 3821, "dev": 463, "test": 477}),
    ("cluener/{}.json", "tag", False, {"train": 10748, "dev": 1343}),
    ("cmrc2018/cmrc2018_{}.json", "qa", True, {"dev": 3219, "trial": 1002}),
    ("squad-v1.1/{}-v1.1.json.zip", "qa", True, {"dev": 10570}),
    ("wikiqa/WikiQA-{}.tsv", "rank", True, {"dev": 2733, "test": 6165}),
    ("sst2/{}.tsv", "classify", False, {"train": 67349, "dev": 872}),
    ("mrpc/{}.tsv", "classify", True, {"train": 3668, "dev": 408}),
    ("mrpc/msr_paraphrase_{}.txt", "classify", True, {"test": 1725}),
    ("stsb/stsb-en-{}.csv", "regress", True, {"train": 5749, "dev": 1500, "test": 1379}),
    ("conll2003/eng.{}", "tag", False, {"train": 14041, "testa": 3250, "testb": 3453}),
    ("ernie-kit/multi-label/{}.txt", "multilabel", False, {"train": 1000, "dev": 100}),
    ("ernie-kit/msra-ner/{}.tsv", "tag", False, {"train": 800, "dev": 500}),
    ("ernie-kit/spaced-ner/{}.txt", "tag", False, {"dev": 100}),
    ("qbqtc/{}.json", "classify", True, {"dev": 20000, "test_public": 5000}),
]
FILES = [
    (pattern.format(split), task, pair, count)
    for pattern, task, pair, counts in SETS
    for split, count in counts.items()
]


@pytest.mark.parametrize(("name", "task", "pair", "count"), FILES)
def test_opens_unedited(shared, name, task, pair, count):
    data = read_labelled(shared / "data" / name, ReadOptions())
    assert (data.task, len(data.records)) == (task, count)
    assert all((record.pair is not None) == pair for record in data.records)
    if "train" not in name:
        inputs = read_inputs(shared / "data" / name, ReadOptions(), task, pair=pair)
        assert [(r.text, r.pair) for r in inputs] == [(r.text, r.pair) for r in data.records]


def test_conll_has_its_published_number_of_entities(shared):
    data = read_labelled(shared / "data/conll2003/eng.testb", ReadOptions())
    assert sum(len(record.spans) for record in data.records) == 5648


def test_chip_cdn_is_split_between_its_terms(shared):
    path = shared / "data/chip-cdn/CHIP-CDN_train.json"
    terms = [
        row["normalized_result"].strip('"').split("##") for row in json.loads(path.read_bytes())
    ]
    records = read_labelled(path, ReadOptions()).records
    assert [set(record.labels) for record in records] == [set(row) - {""} for row in terms]


def test_a_malformed_row_is_named(shared):
    with pytest.raises(BernieError, match=r"train.tsv, line 4093: 7 cells, but the header has 5"):
        read_labelled(shared / "data/wikiqa/WikiQA-train.tsv", ReadOptions())
