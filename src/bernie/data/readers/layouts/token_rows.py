"""Simple Transformers and Kaggle: a table with a row for each token, and its sentence's number."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from typing import Any

from bernie.data.readers.cells import as_text, is_blank
from bernie.data.readers.column_pool import ColumnPool
from bernie.data.readers.layouts import Reading
from bernie.data.readers.names import TOKEN
from bernie.data.readers.table import Row
from bernie.data.readers.tags import TagStyle, are_words, looks_like_tags
from bernie.errors import BernieError

READS = "rows"
_SENTENCE = ("sentenceid", "sentenceidx", "sentid", "sentenceno", "sentence", "句子编号", "句号")
_TAG = [("label", "labels"), ("ner", "nertag", "nertags"), ("tag", "tags", "标签"), ("pos", "upos")]


def recognise(reading: Reading) -> bool:
    if reading.task not in (None, "tag") or not (reading.labelled or reading.task):
        return False
    sentence, token, tag = _columns(reading)
    if not token or not are_words([row.get(token) for row in reading.sample]):
        return False
    if not reading.labelled or not tag:
        return bool(sentence) and not reading.labelled
    if not all(isinstance(row.get(tag), str) or is_blank(row.get(tag)) for row in reading.sample):
        return False
    tags = Counter(str(row.get(tag)).strip() for row in reading.sample)
    if sentence:  # a column of whole sentences beside a word is another kind of data
        numbers = (str(row.get(sentence)) for row in reading.sample)
        return all(len(n) < 40 and n.count(" ") < 2 for n in numbers) and (
            looks_like_tags(tags) or bool(reading.task) or _is_numbered(reading, sentence)
        )
    return len(reading.sample) > 4 and looks_like_tags(tags)


def convert(reading: Reading) -> Iterator[Row]:
    sentence, token, tag = _columns(reading)
    if not sentence:
        raise BernieError(
            f"{reading.name}: every sentence has one token, since nothing shows where one ends.\n"
            'Add a column "sentence_id". Or write a token, a tab and its tag on each line, and '
            "an empty line after each sentence."
        )
    reading.use_columns(text_column=None, label_column=None, group_column=None)
    tokens: Iterable[tuple[str, str, Any, Any]] = (
        (as_text(row.get(sentence), at).strip(), at, row.get(token), row.get(tag))
        for at, row in reading.rows
    )
    if reading.labelled:
        tokens = held = list(tokens)
        style = TagStyle.of(Counter(as_text(tag, at).strip() for _, at, _, tag in held))
    # Kaggle's file numbers only the first token of each sentence.
    numbered = accumulate(tokens, lambda before, row: (row[0] or before[0], *row[1:]))
    for _, group in groupby(numbered, lambda row: row[0]):
        rows = list(group)
        cells = {"tokens": [as_text(token, at) for _, at, token, _ in rows]}
        if reading.labelled:
            cells["tags"] = [style.checked(as_text(t, at).strip(), at) for _, at, _, t in rows]
        yield rows[0][1], cells


def _is_numbered(reading: Reading, sentence: str) -> bool:
    """Whether the column holds numbers that run on over several rows."""
    numbers = [str(cells.get(sentence)).strip() for _, cells in reading.rows]
    runs = [number for number, _ in groupby(filter(None, numbers))]
    return 2 * len(runs) <= len(numbers) and all(run[-1].isdecimal() for run in runs)


def _columns(reading: Reading) -> tuple[str, str, str]:
    """Of the sentence, the token and the tag. Empty for one that is not there."""
    pool = ColumnPool(reading.name, reading.sample[0] if reading.sample else (), [])
    options = reading.options

    def first(option: str | None, *tiers: Iterable[str]) -> str:
        try:
            return pool.given("", option) or next(filter(None, map(pool.first, tiers)), "")
        except BernieError:
            return ""  # the choice of columns reports it

    token, tag = first(options.text_column, TOKEN, ("text",)), first(options.label_column, *_TAG)
    if pool.all == ["1", "2"]:
        token, tag = token or "1", tag or "2"
    return first(options.group_column, _SENTENCE), token, tag
