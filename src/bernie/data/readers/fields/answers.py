"""Gold answers of extractive QA, with their offsets checked against the context."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from bernie.data.readers import names
from bernie.data.readers.cells import as_offset, as_text, is_blank, native, structured
from bernie.data.readers.columns import Columns
from bernie.data.readers.fields.base import Fields, RecordMaker, read_texts
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.table import Cells, Tally
from bernie.data.records import Answer, Record
from bernie.errors import BernieError

if TYPE_CHECKING:
    from bernie.data.readers.layouts import Reading


class Answers(Fields):
    """A question and its context a row, with `Record.answers`."""

    pair = optional_pair = question = free_text = True
    gold_noun = "the answers"
    id_names = names.GROUP  # a question's id

    def pair_names(self, free: ColumnPool) -> list[Iterable[str]]:
        return [names.TEXT - {"title", "标题"}]

    def find_label(self, free: ColumnPool, columns: Columns) -> str | None:
        return free.best("label", ["answers"], names.ANSWER, ["label"])

    def prepare(self, reading: "Reading", columns: Columns) -> tuple[list[Any], RecordMaker]:
        def make(where: str, cells: Cells, gold: Any) -> Record | None:
            record = read_texts(columns, where, cells)
            record.answers = _read_answers(cells, gold, record.pair or "", where, reading.tally)
            if record.answers == []:
                reading.tally.add("Questions read as unanswerable", where)
            return None if record.answers is None else record

        return self.gold_cells(reading, columns), make


def _read_answers(
    cells: Cells, gold: Any, context: str, where: str, tally: Tally
) -> list[Answer] | None:
    """The row's answers: none when it is unanswerable, None when it is not labelled."""
    if as_text(cells.get("is_impossible"), where).strip().lower() in ("true", "1"):
        return []
    cell = native(gold)
    if cell is None:
        return None
    # An answer such as "[1]" is a text, not a list.
    value = cell if isinstance(cell, str) and cell in context else structured(cell)
    answers = []
    for text, start in _entries(value, cells.get("answer_start"), where):
        if (text := as_text(text, where)).strip():
            given = None if is_blank(start) else as_offset(start, where)
            answers.append(_locate(text, given, context, where, tally))
    return answers


def _entries(value: Any, start: Any, where: str) -> list[tuple[Any, Any]]:
    if isinstance(value, dict):
        if "text" not in value:
            raise BernieError(f'{where}: an answer needs a "text", but this is {value!r:.60}.')
        return _entries(native(value["text"]), value.get("answer_start", value.get("start")), where)
    starts = structured(start)
    if not isinstance(value, list | tuple):
        return [(value, starts[0] if isinstance(starts, list) and starts else starts)]
    if not isinstance(starts, list) or len(starts) != len(value):
        starts = [None] * len(value)
    return [e for item, at in zip(value, starts, strict=True) for e in _entries(item, at, where)]


def _locate(text: str, given: int | None, context: str, where: str, tally: Tally) -> Answer:
    if given is not None and given >= 0 and context.startswith(text, given):
        return Answer(text, given)
    text, near = text.strip(), max(given or 0, 0)
    places = [
        i for i in (context.rfind(text, 0, near + len(text)), context.find(text, near)) if i >= 0
    ]
    if not places:
        tally.add("Answers that are not in their context (scored, not trained on)", where)
        return Answer(text, None)
    if given is not None:
        tally.add("Answers whose offset was wrong, moved to the nearest match", where)
    elif context.count(text) > 1:
        tally.add("Answers without an offset, placed at the first of several matches", where)
    return Answer(text, min(places, key=lambda place: abs(place - near)))
