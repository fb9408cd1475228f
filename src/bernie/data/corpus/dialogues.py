"""Read dialogues. Each is one string, with a line for each turn."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from bernie.data.corpus.documents import clean
from bernie.data.corpus.sources import (
    Rows,
    Sources,
    Tally,
    as_paths,
    first_text,
    is_json,
    json_rows,
    list_files,
    memory_rows,
)
from bernie.data.text import read_lines
from bernie.errors import BernieError
from bernie.options import ReadOptions

_TURNS_FIELDS = ("messages", "turns", "dialog", "dialogue", "conversation", "conversations")
_TEXT_FIELDS = ("message", "content", "text", "utterance", "value")
_SPEAKER_FIELDS = ("role", "speaker", "from")


def read_dialogues(sources: Sources, options: ReadOptions) -> Iterator[str]:
    tally = Tally()
    for where, row in _read(sources, options.encoding, tally):
        turns = _turns(row, where, tally)
        if len(turns) < 2:
            tally.add("skipped, as a dialogue needs two turns", where)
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
                tally.add("skipped, as it holds no dialogues", file)
                continue
            yield where, row
            yield from rows


def _holds_words(turns: list[Any] | None) -> bool:
    return any(character.isalpha() for turn in turns or () for character in str(turn))


def _file_rows(file: Path, encoding: str) -> Rows:
    first, lines = first_text(read_lines(file, encoding))
    if is_json(file, first):
        yield from json_rows(file, lines, encoding)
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
    turns = _field(row, _TURNS_FIELDS) if isinstance(row, Mapping) else row
    return list(turns) if isinstance(turns, list | tuple | np.ndarray) else None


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
            tally.add("an empty turn or a system message is left out", where)
        elif speaker is not None and speaker == previous:
            turns[-1] += words
        else:
            turns.append(words)
            previous = speaker
    return [" ".join(words) for words in turns]
