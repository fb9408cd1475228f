"""However n texts are saved, prediction reads those n texts."""

import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from labelled_files import read_inputs

from bernie.options import ReadOptions

LOOK_ALIKES = ["text", "label", "id", "question", "Vitamin B", "Type O", "Size M", "7", "NA", ""]
TEXTS = st.lists(
    st.sampled_from(LOOK_ALIKES) | st.text("ab好 ,;|\"'#\n", max_size=8), min_size=1, max_size=8
)


def delimited(rows, separator=","):
    csv.writer(out := io.StringIO(), delimiter=separator).writerows(rows)
    return out.getvalue().encode()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return out.getvalue()


def with_ids(texts):
    return [("id", "text"), *enumerate(texts)]


def lines(texts):
    assume(not any("\n" in text for text in texts))
    return "".join(f"{text}\n" for text in texts).encode()


def headerless(texts):
    assume(texts[0] not in ("text", "question"))  # which is then the header
    # Else the file is just as well a table with that separator.
    assume(not any(all(mark in text for text in texts if text.strip()) for mark in ";|"))
    return delimited([text] for text in texts)


FORMATS = {
    "lines.txt": lines,
    "lines.txt.gz": lambda texts: gzip.compress(lines(texts)),
    "lines.zip": lambda texts: zipped("a.txt", lines(texts)),
    "headerless.csv": headerless,
    "column.csv": lambda texts: delimited([text] for text in ["text", *texts]),
    "ids.csv": lambda texts: delimited(with_ids(texts)),
    "semicolons.csv": lambda texts: delimited(with_ids(texts), ";"),
    "ids.tsv": lambda texts: delimited(with_ids(texts), "\t"),
    "ids.xlsx": lambda texts: workbook(with_ids(texts)),
    "records.jsonl": lambda texts: "\n".join(json.dumps({"text": t}) for t in texts).encode(),
    "array.json": lambda texts: json.dumps(texts).encode(),
    "column.parquet": lambda texts: pd.DataFrame({"text": texts}).to_parquet(),
}


@pytest.mark.parametrize("name", FORMATS)
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(TEXTS, st.sampled_from(["classify", "tag", None]))
def test_n_texts_give_n_records(tmp_path_factory, name, texts, task):
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(FORMATS[name](texts))
    assert [record.text for record in read_inputs(path, ReadOptions(), task, pair=False)] == texts
