"""From a tagger's scores to a sequence of tags, and from spans back to a file's tags."""

from bisect import bisect_left, bisect_right

import numpy as np

from bernie.data.batch import Floats, Ints
from bernie.data.records import Span

# The prefixes of an entity's only, first, middle and last token.
_PREFIXES = {"BIO": "BBII", "IOB1": "IIII", "BIOES": "SBIE", "BMES": "SBME", "BILOU": "UBIL"}


def split_tag(tag: str) -> tuple[str, str]:
    """Prefix and type. A tag without a prefix, such as a part of speech, stands alone."""
    if tag == "O":
        return "O", ""
    if tag[:1] in "BIMESLU" and tag[1:2] in ("-", "_"):
        return {"M": "I", "L": "E", "U": "S"}.get(tag[0], tag[0]), tag[2:]
    return "S", tag


def chunks(tags: list[tuple[str, str]]) -> list[tuple[str, int, int]]:
    found: list[tuple[str, int, int]] = []
    open_type = None
    for i, (prefix, type) in enumerate(tags):
        if prefix in "IE" and type == open_type:
            found[-1] = (type, found[-1][1], i + 1)
        elif prefix != "O":
            found.append((type, i, i + 1))
        open_type = type if prefix in "BI" else None
    return found


def best_bio_path(scores: Floats) -> Ints:
    """The likeliest tags in which each I- continues its own type. Columns are O, B-, I-, B-, ..."""
    path = scores.argmax(1)
    before = np.append(0, path[:-1])
    if not ((path > 0) & (path % 2 == 0) & (before != path) & (before != path - 1)).any():
        return path
    inside = np.arange(2, scores.shape[1], 2)
    total = np.full(scores.shape[1], -np.inf)
    total[0] = 0
    sources = np.empty(scores.shape, dtype=np.int32)
    for source, row in zip(sources, scores, strict=True):
        source[:] = total.argmax()
        source[2::2] = inside - (total[1::2] > total[2::2])
        total = total[source] + row
    path[-1] = total.argmax()
    for i in range(len(path) - 1, 0, -1):
        path[i - 1] = sources[i, path[i]]
    return path


def spell(spans: list[Span], words: list[tuple[int, int]], scheme: str) -> list[str]:
    """One tag for each of the user's tokens, in the training file's scheme."""
    only, begin, middle, last = _PREFIXES[scheme]
    starts, ends = [start for start, _ in words], [end for _, end in words]
    tags = ["O"] * len(words)
    for type, start, end in spans:
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        prefixes = only if stop - first == 1 else begin + middle * (stop - first - 2) + last
        if scheme == "IOB1" and first and tags[first - 1][2:] == type:
            prefixes = "B" + prefixes[1:]
        tags[first:stop] = [f"{prefix}-{type}" for prefix in prefixes]
    return tags
