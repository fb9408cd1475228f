"""The columns of a table that have no role yet, and the errors of choosing among them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from bernie.data.readers import names
from bernie.data.readers.columns import show
from bernie.data.readers.guess.profile import Kind, kind_of
from bernie.data.readers.table import Cells
from bernie.errors import BernieError


class ColumnPool:
    def __init__(self, place: str, keys: Iterable[str], sample: Sequence[Cells]) -> None:
        self.place, self.sample, self.all = place, sample, list(keys)
        self.keys = list(self.all)
        # Repeated names carry their number: "text (2)".
        self.folded = {key: names.fold(re.sub(r" \(\d+\)$", "", str(key))) for key in self.all}
        self._kinds: dict[str, Kind] = {}

    def find(self, role: str, option: str) -> str:
        if option in self.all:
            return option
        if str(option).isdecimal() and 0 < int(option) <= len(self.all):
            return self.all[int(option) - 1]
        found = [key for key in self.all if self.folded[key] == names.fold(option)]
        if len(found) > 1:
            raise self.ambiguous(role, found)
        if not found:
            raise BernieError(
                f"{self.place}: --{role}-column {option} is not there. {self._list()}"
            )
        return found[0]

    def given(self, role: str, option: str | None) -> str | None:
        if option is None:
            return None
        if (key := self.find(role, option)) not in self.keys:
            raise BernieError(f"{self.place}: two options name {show(key)}. Give it one role.")
        return self.take(role, [key])

    def named(self, wanted: Iterable[str]) -> list[str]:
        return [key for key in self.keys if self.folded[key] in wanted]

    def holding(self, *kinds: Kind) -> list[str]:
        for key in self.keys:
            if key not in self._kinds:
                self._kinds[key] = kind_of(self.cells(key))
        return [key for key in self.keys if self._kinds[key] in kinds]

    def without_ids(self, keys: Iterable[str]) -> list[str]:
        """Nor the columns that are empty."""
        idle = self.named(names.ID | names.GROUP) + self.holding("id", "empty")
        return [key for key in keys if key not in idle and not names.is_id_of_something(key)]

    def cells(self, key: str) -> list[Any]:
        return [row.get(key) for row in self.sample]

    def take(self, role: str, found: list[str]) -> str | None:
        if len(found) > 1:
            raise self.ambiguous(role, found)
        if found:
            self.keys.remove(found[0])
        return found[0] if found else None

    def first(self, wanted: Iterable[str]) -> str | None:
        return self.take("", self.named(wanted)[:1])

    def best(self, role: str, *tiers: Iterable[str]) -> str | None:
        """The one column of the first tier of names that has any."""
        found = next(filter(None, map(self.named, tiers)), [])
        return self.take(role, [role] if role in found else found)

    def ambiguous(self, role: str, found: list[str]) -> BernieError:
        option = f"--{role}-column {_argument(found[0], self.all)}"
        both = f" (for pairs, add --pair-column {_argument(found[1], self.all)})" * (role == "text")
        return BernieError(
            f"{self.place}: the {role} could be {' or '.join(map(show, found))}.\n"
            f"Say which, as in {option}{both}."
        )

    def missing(self, role: str, what: str) -> BernieError:
        return BernieError(
            f"{self.place}: found no column for {what}. {self._list()}\n"
            f'Call one "{role}", or choose one with --{role}-column NAME or NUMBER.'
        )

    def _list(self) -> str:
        if self.all == ["1"]:
            return "There is one column; tabs, commas, semicolons or bars separate several."
        return f"The columns are: {', '.join(map(str, self.all))!s:.300}."


def _argument(key: str, keys: list[str]) -> str:
    """How to name a column on a command line, without quotes."""
    return key if re.fullmatch(r"\w+", str(key)) else str(keys.index(key) + 1)
