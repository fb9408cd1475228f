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
        part = f"the extra `{name}`" if name else "a full install"
        raise BernieError(
            f"This needs {error.name}, which is not installed. To get {part}, run:\n"
            f"{_install_command(name)}"
        ) from error


def _install_command(extra: str | None) -> str:
    """Names the packages, since Bernie may have come from a clone, a wheel or a git URL."""
    from importlib.metadata import distributions
    from subprocess import list2cmdline

    installed = next(iter(distributions(name="bernie")), None)
    lines = [line.partition("; ") for line in (installed and installed.requires) or ()]
    marker = f"extra == '{extra}'" if extra else ""
    packages = [package for package, _, when in lines if when == marker]
    # Only a clone that was never installed, or not since it changed, lists none.
    packages = packages or [f".[{extra}]" if extra else "."]
    quoted = " ".join(f'"{package}"' for package in packages)
    return f"{list2cmdline([sys.executable])} -m pip install {quoted}"
