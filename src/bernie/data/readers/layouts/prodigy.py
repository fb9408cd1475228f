"""Prodigy: `answer` says whether the annotator accepted, rejected or ignored the row."""

from collections.abc import Iterator

from bernie.data.readers.cells import as_text, is_blank, structured
from bernie.data.readers.fields import Classes, Entities, LabelSets
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Row

_ANSWERS = ("accept", "reject", "ignore")
# Best first: beside a label, spans only show the annotator which words matched a pattern.
_GOLD = ("accept", "label", "spans")


class Prodigy(Layout):
    def recognise(self, reading: Reading) -> bool:
        answers = [row.get("answer") for row in reading.sample]
        given = [answer for answer in answers if not is_blank(answer)]
        return (
            reading.labelled
            and reading.options.label_column != "answer"
            and bool(given)
            and all(isinstance(answer, str) and answer in _ANSWERS for answer in given)
            and any(key in cells for _, cells in reading.rows for key in _GOLD)
        )

    def convert(self, reading: Reading) -> Iterator[Row]:
        present = [key for key in _GOLD if any(key in cells for _, cells in reading.rows)]
        best = "spans" if reading.holds(Entities) else present[0]
        gold = reading.options.label_column or best
        reading.use_columns(label_column=gold)
        against = _against(reading) if gold == "label" else None
        if gold == "accept" and all(
            len(_choices(cells.get(gold))) < 2 for _, cells in reading.rows
        ):
            reading.settle(Classes)
        for where, cells in reading.rows:
            row = dict(cells)
            answer = row.pop("answer", None)
            if answer == "accept":
                # A text without entities is saved without the field.
                yield (
                    where,
                    row | ({gold: []} if gold == "spans" and is_blank(row.get(gold)) else {}),
                )
            elif answer == "reject" and against is not None:
                yield where, row | {gold: against}
            else:
                reading.tally.add(f"Rows left out, since their answer is {answer!r:.20}", where)


def _against(reading: Reading) -> str | list[str] | None:
    """The label of a rejected row. With several labels in the file, a rejection names none."""
    labels = {as_text(cells.get("label"), where).strip() for where, cells in reading.rows} - {""}
    if len(labels) != 1:
        return None
    if reading.holds(LabelSets):
        return [] if labels.issuperset(reading.fields.labels) else None
    against = f"NOT_{labels.pop()}"
    return against if not reading.fields.labels or against in reading.fields.labels else None


def _choices(cell: object) -> list[object]:
    return value if isinstance(value := structured(cell), list) else []
