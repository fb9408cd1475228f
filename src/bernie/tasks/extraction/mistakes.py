"""What a model missed and what it got wrong, for the report and for `--errors`."""

from collections import Counter

from bernie.data.records import Mention, Record, Span
from bernie.tasks.base import Result
from bernie.tasks.extraction.scores import ENTITIES, Counts, Item, Matcher
from bernie.tasks.review import Difference, Mistake, Review


def review(records: list[Record], results: list[Result]) -> Review:
    matcher, counts, mistakes = Matcher(records), Counts(), []
    for record, result in zip(records, results, strict=True):
        gold, predicted = matcher.gold(record), matcher.predicted(result)
        counts.add(gold, predicted)
        # A span without a type is wrong only with its link, which shows it.
        missed = [item for key, item in gold.items() if item.label and key not in predicted]
        wrong = [item for key, item in predicted.items() if item.label and key not in gold]
        if missed or wrong:
            confidence = max((item.score for item in wrong), default=0)
            summaries = _summary(missed), _summary(wrong)
            mistake = Mistake(confidence, record.where, record.text, None, *summaries)
            mistake.missed = [_difference(item, record.text) for item in missed]
            mistake.wrong = [_difference(item, record.text) for item in wrong]
            mistakes.append(mistake)
    # The report sorts by F1. Of the many rare types that tie, the commonest then come first.
    rows = sorted(counts.per_label().items(), key=lambda row: -row[1]["support"])
    return Review(mistakes, {_name(*key): own for key, own in rows})


def _name(kind: str, label: str) -> str:
    return f"{kind} {label}" if label else "span"


def _summary(items: list[Item]) -> str:
    """It quotes no text, since the report shows it."""
    names = Counter(item.label for item in items)
    return ", ".join(f"{count} {name}" for name, count in names.items())


def _difference(item: Item, text: str) -> Difference:
    def spelled(role: str, mention: Mention) -> str:
        place = "" if mention.start is None else f" {mention.start}-{mention.end}"
        if item.kind == ENTITIES:
            return f"{mention.text}{place}"
        return f"{role} {mention.text}{place}" + f" ({mention.type})" * bool(mention.type)

    spans = []
    for role, mention in item.parts:
        if (start := text.find(mention.text) if mention.start is None else mention.start) >= 0:
            spans.append(Span(role, start, start + len(mention.text)))
    parts = ", ".join(spelled(*part) for part in item.parts)
    return Difference(_name(item.kind, item.label), parts, spans)
