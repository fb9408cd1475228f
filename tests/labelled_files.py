"""Write a small labelled file and read it back, for the tests of layouts."""

import json

from bernie.data import readers
from bernie.data.readers.fields import Texts
from bernie.options import ReadOptions
from bernie.tasks import TASKS


def fields_of(task, **model):
    return TASKS[task].fields(task, **model) if task else Texts(**model)


def read_labelled(data, options, task=None, **model):
    return readers.read_labelled(data, options, fields_of(task, **model))


def read_inputs(data, options, task, **model):
    return readers.read_inputs(data, options, fields_of(task, **model))


def reader(folder):
    def read(content, name="a.txt", task=None, labels=(), **options):
        if not isinstance(content, str):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
            name = "a.jsonl"
        (path := folder / name).write_bytes(content.encode())
        return read_labelled(path, ReadOptions(**options), task, labels=labels)

    return read


def mentions(data):
    return [(s.type, r.text[s.start : s.end]) for r in data.records for s in r.spans]


def label_sets(data):
    return [record.labels for record in data.records]
