"""Tell the task from the labels, or stop where they could mean two."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from bernie.data.readers import names
from bernie.data.readers.cells import NUMBER, as_flag, as_text, is_blank, native, structured
from bernie.data.readers.columns import Columns
from bernie.data.readers.entities import holds_entities
from bernie.data.readers.fields import (
    Answers,
    Classes,
    Entities,
    Extractions,
    Fields,
    Grades,
    LabelSets,
    Numbers,
    Pairs,
    TargetTexts,
)
from bernie.data.readers.label_sets import hash_separator, label_separator, split_labels
from bernie.data.readers.links import holds_links, link_columns
from bernie.data.readers.table import SAMPLE_ROWS, Row
from bernie.data.readers.tags import are_words, looks_like_tags, one_tag_a_token
from bernie.data.records import Record, count_overlaps
from bernie.errors import BernieError, note

_SMALL = 20
_MOST_OVERLAPS = 0.01  # the share of spans that tagging may lose
# What each kind of data is trained for where no --task is given. Other tasks have to be asked for.
_USUAL_TASKS: dict[type[Fields], str] = {
    Classes: "classify",
    LabelSets: "multilabel",
    Numbers: "regress",
    Entities: "tag",
    Extractions: "extract",
    Answers: "qa",
    Grades: "rank",
    Pairs: "embed",
    TargetTexts: "generate",
}


def usual_task(name: str, fields: Fields, records: list[Record]) -> str:
    if type(fields) is Entities:
        spans = [[span[1:] for span in record.spans or ()] for record in records]
        if (inner := sum(map(count_overlaps, spans))) > _MOST_OVERLAPS * sum(map(len, spans)):
            note(f"{name}: {inner:,} spans overlap another, which --task tag would leave out.")
            return _USUAL_TASKS[Extractions]
    if type(fields) not in _USUAL_TASKS:
        raise BernieError(f"{name} holds {type(fields).__name__}. Give the --task that reads them.")
    return _USUAL_TASKS[type(fields)]


def has_links(rows: list[Row], keys: list[str], chosen: str | None) -> bool:
    """Whether relations or events are the gold, and not a further field of rows with a class."""

    def cells(key: str) -> Iterator[Any]:
        return (cell for _, row in rows if not is_blank(cell := row.get(key)))

    usual = {names.fold(chosen)} if chosen else names.LABEL | names.VALUE
    labels = [key for key in keys if names.fold(key) in usual]
    if chosen and not labels:
        return False
    for key in labels:
        filled = (cell for cell in cells(key) if structured(cell) not in ([], {}))
        if not all(holds_entities(cell) or holds_links(cell) for cell in islice(filled, 1)):
            return False
    return any(
        holds_links(cell)
        for key in link_columns(keys) + labels * bool(chosen)
        for cell in cells(key)
    )


def infer_fields(
    name: str, rows: list[Row], columns: Columns, separator: str | None
) -> type[Fields]:
    if columns.label is None or separator:
        return LabelSets
    gold = [(where, c) for where, cells in rows if not is_blank(c := cells.get(columns.label))]
    if names.fold(columns.label) in names.ANSWER and columns.pair:
        return _answers(name, rows, columns.label, columns.pair)
    cells = [cell for _, cell in gold]
    filled = list(islice((cell for cell in cells if str(cell) not in ("[]", "{}")), SAMPLE_ROWS))
    tagged = [str(cell).strip() for cell in filled if holds_entities(cell)]
    if 2 * len(tagged) > len(filled) and set(tagged) != {"O"}:  # a lone O may be a class
        return Entities
    texts = {cell for cell in cells if type(cell) is str}
    others = (cell for cell in cells if type(cell) not in (str, int))
    if any(isinstance(structured(cell), list) for cell in chain(texts, others)):
        return Entities if columns.tokens or names.fold(columns.label) in names.SPANS else LabelSets
    labels = [as_text(cell, where).strip() for where, cell in gold]
    if not columns.pair and _tags_tokens(rows[:SAMPLE_ROWS], columns):
        return Entities
    if not columns.pair and looks_like_tags(Counter(labels[:SAMPLE_ROWS])):
        _refuse_tokens(name, rows[:SAMPLE_ROWS], columns)
    numbers = [float(label) for label in labels if NUMBER.fullmatch(label)]
    if (kind := _several_labels(name, labels)) is not None:
        return kind
    if not all(number.is_integer() for number in numbers) and 2 * len(numbers) > len(labels):
        return Numbers
    if 0.9 * len(labels) <= len(numbers) < len(labels):
        where, odd = next((w, c) for w, c in gold if not NUMBER.fullmatch(as_text(c, w)))
        raise BernieError(
            f"{where}: the label {odd!r:.40} stands among numbers.\n"
            "Correct it, or give --task classify if it is a class."
        )
    if len(numbers) < len(labels) or not labels:
        if len(labels) > _SMALL and len(set(labels)) > 0.9 * len(labels):
            raise BernieError(
                f"{name}: nearly every row has a label of its own ({columns}).\n"
                "Choose another column with --label-column, or confirm it with --task classify. "
                "For texts that belong together, give --task embed."
            )
        return Classes
    if columns.pair and _is_ranking(name, rows, columns):
        return Grades
    return _whole_numbers(name, numbers, cells, columns.label)


def _doubt(name: str, finding: str, *choices: str) -> BernieError:
    return BernieError(f"{name}: {finding}.\nGive --task {', or --task '.join(choices)}.")


def _answers(name: str, rows: list[Row], answer: str, context: str) -> type[Fields]:
    texts = [
        (as_text(cells.get(answer), where).strip(), as_text(cells.get(context), where))
        for where, cells in rows[:SAMPLE_ROWS]
        if not isinstance(structured(cells.get(answer)), list | dict)
    ]
    if 2 * sum(text in passage for text, passage in texts) < len(texts):
        finding = "most answers are not in their context"
        raise _doubt(name, finding, "classify if they are classes", "qa if they are spans")
    return Answers


def _tags_tokens(rows: list[Row], columns: Columns) -> bool:
    text, label = columns.tokens or columns.text or "", columns.label or ""
    filled = [cells for _, cells in rows if not is_blank(cells.get(label))]
    labels = [str(cells[label]).strip() for cells in filled]
    return one_tag_a_token([cells.get(text) for cells in filled], labels)


def _refuse_tokens(name: str, rows: list[Row], columns: Columns) -> None:
    if len(rows) > 4 and are_words([cells.get(columns.text or "") for _, cells in rows]):
        raise BernieError(
            f"{name}: each row seems to be a token with its tag ({columns}).\n"
            'Name the columns "sentence_id", "word" and "tag". If the rows are texts with a class, '
            "give --task classify."
        )


def _several_labels(name: str, labels: list[str]) -> type[Fields] | None:
    distinct = set(counts := Counter(labels))
    if (separator := hash_separator(name, counts) or label_separator(list(distinct))) is None:
        return None
    mixes = {text: parts for text in distinct if len(parts := split_labels(text, separator)) > 1}
    parts = [part for mix in mixes.values() for part in mix]
    if not parts:
        return None
    example = f"a label such as {min(mixes)!r:.40}"
    numeric = all(part.isdecimal() or as_flag(part) is not None for part in parts)
    if numeric and "," in separator and len(parts) == 2 * len(mixes):
        finding = f"{example} could be two labels or a number with a decimal comma"
        raise _doubt(name, finding, "multilabel", "regress after writing numbers like 3.5")
    singles = {part for text in distinct - mixes.keys() for part in split_labels(text, None)}
    # With levels, a part is a path such as 体育##足球 or the start of one.
    paths = {level for part in parts if "##" in part for level in (part, part.split("##")[0])}
    if numeric or separator == "##" or (singles | paths).issuperset(parts):
        return LabelSets
    if separator == "#" and 2 * len(singles.intersection(parts)) > len(set(parts)):
        return LabelSets
    # "very good" and "very bad" share a word, yet there are more words than labels.
    if " " not in separator or len(set(parts) | singles) < len(distinct) > 6:
        raise _doubt(name, f"{example} could be one label or several", "classify", "multilabel")
    return None


def _is_ranking(name: str, rows: list[Row], columns: Columns) -> bool:
    def groups(column: str | None) -> int:
        return len({str(cells.get(column or "")) for _, cells in rows})

    if columns.group and groups(columns.group) < len(rows):
        return True
    if names.fold(columns.text) in names.QUESTION and 2 * groups(columns.text) <= len(rows):
        rank = f"rank --group-column {columns.text}" if columns.group else "rank"
        finding = "each question comes with several texts"
        raise _doubt(name, finding, f"{rank} to order them", "classify to label each pair")
    return False


def _whole_numbers(name: str, numbers: list[float], cells: list[Any], column: str) -> type[Fields]:
    distinct = set(numbers)
    pointed = any("." in str(native(cell)) for cell in cells)
    small = max(map(abs, distinct)) <= _SMALL
    codes = 5 * len(distinct) <= len(numbers) and (
        len(distinct) <= _SMALL or names.fold(column) in names.LABEL - {"target", "y"}
    )
    if distinct <= {0, 1} or ((small or codes) and not pointed):
        return Classes
    finding = (
        f"the labels are {len(distinct):,} whole numbers, {min(distinct):g} to {max(distinct):g}"
    )
    raise _doubt(name, finding, "classify if they name classes", "regress if they are amounts")
