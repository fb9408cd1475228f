"""Which column of a table plays which role."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(slots=True)
class Columns:
    """The column that plays each role."""

    text: str | None = None
    tokens: str | None = None
    pair: str | None = None
    label: str | None = None
    flags: list[str] = field(default_factory=list)  # multi-label data with a 0/1 column a label
    links: list[str] = field(default_factory=list)  # of relations and events
    negatives: list[str] = field(default_factory=list)  # of texts that do not match
    group: str | None = None
    id: str | None = None

    def to_save(self, keys: list[str]) -> dict[str, str]:
        """For a model to find again. A text beside its tokens is found by the usual names."""
        text = None if self.text and self.tokens else self.text or self.tokens
        roles = {"text": text, "pair": self.pair, "label": self.label, "group": self.group}
        saved = {role: str(key) for role, key in roles.items() if key is not None}
        return saved | (
            {"width": str(len(keys))} if any(map(str.isdecimal, saved.values())) else {}
        )

    def unread(self, keys: Iterable[str]) -> list[str]:
        used = {self.text, self.tokens, self.pair, self.label, self.group, self.id, *self.flags}
        return [key for key in keys if key not in used and key not in self.links + self.negatives]

    def __str__(self) -> str:
        shown = ("text", "tokens", "pair", "label", "group", "id")
        roles = {role: getattr(self, role) for role in shown}
        roles["labels"] = ", ".join(self.flags) or None
        roles["links"] = " and ".join(self.links) or None
        roles["negatives"] = " and ".join(map(show, self.negatives)) or None
        return ", ".join(f"{role}: {show(key)}" for role, key in roles.items() if key is not None)


def show(key: str) -> str:
    return f"column {key}" if str(key).isdecimal() else str(key)
