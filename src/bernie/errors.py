"""How Bernie talks to its user: errors they can act on, and notes on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class BernieError(Exception):
    """A problem that the user can fix. The message names the place, the cause and the remedy."""


def note(message: str) -> None:
    """Report a choice or a count, away from the results on standard output."""
    print(message, file=sys.stderr, flush=True)


@contextmanager
def needs_extra(name: str) -> Iterator[None]:
    """Around the imports of what only an extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise BernieError(
            f"This needs {error.name}, which is not installed.\n"
            f'In Bernie\'s folder, run: pip install ".[{name}]"'
        ) from error
