"""A second scorer for `extraction.py`, from a data set's raw rows and `predict`'s output.

It imports no Bernie, so it checks the readers as well as the scores.
"""

from itertools import accumulate


def inputs(rows):
    return [
        {"text": " ".join(row["tokens"]), "tokens": row["tokens"]}
        if "tokens" in row
        else {"text": row["text"]}
        for row in rows
    ]


def _typed(span):
    return span["type"], span["start"], span["end"]


def _entities(result):
    return set(map(_typed, result["entities"]))


def _triples(result):
    return {
        (r["subject"]["text"], r["predicate"], r["object"]["text"]) for r in result["relations"]
    }


def cluener(row, result):
    places = ((type, own) for type, names in row["label"].items() for own in names.values())
    return {(type, a, b + 1) for type, own in places for a, b in own}, _entities(result)


def cmeee(row, result):
    gold = {(e["type"], e["start_idx"], e["end_idx"] + 1) for e in row["entities"]}
    return gold, _entities(result)


def conll04(row, result):
    starts = [0, *accumulate(len(token) + 1 for token in row["tokens"])]
    spans = [(e["type"], starts[e["start"]], starts[e["end"]] - 1) for e in row["entities"]]
    gold = {(spans[r["head"]], r["type"], spans[r["tail"]]) for r in row["relations"]}
    relations = result["relations"]
    return gold, {(_typed(r["subject"]), r["predicate"], _typed(r["object"])) for r in relations}


def webnlg(row, result):
    return set(map(tuple, row["triple_list"])), _triples(result)


def cmeie(row, result):
    gold = {(r["subject"], r["predicate"], r["object"]["@value"]) for r in row["spo_list"]}
    return gold, _triples(result)


def _trimmed(start, text):
    """A few of DuEE's arguments begin with a space, which is no part of any span in Bernie."""
    return start + len(text) - len(text.lstrip()), text.strip()


def duee(row, result):
    gold = {
        (event["event_type"], own["role"], *_trimmed(own["argument_start_index"], own["argument"]))
        for event in row["event_list"]
        for own in event["arguments"]
    }
    return gold, {
        (event["type"], own["role"], own["start"], own["text"])
        for event in result["events"]
        for own in event["arguments"]
    }


SETS = {own.__name__: own for own in (cluener, cmeee, conll04, webnlg, cmeie, duee)}


def f1(name, rows, results):
    pairs = list(map(SETS[name], rows, results))
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
