"""The cores that a container may use, which can be far fewer than those it sees."""

from contextlib import suppress
from pathlib import Path


def cpu_quota(root: Path = Path("/")) -> int | None:
    """The tightest limit of this process's control groups, in whole cores. None without one."""
    limits = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own, mount = Path(group.lstrip("/")), root / "sys/fs/cgroup" / controllers
                limits += [_limit(mount / folder) for folder in (own, *own.parents)]
    return min(filter(None, limits), default=None)


def _limit(folder: Path) -> int | None:
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # cgroup v2, and v1
        with suppress(OSError, ValueError):  # "max" means none, as does -1
            quota, period = map(int, " ".join((folder / n).read_text() for n in names).split())
            return max(1, round(quota / period)) if quota > 0 else None
    return None
