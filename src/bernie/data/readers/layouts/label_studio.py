"""Label Studio's JSON export: a task has its `data`, and `annotations` with a list of results."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from bernie.data.readers.cells import holds_records
from bernie.data.readers.fields import Classes, Entities, LabelSets, TargetTexts
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Cells, Row
from bernie.errors import BernieError

_LISTS = ("annotations", "completions")  # the second in exports before version 1.0


class LabelStudio(Layout):
    def recognise(self, reading: Reading) -> bool:
        return reading.all_rows(
            lambda row: isinstance(row.get("data"), dict) and "text" not in row
        ) and (not reading.labelled or any(key in row for row in reading.sample for key in _LISTS))

    def convert(self, reading: Reading) -> Iterator[Row]:
        if not reading.labelled:
            return ((where, _fields(task, where)) for where, task in reading.rows)
        tasks = [
            (where, _fields(task, where), _annotations(task, where)) for where, task in reading.rows
        ]
        results = [result for _, _, annotations in tasks for one in annotations for result in one]
        control, kind = _control(reading, results)
        reading.use_columns(label_column=control)
        rows: list[Row] = []
        for where, fields, annotations in tasks:
            # Annotators who agree make one row. A task that nobody labelled is counted as skipped.
            golds = {}
            for one in annotations:
                gold, relations = (
                    _gold(one, control, kind),
                    _relations(one, control, where, reading),
                )
                golds[repr((gold, reading.reads_links and relations))] = gold, relations
            fields.pop(control, None)
            rows += [(where, fields)] * (not golds)
            rows += [(where, fields | {control: g, "relations": r}) for g, r in golds.values()]
        if kind in ("choices", "taxonomy"):
            several = any(len(cells.get(control, ())) > 1 for _, cells in rows)
            reading.settle(LabelSets if several else Classes)
        elif kind == "labels":
            reading.settle(Entities)
        return iter(rows)


def _fields(task: Cells, where: str) -> dict[str, Any]:
    if not isinstance(task.get("data"), dict):
        raise BernieError(f'{where}: a Label Studio task needs "data", an object with its text.')
    return {"id": task.get("id"), **task["data"]} if "id" in task else dict(task["data"])


def _annotations(task: Cells, where: str) -> list[list[dict[str, Any]]]:
    """The results of each annotation, or only of those that are marked as the ground truth."""
    found: Any = next(filter(None, map(task.get, _LISTS)), [])
    if not holds_records(found) or not all(holds_records(a.get("result") or []) for a in found):
        raise BernieError(f'{where}: each annotation needs "result", a list of objects.')
    done = [one for one in found if not one.get("was_cancelled")]
    return [one.get("result") or [] for one in [a for a in done if a.get("ground_truth")] or done]


def _control(reading: Reading, results: list[dict[str, Any]]) -> tuple[str, str]:
    """The name and type of the labelling form's control that holds the labels."""
    controls = {str(r["from_name"]): str(r.get("type")) for r in results if "from_name" in r}
    kinds = ["labels"] * reading.may_hold(Entities) + ["textarea"] * reading.holds(TargetTexts)
    if not reading.holds(Entities, TargetTexts):
        kinds += ["choices", "taxonomy", "rating", "number"]
    option = reading.options.label_column
    found = [c for c, kind in controls.items() if (c == option if option else kind in kinds)]
    if len(found) == 1:
        return found[0], controls[found[0]]
    listed = ", ".join(f"{name} ({kind})" for name, kind in controls.items())
    if not controls:
        raise BernieError(f"{reading.name}: no task has been annotated. Export some that have.")
    raise BernieError(
        f"{reading.name}: the annotations hold {listed}.\n"
        f"Say which to train on, as in --label-column {[*found, *controls][0]}."
    )


def _gold(results: list[dict[str, Any]], control: str, kind: str) -> Any:
    own = (result for result in results if result.get("from_name") == control)
    values = [result["value"] for result in own if isinstance(result.get("value"), dict)]
    key = "text" if kind == "textarea" else kind
    items = [(v, item) for v in values for item in _as_list(v.get(key))]
    if kind == "labels":
        return sorted((value | {"labels": label} for value, label in items), key=repr)
    if kind in ("rating", "number"):
        return items[0][1] if items else None
    # A taxonomy's choice is a path from its root.
    return sorted({"##".join(map(str, _as_list(item))) for _, item in items})


def _relations(
    results: list[dict[str, Any]], control: str, where: str, reading: Reading
) -> list[dict[str, Any]]:
    """An arrow without a label is a relation all the same. It may point either way, or both."""
    regions = {
        str(result.get("id")): span
        for result in results
        for span in _gold([result], control, "labels")[:1]
    }
    relations = []
    for arrow in (result for result in results if result.get("type") == "relation"):
        a, b = (regions.get(str(arrow.get(key))) for key in ("from_id", "to_id"))
        if a is None or b is None:
            reading.tally.add(f"Relations left unread, since an end is no span of {control}", where)
            continue
        ends = {"left": [(b, a)], "bi": [(a, b), (b, a)]}.get(str(arrow.get("direction")), [(a, b)])
        for label, (a, b) in product(_as_list(arrow.get("labels")) or ["related"], ends):
            relations.append({"subject": a, "predicate": label, "object": b})
    return sorted(relations, key=repr)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
