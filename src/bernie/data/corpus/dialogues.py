"""Read dialogues. Each is one string, with a line for each turn."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from bernie.data.corpus.documents import clean
from bernie.data.corpus.screening import Screening, Texts
from bernie.data.corpus.sources import Sources, as_paths, list_files, memory_rows, name_of
from bernie.data.readers import names
from bernie.data.readers.header import take_header
from bernie.data.readers.sources import Source
from bernie.data.readers.table import Tally
from bernie.data.text import expand
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError
from bernie.options import Encoding, ReadOptions

Rows = Iterator[tuple[str, Any]]  # each with its place, for messages

_TURNS_FIELDS = ("messages", "turns", "dialog", "dialogue", "conversation", "conversations")
_TEXT_FIELDS = ("message", "content", "text", "utterance", "value")
_SPEAKER_FIELDS = ("role", "speaker", "from")
_NOT_TURNS = names.ID | names.LABEL - names.TARGET | names.VALUE | {""}
_SPOKEN = re.compile(r"\s*(?P<speaker>[^\s:：]{1,20}[:：]|[A-Z甲乙](?=\t))\s*(?P<text>[^\t]*)\s*")


def read_dialogues(
    sources: Sources, options: ReadOptions, tokenizer: Tokenizer | None = None
) -> Iterator[str]:
    """With a `tokenizer`, a few are shown, and dialogues that it cannot read are refused."""
    screen, name = Screening(tokenizer), name_of(sources)
    yield from (text for _, text in screen(name, _dialogues(sources, options)))
    screen.finish(name)


def _dialogues(sources: Sources, options: ReadOptions) -> Texts:
    tally = Tally()
    for where, row in _read(sources, options.encoding, tally):
        turns = _turns(row, where, tally)
        if len(turns) < 2:
            tally.add("Skipped dialogues of fewer than two turns", where)
        else:
            yield where, "\n".join(turns)
    tally.report()


def _read(sources: Sources, encoding: Encoding, tally: Tally) -> Rows:
    options = ReadOptions(encoding=encoding)  # the others describe the corpus, not these files
    paths = as_paths(sources)
    if paths is None:
        yield from memory_rows(sources)
    for path in paths or ():
        for file in list_files([path], tally):
            rows = _file_rows(file, options)
            # The usual data sets keep labels and knowledge graphs beside their dialogues.
            where, row = next(rows, (str(file), []))
            if file != expand(path) and not _holds_words(_turn_list(row)):
                tally.add("Skipped files that hold no dialogues", str(file))
                continue
            yield where, row
            yield from rows


def _holds_words(turns: list[Any] | None) -> bool:
    return any(character.isalpha() for turn in turns or () for character in str(turn))


def _file_rows(file: Path, options: ReadOptions) -> Rows:
    source = Source(file, options, long_lines=True)
    first = "".join(source.filled[:1])
    spoken = bool(first) and all(map(_SPOKEN.fullmatch, source.filled))
    if source.has_records:
        yield from source.rows("")
    elif "__eou__" in first:
        for number, line in source.lines:
            if line := line.strip().removesuffix("__eou__"):
                yield f"{source.prefix}{number}", line.split("__eou__")
    elif source.suffix == ".csv" or (not spoken and (source.kind == "sheet" or "\t" in first)):
        yield from _table_rows(source)
    else:
        for filled, group in groupby(source.lines, lambda line: bool(line[1].strip())):
            if filled:
                numbers, turns = zip(*group, strict=True)
                yield f"{source.prefix}{numbers[0]}", list(map(_spoken, turns)) if spoken else turns


def _spoken(line: str) -> Any:
    return found.groupdict() if (found := _SPOKEN.fullmatch(line)) else line


def _table_rows(source: Source) -> Rows:
    header, grid = take_header(source.grid(source.list_separator()), source.prefix, source.rule)
    keys = [names.fold(name) for name in header or ()]
    if set(keys) & {*_SPEAKER_FIELDS, "说话人", "角色"}:
        raise BernieError(
            f"{source.name} has a turn in each row, so nothing says where a dialogue ends.\n"
            "Put a dialogue in each row, or an empty line between dialogues in a .txt file."
        )
    others = {i for i, key in enumerate(keys) if key in _NOT_TURNS and (key or i == 0)}
    others |= {i for i, name in enumerate(header or ()) if names.is_id_of_something(name)}
    for number, cells in grid:
        turns = [cell for i, cell in enumerate(cells) if i not in others]
        while turns and not turns[-1].strip():  # short rows are padded to the longest
            turns.pop()
        if turns:
            yield f"{source.prefix}{number}", turns


def _field(row: Mapping[str, Any], keys: tuple[str, ...]) -> Any:
    return next((row[key] for key in keys if key in row), None)


def _turn_list(row: Any) -> list[Any] | None:
    if isinstance(row, Mapping):
        # The readers give a bare list as numbered columns.
        row = list(row.values()) if "1" in row or not row else _field(row, _TURNS_FIELDS)
    return list(row) if isinstance(row, list | tuple | np.ndarray) else None


def _turns(row: Any, where: str, tally: Tally) -> list[str]:
    """Turns that alternate: what one speaker says in a row is joined."""
    listed = _turn_list(row)
    if listed is None:
        raise BernieError(
            f'{where}: not a dialogue.\nGive a list of turns, such as {{"turns": ["Hi", "Hello"]}}.'
        )
    turns: list[list[str]] = []
    previous = None
    for number, turn in enumerate(listed, 1):
        fields = turn if isinstance(turn, Mapping) else {"text": turn}
        text, speaker = _field(fields, _TEXT_FIELDS), _field(fields, _SPEAKER_FIELDS)
        if not isinstance(text, str):
            raise BernieError(
                f"{where}: turn {number} has no text.\n"
                f"Give a string, or an object with one of: {', '.join(_TEXT_FIELDS)}."
            )
        words = clean(text).split()
        if not words or speaker == "system":
            tally.add("Skipped empty turns and system messages", where)
        elif speaker is not None and speaker == previous:
            turns[-1] += words
        else:
            turns.append(words)
            previous = speaker
    return [" ".join(words) for words in turns]
