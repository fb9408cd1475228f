"""Texts that belong together, which an embedder learns from."""

from typing import TYPE_CHECKING, Any

from bernie.data.readers import names
from bernie.data.readers.cells import as_flag, as_number, as_text, is_blank, structured
from bernie.data.readers.columns import Columns, show
from bernie.data.readers.fields.base import Fields, RecordMaker, Texts
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.table import Cells
from bernie.data.records import Record
from bernie.errors import BernieError, note

if TYPE_CHECKING:
    from bernie.data.readers.layouts import Reading

_WORDS = {"yes": True, "no": False, "是": True, "否": False}


class Pairs(Fields):
    """A query and its match in `Record.pair`. A row may add `more_pairs` and `negatives`, or
    else grade the pair in `Record.value`."""

    pair = True
    free_text = optional_gold = True

    def unlabelled(self) -> Fields:
        return Texts()

    def claim_columns(self, free: ColumnPool, columns: Columns, *, labelled: bool) -> None:
        texts = free.holding("text")
        if len(texts) == 3 and all(str(key).isdecimal() for key in free.all):
            columns.negatives = texts[2:]
        else:
            columns.negatives = [key for key in free.keys if names.is_negative(key)]
        free.keys = [key for key in free.keys if key not in columns.negatives]
        queries = ["sent0"], names.ANCHOR, names.QUESTION, names.FIRST
        matches = names.POSITIVE, ["pair"], names.SECOND, names.ANSWER, names.DOCUMENT, names.FIRST
        columns.text = columns.text or free.best("text", *queries)
        columns.pair = columns.pair or free.best("pair", *matches)

    def find_label(self, free: ColumnPool, columns: Columns) -> str | None:
        """An export's other columns, such as a category, grade nothing."""
        graded = [key for key in free.named(names.GRADE) if key not in free.holding("empty")]
        unnamed = [key for key in free.keys[-1:] + free.keys[:1] if str(key).isdecimal()]
        last = [key for key in unnamed if key in free.holding("number", "class")][:1]
        return free.best("label", ["label"]) or free.take("label", graded or last)

    def prepare(self, reading: "Reading", columns: Columns) -> tuple[list[Any], RecordMaker]:
        if columns.label and columns.negatives:
            raise BernieError(
                f"{reading.name} has both negatives and a grade ({columns}).\n"
                "Remove one: graded pairs are learned in another way than triplets."
            )
        if not columns.label:
            _heed_numbers(reading, columns)
        return super().prepare(reading, columns)

    def record(self, columns: Columns, where: str, cells: Cells, gold: Any) -> Record | None:
        matches = _texts(cells.get(columns.pair or ""), where)
        if not matches or (columns.label and is_blank(gold)):
            return None
        record = Record(as_text(cells.get(columns.text or ""), where), matches[0], where=where)
        record.more_pairs = matches[1:]
        record.negatives = sum((_texts(cells.get(key), where) for key in columns.negatives), ())
        if columns.label:
            if record.more_pairs:
                raise BernieError(f"{where}: several texts share one grade. Give each a row.")
            flag = _flag(as_text(gold, where))
            record.value = as_number(gold, where) if flag is None else float(flag)
        return record


def _flag(text: str) -> bool | None:
    return _WORDS.get(text.strip().lower(), as_flag(text))


def _heed_numbers(reading: "Reading", columns: Columns) -> None:
    """A grade of an unusual name would go unread, and its worst pairs pass for matches."""
    free = ColumnPool(reading.name, reading.sample[0], reading.sample)
    for key in free.without_ids(columns.unread(free.all)):
        flags = (_flag(str(cell)) for cell in free.cells(key) if not is_blank(cell))
        if key not in free.holding("number") and None in flags:
            continue
        if not reading.options.pair_column:
            raise BernieError(
                f"{reading.name}: {show(key)} may say how well the pairs match.\nIf it does, give "
                f"--label-column {key}. If all match, give --pair-column {columns.pair}."
            )
        note(
            f"{reading.name}: every pair counts as a match. "
            f"If {show(key)} is a grade, give --label-column {key}."
        )


class Documents(Texts):
    """Texts to search, perhaps in a file that has their queries too."""

    def claim_columns(self, free: ColumnPool, columns: Columns, *, labelled: bool) -> None:
        if not (columns.text or free.named(["text"])) and free.named(names.ANCHOR | names.QUESTION):
            columns.text = free.best("text", names.POSITIVE, names.DOCUMENT)
        cells = free.cells(columns.text)[:1] if columns.text else []
        lists = any(isinstance(structured(cell), list) for cell in cells)
        if lists and names.fold(columns.text) not in names.TOKENS:
            raise BernieError(
                f"{free.place}: {show(str(columns.text))} lists several texts in a row.\n"
                "Give a file with one document in each."
            )


def _texts(cell: Any, where: str) -> tuple[str, ...]:
    """A cell may list several, each of which may be an object with a `text`."""
    listed = structured(cell)
    if not (isinstance(listed, list) and all(isinstance(x, str | dict) for x in listed)):
        listed = [cell]
    texts = (as_text(x.get("text", x) if isinstance(x, dict) else x, where) for x in listed)
    return tuple(filter(None, map(str.strip, texts)))
