"""A container's quota, and the team that sleeps while the machine is busy."""

import itertools
import sys

import pytest
import torch

from bernie.data.cpu_quota import cpu_quota
from bernie.nn import cores


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "200000 100000\n"}, 2),
        ("0::/", {"cpu.max": "max 100000\n"}, None),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "800000 100000"}, 1),
        ("0::/not/mounted", {"cpu.max": "400000 100000"}, 4),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
    ],
)
def test_the_quota_is_read(tmp_path, groups, files, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpu_quota(tmp_path) == expected


@pytest.mark.parametrize(("quota", "asked", "expected"), [(2, "", [2]), (99, "", []), (2, "8", [])])
def test_threads_are_held_to_the_quota_unless_the_user_set_them(
    monkeypatch, quota, asked, expected
):
    calls = []
    monkeypatch.setattr(cores, "cpu_quota", lambda: quota)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 8)
    monkeypatch.setattr(torch, "set_num_threads", calls.append)
    monkeypatch.setenv("OMP_NUM_THREADS", asked) if asked else monkeypatch.delenv(
        "OMP_NUM_THREADS", False
    )
    cores.keep_within_quota()
    assert calls == expected


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not tell of waiting threads")
def test_a_team_sleeps_only_while_threads_wait_for_a_core(monkeypatch):
    waits = itertools.repeat(0.0)
    monkeypatch.setattr(cores, "_waits", lambda: {"thread": next(waits)})
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    for name, value in {
        "_sleeper": None,
        "_FEWEST_SWITCHES": 0,
        "_LOOK_EVERY": 0,
        "_QUIET_FOR": 0.04,
    }.items():
        monkeypatch.setattr(cores, name, value)
    monkeypatch.setattr(cores, "_starvation", cores._Starvation())
    cores.share_cores()
    assert cores._sleeper is None
    waits = itertools.count(100.0, 100)
    cores.share_cores()
    assert cores._sleeper.is_alive()
    waits = itertools.repeat(0.0)
    cores._sleeper.join(30)
    assert not cores._sleeper.is_alive()
