"""The short digest by which a resumed run knows its data."""

import hashlib

from bernie.data.records import Record


def records_fingerprint(records: list[Record]) -> str:
    digest = hashlib.sha256()
    for r in records:
        own: tuple[object, ...] = () if r.gold is None else (r.gold,)
        own += (r.relations, r.events) if r.relations or r.events else ()
        own += (r.more_pairs, r.negatives) if r.more_pairs or r.negatives else ()
        gold = r.label, r.labels, r.value, r.spans, r.answers, r.group, *own
        # A file whose line ends were converted on its way to another machine is the same data.
        digest.update(ascii((r.text, r.pair, gold)).replace(r"\r\n", r"\n").encode())
    return f"{len(records)} examples, {digest.hexdigest()[:12]}"
