"""Knowledge triples: reading them, and finding the sentences that mention both of their ends."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from bernie.data.batch import Ints
from bernie.data.corpus import WORD_START, Corpus
from bernie.data.corpus.trie import Trie
from bernie.data.readers.cells import structured
from bernie.data.readers.json_files import json_values
from bernie.data.readers.names import fold
from bernie.data.readers.sources import Source
from bernie.data.readers.table import Tally
from bernie.data.text import StrPath, display_name
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note
from bernie.options import Encoding, ReadOptions

Triple = tuple[str, str, str]
Spelling = tuple[int, ...]  # token ids
_FIELDS = [
    ("head", "relation", "tail"),
    ("subject", "predicate", "object"),
    ("name", "attrname", "attrvalue"),
    ("头实体", "关系", "尾实体"),
]
_RESULTS = ("entities", "relations", "events")  # the columns in which `predict` writes lists
_SENTENCES_AT_ONCE = 20_000


def read_triples(path: StrPath, encoding: Encoding = "utf-8") -> list[Triple]:
    """The distinct triples of a table of three columns, or of JSON that holds them at any depth."""
    name, tally = display_name(path), Tally()
    triples: dict[Triple, None] = {}
    for where, value in _values(Source(path, ReadOptions(encoding=encoding), long_lines=True)):
        found = list(_walk(value))
        if not found:
            tally.add("Records without a triple", where)
        for triple in found:
            if all(triple):
                triples[triple] = None
            else:
                tally.add("Triples skipped for an empty part", where)
    triples = {t: None for t in triples if tuple(map(fold, t)) not in _FIELDS}  # a header
    if not triples:
        raise BernieError(
            f"{name} holds no triples.\nGive a table of head, relation and tail, or JSON with "
            "those fields or with subject, predicate and object."
        )
    note(f"{name}: {len(triples):,} triples, such as {next(iter(triples))!r:.200}.")
    tally.report()
    return list(triples)


def _values(source: Source) -> Iterator[tuple[str, Any]]:
    if source.kind == "json":
        yield from json_values(source.lines, source.name, by_line=False)
    elif source.has_records:
        yield from ((where, dict(cells)) for where, cells in source.rows(""))
    else:
        yield from _table_values(source)


def _table_values(source: Source) -> Iterator[tuple[str, Any]]:
    header: list[str] = []
    for number, cells in source.grid(source.list_separator()):
        where, width = f"{source.prefix}{number}", len(header) or 3
        # Only all three names make a header: "name" or "类型" alone is a usual relation.
        if number == 1 and any(set(map(fold, cells)) >= set(own) for own in (*_FIELDS, _RESULTS)):
            header = cells
        elif len(cells) == width and set(header) >= set(_RESULTS):
            yield where, structured(cells[header.index("relations")])
        elif len(cells) == width:
            yield where, dict(zip(header, cells, strict=True)) if header else cells
        elif "".join(cells).strip():
            raise BernieError(
                f"{where}: {len(cells)} cells, not {width}. A triple is head, relation and tail, "
                "with tabs or commas between them."
            )


def _walk(value: Any, may_be_triple: bool = True) -> Iterator[Triple]:
    """A field's own list of three, such as `tokens`, is no triple; one in a list of lists is."""
    if isinstance(value, dict):
        named = {fold(key): item for key, item in value.items()}
        for fields in _FIELDS:
            if named.keys() >= set(fields):
                parts = (named[field] for field in fields)
                for head, relation, tail in product(
                    *(p if isinstance(p, list) else [p] for p in parts)
                ):
                    yield _text(head), _text(relation), _text(tail)
                return
        yield from (triple for item in value.values() for triple in _walk(item, False))
    elif isinstance(value, list):
        if may_be_triple and len(value) == 3 and not any(isinstance(i, list | dict) for i in value):
            yield _text(value[0]), _text(value[1]), _text(value[2])
        else:
            yield from (triple for item in value for triple in _walk(item))


def _text(value: Any) -> str:
    if isinstance(value, dict):  # an object in DuIE and CMeIE, or a span that `predict` wrote
        value = value.get("@value", value.get("text"))
    return "" if value is None else str(value).strip()


@dataclass
class Facts:
    """Triples, and the sentences of a corpus that mention both ends of one."""

    relations: list[str]
    relation_ids: list[Ints]  # each relation's tokens
    entity_ids: list[Ints]  # each entity's tokens
    triples: Ints  # [triples, 3]: an entity, a relation and an entity
    mentions: Ints  # [mentions, 2]: a sentence and a triple


def align(triples: list[Triple], corpus: Corpus, tokenizer: Tokenizer) -> Facts:
    """Distant supervision, in one pass. Tokens are matched, so case counts as for the model."""
    names = list(dict.fromkeys(name for head, _, tail in triples for name in (head, tail)))
    spellings: dict[Spelling, int] = {}  # each way to write an entity in tokens, and its number
    numbers: dict[str, int] = {}
    entity_ids: list[Ints] = []
    for name, forms in zip(names, tokenizer.spellings(names), strict=True):
        if (forms[-1] != tokenizer.unk).any():
            numbers[name] = spellings.get(tuple(forms[0].tolist()), len(entity_ids))
            if numbers[name] == len(entity_ids):
                entity_ids.append(forms[0])
                spellings |= {tuple(form.tolist()): numbers[name] for form in forms}
    relations = {name: i for i, name in enumerate(sorted({r for _, r, _ in triples}))}
    rows = sorted(
        {
            (numbers[h], relations[r], numbers[t])
            for h, r, t in triples
            if h in numbers and t in numbers
        }
    )
    links: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, (head, _, tail) in enumerate(rows):
        links[head][tail].append(number)

    mentions = []
    for sentence, places in _entities_by_sentence(spellings, corpus, tokenizer):
        for head in links.keys() & places.keys():  # a key view walks the smaller side
            for tail in links[head].keys() & places.keys():
                # Each end must stand somewhere outside the other.
                (head_end, head_start), (tail_end, tail_start) = places[head], places[tail]
                if head_end <= tail_start or tail_end <= head_start:
                    mentions += [(sentence, number) for number in links[head][tail]]
    return Facts(
        list(relations),
        [forms[0] for forms in tokenizer.spellings(list(relations))],
        entity_ids,
        np.array(rows, dtype=np.int64).reshape(-1, 3),
        np.array(sorted(mentions), dtype=np.int64).reshape(-1, 2),
    )


def _entities_by_sentence(
    spellings: dict[Spelling, int], corpus: Corpus, tokenizer: Tokenizer
) -> Iterator[tuple[int, dict[int, tuple[int, int]]]]:
    """For each entity in a sentence: where its first mention ends, and where its last starts."""
    no_token, entities = len(tokenizer), list(spellings.values())
    trie = Trie(np.array([i for ids in spellings for i in (*ids, no_token)], np.intp), no_token)
    for first in range(0, len(corpus.sentence_starts) - 1, _SENTENCES_AT_ONCE):
        starts = corpus.sentence_starts[first : first + _SENTENCES_AT_ONCE + 1]
        ids = corpus.ids[starts[0] : starts[-1]]
        inside_word = corpus.flags[starts[0] : starts[-1]] & WORD_START == 0
        word_edge = np.append(~(tokenizer.continues[ids] & inside_word), True)
        found = np.column_stack(trie.find(ids, np.flatnonzero(word_edge[:-1])))
        found = found[np.argsort(found[:, 0])]
        owners = np.searchsorted(starts - starts[0], found[:, 0], "right") - 1
        fits = word_edge[found[:, 1]] & (found[:, 1] <= starts[owners + 1] - starts[0])
        sentences: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
        for owner, (start, end, spelling) in zip(
            owners[fits].tolist(), found[fits].tolist(), strict=True
        ):
            places, entity = sentences[first + owner], entities[spelling]
            places[entity] = places.get(entity, (end,))[0], start
        yield from sentences.items()
