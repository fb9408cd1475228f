"""Write a small labelled file and read it back, for the tests of layouts."""

import json

from bernie.data.readers import read_labelled
from bernie.options import ReadOptions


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
