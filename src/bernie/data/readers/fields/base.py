"""What a task declares to the readers: the texts that it takes, and how its gold is read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from bernie.data.readers import names
from bernie.data.readers.cells import as_text, is_blank, structured
from bernie.data.readers.columns import Columns
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.guess.gold_columns import take_flags, take_spans
from bernie.data.readers.table import Cells
from bernie.data.records import Record
from bernie.errors import BernieError

if TYPE_CHECKING:
    from bernie.data.readers.layouts import Reading

# From a row's place, cells and gold cell to its record, or to None when it has no label.
RecordMaker = Callable[[str, Cells, Any], Record | None]


class Fields:
    """A subclass says what a kind of data holds. An instance adds what one model expects of it."""

    pair: bool | None = None  # always two texts, never, or None for whichever the data has
    optional_pair: ClassVar[bool] = False  # a missing second text is read as an empty one
    question: ClassVar[bool] = False  # the first text is a question about the second
    passages: ClassVar[bool] = False  # a second text called "context" is split into sentences
    tokens: ClassVar[bool] = False  # the text may come split into tokens, and keeps that split
    grouped: ClassVar[bool] = False  # rows belong to groups, such as one question's candidates
    free_text: ClassVar[bool] = False  # the gold is a text, on which like inputs may disagree
    optional_gold: ClassVar[bool] = False  # the texts alone can be learned from
    undecided: ClassVar[bool] = False  # no task has been chosen
    gold_noun: ClassVar[str] = "the label"

    # Names of columns, as `names.fold` spells them. Earlier sets win over later ones.
    label_names: ClassVar[tuple[Collection[str], ...]] = (
        ["label"],
        ["labels"],
        ["goldlabel"],
        names.LABEL | names.VALUE,
    )
    id_names: ClassVar[Collection[str]] = ()  # beside the usual

    def __init__(
        self, task: str = "", *, pair: bool | None = None, labels: Collection[str] = ()
    ) -> None:
        """`pair` and `labels` are the model's. The `task`'s name is only for messages."""
        self.task, self.labels = task, labels
        self.pair = pair if self.pair is None else self.pair

    def unlabelled(self) -> "Fields":
        """What further text, which has no gold, holds."""
        return self

    def claim_columns(self, free: ColumnPool, columns: Columns, *, labelled: bool) -> None:
        """Give roles to columns before the texts are looked for."""

    def pair_names(self, free: ColumnPool) -> list[Iterable[str]]:
        """The less usual names of a second text."""
        may_be_answer = self.pair or free.named(names.LABEL | names.VALUE)
        return [names.TEXT | names.CANDIDATE, names.ANSWER if may_be_answer else ()]

    def find_label(self, free: ColumnPool, columns: Columns) -> str | None:
        """The column of the gold, by its name."""
        return free.best("label", *self.label_names, names.ANSWER if columns.pair else ())

    def gold_cells(self, reading: "Reading", columns: Columns) -> list[Any]:
        """Each row's gold, after any step that needs the whole column."""
        return [cells.get(columns.label or "") for _, cells in reading.rows]

    def prepare(self, reading: "Reading", columns: Columns) -> tuple[list[Any], RecordMaker]:
        return self.gold_cells(reading, columns), partial(self.record, columns)

    def record(self, columns: Columns, where: str, cells: Cells, gold: Any) -> Record | None:
        if is_blank(gold):
            return None
        record = read_texts(columns, where, cells)
        if self.grouped:
            group = as_text(cells.get(columns.group), where).strip() if columns.group else ""
            record.group = group or record.text
        return record if self.add_gold(record, gold) else None

    def add_gold(self, record: Record, cell: Any) -> bool:
        """Returns False if the cell turns out to hold none."""
        record.gold = cell
        return True

    def check(self, name: str, records: list[Record], keys: list[str]) -> None:
        """Refuse records which show that the file, whose columns are `keys`, was misread."""

    def lists_labels(self, scheme: str) -> bool:
        """Whether a slip would pass for a label, so that the user should see them all."""
        return False


class Texts(Fields):
    """Texts to embed, or labelled data whose task is still to be inferred."""

    undecided = True

    def find_label(self, free: ColumnPool, columns: Columns) -> str | None:
        if not columns.pair and not free.named(["label"]) and (spans := take_spans(free)):
            return spans
        columns.flags = take_flags(free, fewest=3)
        return None if columns.flags else super().find_label(free, columns)


class OwnGold(Fields, ABC):
    """Gold of any other kind. What `parse` returns becomes the record's `gold`."""

    @abstractmethod
    def parse(self, cell: Any) -> Any:
        """A cell that is not empty. A list or object comes parsed, even from a CSV file.

        The message of a ValueError is shown to the user, with the file and the line.
        """

    def add_gold(self, record: Record, cell: Any) -> bool:
        try:
            record.gold = self.parse(structured(cell))
        except ValueError as error:
            raise BernieError(f"{record.where}: {error}") from None
        return record.gold is not None


def read_texts(columns: Columns, where: str, cells: Cells) -> Record:
    record = Record(as_text(cells.get(columns.text) if columns.text else None, where), where=where)
    if columns.pair:
        record.pair = as_text(cells.get(columns.pair), where)
    return record
