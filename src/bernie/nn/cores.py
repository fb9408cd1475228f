"""Shares the processor well with other programs, on Linux.

OpenMP's threads spin for milliseconds while they wait for each other. On idle cores that is half as
fast again as sleeping. On busy ones a thread spins through the time that its partner needs, and
work takes ten times as long. GNU OpenMP reads its settings only once, when torch is imported, but
it stops spinning while it has more threads than cores. So while the machine is busy, a further team
of threads is kept asleep. No result changes, as it would with fewer working threads.
"""

import ctypes
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import torch

from bernie.data.cpu_quota import cpu_quota

_LOOK_EVERY, _QUIET_FOR = 0.1, 2.0  # seconds
_FEWEST_SWITCHES = 5
_BUSY = 0.2  # share of the time in which some thread was ready to run, but had no core


def keep_within_quota() -> None:
    """torch counts the host's cores, of which a container may be allowed only a few."""
    quota = cpu_quota()
    if quota and quota < torch.get_num_threads() and "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(quota)


class _Starvation:
    """How long this process's threads have had to wait for a core."""

    def __init__(self) -> None:
        self.looked, self.waits, self.switches = time.monotonic(), _waits(), 0
        self.due = self.looked + _LOOK_EVERY

    def suspected(self) -> bool:
        """A far cheaper look: whether threads have been taken off their cores at all often."""
        now = time.monotonic()
        if now < self.due or not self.waits:
            return False
        import resource  # which Windows lacks

        before, self.switches = self.switches, resource.getrusage(resource.RUSAGE_SELF).ru_nivcsw
        self.due = now + _LOOK_EVERY
        return self.switches - before >= _FEWEST_SWITCHES

    def seen(self) -> bool:
        """Since the last look."""
        now, waits = time.monotonic(), _waits()
        longest = max((wait - self.waits.get(name, 0) for name, wait in waits.items()), default=0)
        starved = longest > _BUSY * (now - self.looked)
        self.looked, self.waits = now, waits
        return starved


def _waits() -> dict[str, float]:
    """Seconds so far, by thread. Empty where the system does not tell."""
    waits = {}
    for path in Path("/proc/self/task").glob("*/schedstat"):
        with suppress(OSError):  # the thread has just ended
            waits[path.parent.name] = int(path.read_bytes().split()[1]) / 1e9
    return waits


_starvation = _Starvation()
_sleeper: threading.Thread | None = None


def share_cores() -> None:
    """Call it before each piece of work. It costs next to nothing between its looks."""
    global _sleeper
    if (_sleeper and _sleeper.is_alive()) or not _starvation.suspected():
        return
    if _starvation.seen() and torch.get_num_threads() > 1:
        _sleeper = threading.Thread(target=_keep_a_team_asleep, name="sleeping team", daemon=True)
        _sleeper.start()


def _keep_a_team_asleep() -> None:
    """A team lasts as long as the thread that first ran it, which ends once the machine is idle."""
    loaded = ctypes.CDLL(None)
    if hasattr(loaded, "GOMP_parallel"):
        nothing = loaded.getpid
        loaded.GOMP_parallel(nothing, None, len(os.sched_getaffinity(0)) + 1, 0)
    busy_at = time.monotonic()
    while time.monotonic() - busy_at < _QUIET_FOR:
        time.sleep(_QUIET_FOR / 4)
        if _starvation.seen():
            busy_at = time.monotonic()
