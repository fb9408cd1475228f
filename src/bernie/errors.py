"""How Bernie talks to its user: errors they can act on, and notes on standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class BernieError(Exception):
    """A problem that the user can fix. The message names the place, the cause and the remedy."""


def is_first_process() -> bool:
    """Under torchrun, only the first process writes files and notes."""
    return "WORLD_SIZE" not in os.environ or os.environ.get("RANK", "0") == "0"


def note(message: str) -> None:
    """Report a choice or a count, away from the results on standard output."""
    if is_first_process():
        print(message, file=sys.stderr, flush=True)


@contextmanager
def needs_extra(name: str | None) -> Iterator[None]:
    """Around the imports of what only an extra installs, or what a serving install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        target = f".[{name}]" if name else "."
        raise BernieError(
            f"This needs {error.name}, which is not installed.\n"
            f'In Bernie\'s folder, run: pip install "{target}"'
        ) from error
