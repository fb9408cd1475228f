"""From tags to entities and back, in IOB1, BIO, BIOES, BMES, BILOU and IO (bare types)."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from bernie.data.records import Span

TAG = re.compile(r"O|[BIMESLU]([-_]\S+)?")
_NO_TYPE = "_"  # of bare B, E and S tags, as seqeval calls it
# The prefixes of an entity's only, first, middle and last token.
_PREFIXES = {"BIO": "BBII", "IOB1": "IIII", "BIOES": "SBIE", "BMES": "SBME", "BILOU": "UBIL"}


@lru_cache(maxsize=8192)
def split_tag(tag: str) -> tuple[str, str]:
    """Prefix and type. A label without a prefix, such as a part of speech, stands alone."""
    if tag == "O":
        return "O", ""
    return (tag[0], tag[2:] or _NO_TYPE) if TAG.fullmatch(tag) else ("S", tag)


def entities(tags: Iterable[str]) -> list[tuple[str, int, int]]:
    """Type, first token and end token of each entity, as conlleval and seqeval count them."""
    found: list[tuple[str, int, int]] = []
    open_type = None
    for i, (prefix, type) in enumerate(map(split_tag, tags)):
        if prefix in "IMEL" and type == open_type:
            found[-1] = (type, found[-1][1], i + 1)
        elif prefix != "O":
            found.append((type, i, i + 1))
        open_type = type if prefix in "BIM" else None
    return found


def scheme_of(sentences: list[list[str]]) -> str:
    used = {split_tag(tag)[0] for tags in sentences for tag in tags}
    for scheme, telling in {"BMES": "M", "BILOU": "LU", "BIOES": "ES"}.items():
        if used & set(telling):
            return scheme
    firsts = Counter(split_tag(tags[i])[0] for tags in sentences for _, i, _ in entities(tags))
    return "IOB1" if firsts["I"] > firsts["B"] else "BIO"


def with_outside(scheme: str, outside: str) -> str:
    """The name of a scheme whose outside tag may be another than O, such as "BIO/-"."""
    return scheme if outside == "O" else f"{scheme}/{outside}"


def spell(spans: list[Span], words: list[tuple[int, int]], scheme: str) -> list[str]:
    """One tag for each of the user's tokens, in the training file's scheme."""
    scheme, _, outside = scheme.partition("/")
    only, begin, middle, last = tuple(_PREFIXES["IOB1" if scheme == "IO" else scheme])
    starts, ends = [start for start, _ in words], [end for _, end in words]
    tags = ["O"] * len(words)
    for type, start, end in spans:
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        prefixes = only if stop - first == 1 else begin + middle * (stop - first - 2) + last
        if scheme == "IOB1" and first and split_tag(tags[first - 1])[1] == type:
            prefixes = "B" + prefixes[1:]
        tags[first:stop] = [p if type == _NO_TYPE else f"{p}-{type}" for p in prefixes]
        if scheme == "IO":
            tags[first:stop] = [type] * len(prefixes)
    return [outside if outside and tag == "O" else tag for tag in tags]
