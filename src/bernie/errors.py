"""How Bernie talks to its user: errors they can act on, and notes on standard error."""

import sys


class BernieError(Exception):
    """A problem that the user can fix. The message names the place, the cause and the remedy."""


def note(message: str) -> None:
    """Report a choice or a count, away from the results on standard output."""
    print(message, file=sys.stderr, flush=True)
