"""Whether a file without a task holds texts that belong together, and no label."""

from collections.abc import Sequence

from bernie.data.readers import names
from bernie.data.readers.columns import show
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.table import Cells
from bernie.errors import BernieError


def holds_matches(name: str, keys: list[str], sample: Sequence[Cells]) -> bool:
    """Names alone do not tell: "positive" and "negative" may be the flags of a sentiment file."""
    free = ColumnPool(name, keys, sample)
    texts = free.holding("text", "class", "list", "entities")  # the last two: several in a cell
    wordy = [key for key in texts if len(set(map(str, free.cells(key)))) > min(2, len(sample) - 1)]
    negatives = [key for key in wordy if names.is_negative(key)]
    positives = [key for key in free.named(names.POSITIVE) if key in wordy]
    plain = bool(positives or negatives)
    queries = free.named(
        names.ANCHOR | (names.QUESTION | names.FIRST | {"text"} if plain else set())
    )
    matches = positives or free.named(names.DOCUMENT | (names.SECOND if plain else set()))
    if not (queries and matches):
        return False
    read = {queries[0], matches[0], *negatives, *free.named(names.ID | names.GROUP)}
    others = [key for key in keys if key not in read and not names.is_id_of_something(key)]
    others = [key for key in others if key not in free.holding("empty")]
    if others and plain:
        raise BernieError(
            f"{name} has texts that seem to belong together, but {show(others[0])} could be a "
            f"label.\nGive --task embed to learn from the texts, or --label-column {others[0]}."
        )
    return not others
