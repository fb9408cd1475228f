"""Short digests by which a resumed run knows its model and its data."""

import hashlib

from bernie.checkpoint.load import Checkpoint
from bernie.data.records import Record


def model_fingerprint(checkpoint: Checkpoint) -> str:
    """Tells one starting model from another, wherever its folder lies."""
    digest = hashlib.sha256("\n".join(checkpoint.tokenizer.vocabulary).encode())
    encoder = checkpoint.spec.encoder
    digest.update(f"{encoder.layers} {encoder.width} {list(checkpoint.spec.heads)}".encode())
    for name in sorted(checkpoint.weights):
        digest.update(checkpoint.weights[name].flatten()[:256].numpy().tobytes())
    return digest.hexdigest()[:16]


def records_fingerprint(records: list[Record]) -> str:
    digest = hashlib.sha256()
    for r in records:
        own: tuple[object, ...] = () if r.gold is None else (r.gold,)
        own += (r.relations, r.events) if r.relations or r.events else ()
        gold = r.label, r.labels, r.value, r.spans, r.answers, r.group, *own
        # A file whose line ends were converted on its way to another machine is the same data.
        digest.update(ascii((r.text, r.pair, gold)).replace(r"\r\n", r"\n").encode())
    return f"{len(records)} examples, {digest.hexdigest()[:12]}"
