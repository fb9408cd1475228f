"""Simple Transformers and Kaggle: a table with a row for each token, and its sentence's number."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from typing import Any

from bernie.data.readers.cells import as_text, is_blank, structured
from bernie.data.readers.fields import Entities
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.names import SENTENCE_ID, TOKEN, fold
from bernie.data.readers.table import Row
from bernie.data.readers.tags import TagStyle, are_words, looks_like_tags
from bernie.errors import BernieError

_NUMBER = re.compile(
    r"(?i)(sentence:? ?)?[\w.:/-]*\d[\w.-]*", re.ASCII
)  # 7, doc1-s7, "Sentence: 7"
_TAG = [("label", "labels"), ("ner", "nertag", "nertags"), ("tag", "tags", "标签"), ("pos", "upos")]


class TokenRows(Layout):
    def recognise(self, reading: Reading) -> bool:
        if not (reading.may_hold(Entities) if reading.labelled else reading.holds(Entities)):
            return False
        sentence, token, tag = _columns(reading)
        if not token or not are_words([row.get(token) for row in reading.sample]):
            return False
        is_token = bool(reading.options.text_column) or fold(token) in TOKEN
        if sentence and not reading.all_rows(lambda row: _is_number(row.get(sentence))):
            return False  # it holds the sentences themselves
        if not reading.labelled:
            return bool(sentence) and fold(token) in TOKEN
        if not tag or any(
            isinstance(structured(row.get(tag)), list | dict) for row in reading.sample
        ):
            return False
        if looks_like_tags(Counter(str(row.get(tag)).strip() for row in reading.sample)):
            return bool(sentence) or len(reading.sample) > 4
        return bool(sentence) and is_token and _runs_on(reading, sentence)

    def convert(self, reading: Reading) -> Iterator[Row]:
        sentence, token, tag = _columns(reading)
        if not sentence:
            raise BernieError(
                f"{reading.name}: every sentence has one token, "
                "since nothing shows where one ends.\n"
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
            cells = {
                "tokens": [
                    as_text(token, at).strip(" ") or as_text(token, at) for _, at, token, _ in rows
                ]
            }
            if reading.labelled:
                cells["tags"] = [style.checked(as_text(t, at).strip(), at) for _, at, _, t in rows]
            yield rows[0][1], cells


def _is_number(cell: Any) -> bool:
    return is_blank(cell) or bool(_NUMBER.fullmatch(str(cell).strip()))


def _runs_on(reading: Reading, sentence: str) -> bool:
    """Whether a sentence's number holds for several rows."""
    numbers = [cells.get(sentence) for _, cells in reading.rows]
    runs = groupby(str(number) for number in numbers if not is_blank(number))
    return 2 * sum(1 for _ in runs) <= len(numbers)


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
    if pool.all == ["1", "2", "3"] and reading.labelled and _runs_on(reading, "1"):
        return "1", token or "2", tag or "3"
    return first(options.group_column, SENTENCE_ID), token, tag
