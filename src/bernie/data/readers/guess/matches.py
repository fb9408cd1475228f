"""Whether a file without a task holds texts that belong together, and no label."""

from collections.abc import Sequence

from bernie.data.readers import names
from bernie.data.readers.columns import show
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.table import Cells
from bernie.errors import BernieError

_FEW = 5  # different short values, which are rather classes


def holds_matches(name: str, keys: list[str], sample: Sequence[Cells]) -> bool:
    """Names alone do not tell: "positive" may be a sentiment, and "pos" a part of speech."""
    free = ColumnPool(name, keys, sample)
    queries = free.named(names.ANCHOR | names.QUESTION)
    texts = free.holding("text")
    if queries:  # a match may then be a term that comes again, or a list of texts
        varied = (k for k in free.holding("class") if len(set(map(str, free.cells(k)))) > _FEW)
        texts += [*varied, *free.holding("list", "entities")]
    negatives = [key for key in texts if names.is_negative(key)]
    positives = [key for key in free.named(names.POSITIVE) if key in texts]
    if plain := bool(negatives or (positives and (queries or free.folded[positives[0]] != "pos"))):
        queries = queries or free.named(names.FIRST | {"text"})
        matches = positives or free.named(names.DOCUMENT | names.SECOND)
    else:
        queries, matches = free.named(names.ANCHOR), free.named(names.DOCUMENT)
    if not (queries and matches):
        return False
    others = free.without_ids(
        key for key in keys if key not in (queries[0], matches[0], *negatives)
    )
    if others and plain:
        raise BernieError(
            f"{name} has texts that seem to belong together, but {show(others[0])} could be a "
            f"label.\nGive --task embed to learn from the texts, or --label-column {others[0]}."
        )
    return not others
