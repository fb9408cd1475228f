"""Read dialogues. Each is one string, with a line for each turn."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from bernie.data.corpus.documents import clean
from bernie.data.corpus.sources import Sources, as_paths, list_files, memory_rows, open_file
from bernie.data.readers.table import Tally
from bernie.errors import BernieError
from bernie.options import ReadOptions

Rows = Iterator[tuple[str, Any]]  # each with its place, for messages

_TURNS_FIELDS = ("messages", "turns", "dialog", "dialogue", "conversation", "conversations")
_TEXT_FIELDS = ("message", "content", "text", "utterance", "value")
_SPEAKER_FIELDS = ("role", "speaker", "from")


def read_dialogues(sources: Sources, options: ReadOptions) -> Iterator[str]:
    tally = Tally()
    for where, row in _read(sources, options.encoding, tally):
        turns = _turns(row, where, tally)
        if len(turns) < 2:
            tally.add("Skipped dialogues of fewer than two turns", where)
        else:
            yield "\n".join(turns)
    tally.report()


def _read(sources: Sources, encoding: str, tally: Tally) -> Rows:
    paths = as_paths(sources)
    if paths is None:
        yield from memory_rows(sources)
    for path in paths or ():
        for file in list_files([path]):
            rows = _file_rows(file, encoding)
            # The usual data sets keep labels and knowledge graphs beside their dialogues.
            where, row = next(rows, (str(file), []))
            if file != Path(path) and not _holds_words(_turn_list(row)):
                tally.add("Skipped files that hold no dialogues", str(file))
                continue
            yield where, row
            yield from rows


def _holds_words(turns: list[Any] | None) -> bool:
    return any(character.isalpha() for turn in turns or () for character in str(turn))


def _file_rows(file: Path, encoding: str) -> Rows:
    first, lines, rows = open_file(file, encoding)
    if rows is not None:
        yield from rows
    elif separator := next((mark for mark in ("__eou__", "\t") if mark in first), None):
        for number, line in lines:
            if line := line.strip().removesuffix(separator):
                yield f"{file}, line {number}", line.split(separator)
    else:
        for filled, group in groupby(lines, lambda line: bool(line[1].strip())):
            if filled:
                numbers, turns = zip(*group, strict=True)
                yield f"{file}, line {numbers[0]}", turns


def _field(row: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    return next((row[name] for name in names if name in row), None)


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
