"""The wrong examples with their text, written only where the user asks: as a page or a table."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bernie.data.records import Record, Span
from bernie.data.result_files import check_output, write_results
from bernie.data.text import StrPath
from bernie.data.writers import UNREADABLE
from bernie.errors import note
from bernie.options import ReadOptions
from bernie.parts import Part, name_of
from bernie.report.pages import render
from bernie.report.tables import MOST_SPANS, excerpt
from bernie.tasks.base import Result, Task
from bernie.tasks.review import Mistake

MOST_ON_A_PAGE = 1000
_ENDINGS = (".html", ".csv", ".xlsx", ".jsonl")


def check_errors_file(path: StrPath, overwrite: bool, inputs: list[Any]) -> Path:
    """Before the work begins. The file may be none of the `inputs`."""
    sources: list[Any] = [source for source in inputs if isinstance(source, str | os.PathLike)]
    for source in sources or [None]:
        file = check_output(path, overwrite, source, "--errors", _ENDINGS)
    return file


def write_errors(
    task: Task, records: list[Record], results: list[Result], path: StrPath, overwrite: bool
) -> None:
    file, mistakes = (
        check_errors_file(path, overwrite, []),
        task.review(records, results).surest_first(),
    )
    if Path(path).suffix.lower() == ".html":
        shown = mistakes[:MOST_ON_A_PAGE]
        file.parent.mkdir(parents=True, exist_ok=True)
        limits = {"total": len(mistakes), "most": MOST_SPANS}
        file.write_bytes(render("errors", mistakes=shown, excerpt=excerpt, **limits))
    else:
        unreadable = {r.where for r, own in zip(records, results, strict=True) if UNREADABLE in own}
        rows = (_row(mistake) | {UNREADABLE: mistake.where in unreadable} for mistake in mistakes)
        write_results(rows, path, overwrite=overwrite)
    note(f"{os.fspath(path)}: {len(mistakes):,} errors.")


def _row(mistake: Mistake) -> dict[str, Any]:
    def spans(found: list[Span]) -> str:
        return "; ".join(
            f"{s.type} {s.start}-{s.end} {mistake.text[s.start : s.end]}" for s in found
        )

    row = {"where": mistake.where, "text": mistake.text}
    row |= {} if mistake.pair is None else {"pair": mistake.pair}
    if mistake.pair is None and (mistake.gold_spans or mistake.predicted_spans):  # entities
        row |= {"gold": spans(mistake.gold_spans), "predicted": spans(mistake.predicted_spans)}
    elif mistake.missed or mistake.wrong:
        for column, own in ("gold", mistake.missed), ("predicted", mistake.wrong):
            row[column] = "; ".join(f"{name}: {parts}" for name, parts, _ in own)
    else:
        row |= {"gold": mistake.gold, "predicted": mistake.predicted}
    return row | {"confidence": mistake.confidence}


def errors_command(
    model: StrPath, data: Any, options: ReadOptions, parts: Iterable[Part] = ()
) -> str:
    """What writes a model's errors on this data. The model itself remembers the columns."""
    by_name: dict[str, str] = {}  # a file that was given also stands for its classes
    for part in parts:
        file = name_of(part).partition(":")[0] if isinstance(part, type) else os.fspath(part)
        by_name.setdefault(Path(file).name, file)
    files = list(by_name.values())
    if not isinstance(data, str | os.PathLike):
        own = f", parts={files}" if files else ""
        return f'bernie.load({os.fspath(model)!r}{own}).evaluate(data, errors="errors.html")'
    words = ["bernie", "evaluate", os.fspath(model), os.fspath(data)]
    for name, value in vars(options).items():
        if value != getattr(ReadOptions, name) and not name.endswith("_column"):
            for one in value if isinstance(value, tuple) else [value]:
                words += [f"--{name.replace('_', '-')}", str(one)]
    words += [word for file in files for word in ("--parts", file)]
    return shlex.join([*words, "--errors", "errors.html"])
