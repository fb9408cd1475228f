"""Choose the columns: by option, else by name, else by content, and never between equals."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from bernie.data.readers import names
from bernie.data.readers.cells import structured
from bernie.data.readers.profile import Kind, is_flags, kind_of, length
from bernie.data.readers.table import Cells
from bernie.errors import BernieError
from bernie.options import ReadOptions, TaskName


@dataclass(slots=True)
class Columns:
    """The column that plays each role."""

    text: str | None = None
    tokens: str | None = None
    pair: str | None = None
    label: str | None = None
    flags: list[str] = field(default_factory=list)  # multi-label data with a 0/1 column a label
    group: str | None = None
    id: str | None = None

    def __str__(self) -> str:
        roles = {role: getattr(self, role) for role in ("text", "tokens", "pair", "label", "group")}
        roles["labels"] = ", ".join(self.flags) or None
        return ", ".join(f"{role}: {_show(key)}" for role, key in roles.items() if key is not None)


def choose_columns(
    place: str,
    keys: Iterable[str],
    sample: Sequence[Cells],
    options: ReadOptions,
    task: TaskName | None,
    *,
    pair: bool | None,
    labelled: bool,
) -> Columns:
    """Without a `sample` of rows, only options and names count."""
    free = _Free(place, keys, sample)
    columns = Columns(
        text=free.given("text", options.text_column),
        pair=free.given("pair", options.pair_column),
        label=free.given("label", options.label_column if labelled else None),
    )
    if labelled and options.group_column:
        columns.group = free.find("group", options.group_column)  # may be the question as well
        if columns.group in free.keys:
            free.keys.remove(columns.group)
    columns.id = free.first(["id"]) or free.first(names.ID)
    if pair is None and task in ("qa", "rank", "tag"):
        pair = task != "tag"
    _name_texts(free, columns, task, pair)
    if labelled:
        columns.group = columns.group or (free.first(names.GROUP) if columns.pair else None)
        columns.label = columns.label or _name_label(free, columns, task)
    elif task == "qa":
        columns.id = columns.id or free.first(names.GROUP)
    _infer_texts(free, columns, pair, needs_label=labelled and not columns.label)
    if labelled and not columns.label:
        _infer_label(free, columns, task)
    elif task == "tag" and not labelled:
        columns.label = next(iter(free.holding("entities")), None)  # shows how to split the text
    if pair is False and columns.pair:
        raise BernieError(
            f"{place}: found pairs of texts ({columns}), but the model takes single texts.\n"
            "Name the one to use with --text-column, and give no --pair-column."
        )
    if pair and not columns.pair and (labelled or task != "qa"):
        raise free.missing("pair", "the second text of each pair")
    return columns


class _Free:
    """The columns that have no role yet."""

    def __init__(self, place: str, keys: Iterable[str], sample: Sequence[Cells]) -> None:
        self.place, self.sample, self.all = place, sample, list(keys)
        self.keys = list(self.all)
        # Repeated names carry their number: "text (2)".
        self.folded = {key: names.fold(re.sub(r" \(\d+\)$", "", str(key))) for key in self.all}
        self._kinds: dict[str, Kind] = {}

    def find(self, role: str, option: str) -> str:
        if option in self.all:
            return option
        if str(option).isdecimal() and 0 < int(option) <= len(self.all):
            return self.all[int(option) - 1]
        found = [key for key in self.all if self.folded[key] == names.fold(option)]
        if len(found) > 1:
            raise self.ambiguous(role, found)
        if not found:
            raise BernieError(
                f"{self.place}: --{role}-column {option} is not there. {self._list()}"
            )
        return found[0]

    def given(self, role: str, option: str | None) -> str | None:
        if option is None:
            return None
        if (key := self.find(role, option)) not in self.keys:
            raise BernieError(f"{self.place}: two options name {_show(key)}. Give it one role.")
        return self.take(role, [key])

    def named(self, wanted: Iterable[str]) -> list[str]:
        return [key for key in self.keys if self.folded[key] in wanted]

    def holding(self, *kinds: Kind) -> list[str]:
        for key in self.keys:
            if key not in self._kinds:
                self._kinds[key] = kind_of(self.cells(key))
        return [key for key in self.keys if self._kinds[key] in kinds]

    def cells(self, key: str) -> list[Any]:
        return [row.get(key) for row in self.sample]

    def take(self, role: str, found: list[str]) -> str | None:
        if len(found) > 1:
            raise self.ambiguous(role, found)
        if found:
            self.keys.remove(found[0])
        return found[0] if found else None

    def first(self, wanted: Iterable[str]) -> str | None:
        return self.take("", self.named(wanted)[:1])

    def best(self, role: str, *tiers: Iterable[str]) -> str | None:
        """The one column of the first tier of names that has any."""
        found = next(filter(None, map(self.named, tiers)), [])
        return self.take(role, [role] if role in found else found)

    def ambiguous(self, role: str, found: list[str]) -> BernieError:
        option = f"--{role}-column {_argument(found[0], self.all)}"
        both = f" (for pairs, add --pair-column {_argument(found[1], self.all)})" * (role == "text")
        return BernieError(
            f"{self.place}: the {role} could be {' or '.join(map(_show, found))}.\n"
            f"Say which, as in {option}{both}."
        )

    def missing(self, role: str, what: str) -> BernieError:
        return BernieError(
            f"{self.place}: found no column for {what}. {self._list()}\n"
            f'Call one "{role}", or choose one with --{role}-column NAME or NUMBER.'
        )

    def _list(self) -> str:
        if self.all == ["1"]:
            return "There is one column; tabs, commas, semicolons or bars separate several."
        return f"The columns are: {', '.join(map(str, self.all))!s:.300}."


def _name_texts(free: _Free, columns: Columns, task: TaskName | None, pair: bool | None) -> None:
    chosen = columns.text is not None
    if task in (None, "tag") and not chosen:
        columns.tokens = free.first(names.TOKENS)
    if not chosen:
        # Beside a question, "text" is what it is asked about.
        asks = task in ("qa", "rank") or pair or free.named(names.ANSWER)
        asks = asks and not free.named(names.SECOND)
        tiers = [names.QUESTION] * bool(asks) + [["text"], names.FIRST, names.QUESTION, names.TEXT]
        columns.text = free.best("text", *tiers, names.CONTEXT if not pair else ())
    elif any(isinstance(structured(cell), list) for cell in free.cells(columns.text or "")[:1]):
        columns.text, columns.tokens = (
            (None, columns.text) if task in (None, "tag") else (columns.text, None)
        )
    if columns.pair or not columns.text or (chosen and pair is False):
        return
    name = free.folded[columns.text]
    if pair or not chosen or name in names.FIRST or name == "text":
        columns.pair = free.best("pair", ["pair"], names.SECOND)
    if not columns.pair and (pair or (name in names.QUESTION and not chosen)):
        columns.pair = free.best(
            "pair",
            names.CONTEXT,
            ["text"],
            *([] if task == "qa" and not free.sample else [names.TEXT | names.CANDIDATE]),
        )
        if not columns.pair and task != "qa" and (pair or free.named(names.LABEL | names.VALUE)):
            columns.pair = free.best("pair", names.ANSWER)


def _name_label(free: _Free, columns: Columns, task: TaskName | None) -> str | None:
    if task == "qa":
        return free.best("label", ["answers"], names.ANSWER, ["label"])
    if task == "tag" or (task is None and not columns.pair):
        # doccano writes "entities" or "label"; CoNLL sets have "pos_tags" beside "ner_tags".
        found = [key for key in free.holding("entities", "list") if key in free.named(names.SPANS)]
        if found and (task == "tag" or not free.named(["label"])):
            return free.take("label", found)
    tiers = [names.VALUE, names.LABEL] if task == "regress" else [names.LABEL | names.VALUE]
    answers = names.ANSWER if task is None and columns.pair else ()
    return free.best("label", ["label"], ["labels"], ["goldlabel"], *tiers, answers)


def _infer_texts(free: _Free, columns: Columns, pair: bool | None, *, needs_label: bool) -> None:
    """Fill in the texts that no name gave away."""
    has_text = bool(columns.text or columns.tokens)
    if has_text and (columns.pair or not pair):
        return
    not_texts = free.named(names.LABEL | names.VALUE | names.GROUP | names.ID | names.ANSWER)
    found = [key for key in free.holding("text") if key not in not_texts]
    if len(found) < (2 if pair else 1) - has_text:  # texts may be short and come again
        found = [key for key in free.holding("text", "class") if key not in not_texts]
    if needs_label and len(found) > 1 and set(free.keys) == set(found):
        short, other, *_ = sorted(found, key=lambda key: length(free.cells(key)))
        if 2 * length(free.cells(short)) > length(free.cells(other)):
            raise free.ambiguous("label", found)
        found.remove(short)
    if has_text:
        columns.pair = free.take("pair", found)
        return
    if not found and len(free.all) == 1 and free.sample and not not_texts:
        found = list(free.keys)
    if len(found) == 2 and not columns.pair and (pair or all(str(k).isdecimal() for k in found)):
        columns.pair = free.take("pair", [found.pop()])
    columns.text = free.take("text", found)
    if not columns.text:
        raise free.missing("text", "the text")
    if pair and not columns.pair:
        columns.pair = free.take("pair", [k for k in free.holding("text") if k not in not_texts])


def _infer_label(free: _Free, columns: Columns, task: TaskName | None) -> None:
    flags = [key for key in free.keys if is_flags(free.cells(key)) and not str(key).isdecimal()]
    if len(flags) > 1 and task in (None, "multilabel"):
        columns.flags = flags
        return
    found = free.holding("entities") or free.holding("number", "class", "list")
    unnamed = [key for key in free.holding("text", "id") if str(key).isdecimal()]
    columns.label = free.take("label", found or (unnamed if len(free.sample) <= 20 else []))
    if not columns.label:
        raise free.missing("label", "the answers" if task == "qa" else "the label")


def _show(key: str) -> str:
    return f"column {key}" if str(key).isdecimal() else str(key)


def _argument(key: str, keys: list[str]) -> str:
    """How to name a column on a command line, without quotes."""
    return key if re.fullmatch(r"\w+", str(key)) else str(keys.index(key) + 1)
