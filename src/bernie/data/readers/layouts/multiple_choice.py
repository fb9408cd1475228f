"""Multiple choice, as in C3 and RACE. It is refused, with a layout that works."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from bernie.data.readers import names
from bernie.data.readers.cells import holds_records, structured
from bernie.data.readers.fields import Answers, OwnGold, TargetTexts
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Cells, Row
from bernie.errors import BernieError

_CHOICES = ("choice", "choices", "options", "endings")


class MultipleChoice(Layout):
    def recognise(self, reading: Reading) -> bool:
        chosen = reading.options.text_column or reading.options.label_column
        is_open = (
            reading.labelled and not reading.holds(TargetTexts, Answers, OwnGold) and not chosen
        )
        return is_open and reading.all_rows(_question)

    def convert(self, reading: Reading) -> Iterator[Row]:
        where, cells = next(iter(reading.rows))
        question = _question(cells) or {}
        text, choice = str(_text(question))[:80], _choices(question)[0]
        answer = next(
            (question[k] for k in ("answer", "label", "answerKey") if k in question), None
        )
        is_right = answer in (choice, 0, "0", "A")
        row = {
            "group": 1,
            "text": f"PASSAGE {text}",
            "pair": str(choice)[:80],
            "label": int(is_right),
        }
        raise BernieError(
            f"{where}: the file holds multiple-choice questions.\n"
            "Write a row for each choice, with a group for each question, any passage before "
            f"the question, and the label 1 for the right choice:\n"
            f"{json.dumps(row, ensure_ascii=False)}"
        )


def _question(cells: Cells) -> Mapping[str, Any] | None:
    """The row, or the first of the questions that it lists, if that has choices."""
    nested = (cell[0] for cell in cells.values() if holds_records(cell) and cell)
    return next((one for one in (cells, *nested) if _choices(one) and _text(one)), None)


def _text(question: Mapping[str, Any]) -> Any:
    return next((cell for key, cell in question.items() if names.fold(key) in names.QUESTION), None)


def _choices(question: Mapping[str, Any]) -> list[Any]:
    value = next((structured(question[key]) for key in _CHOICES if key in question), None)
    value = value.get("text") if isinstance(value, dict) else value  # CommonsenseQA
    return value if isinstance(value, list) and len(value) > 1 else []
