"""A missing package names a command that installs it, however Bernie was installed."""

import shlex
import sys

import pytest

from bernie.errors import BernieError, needs_extra

# As hatchling writes it.
METADATA = """Name: bernie
Requires-Dist: numpy<3,>=2.0
Provides-Extra: serve
Requires-Dist: fastapi>=0.170; extra == 'serve'
Requires-Dist: uvicorn>=0.32; extra == 'serve'
"""


@pytest.mark.parametrize(
    ("extra", "packages"),
    [
        (None, ["numpy<3,>=2.0"]),
        ("serve", ["fastapi>=0.170", "uvicorn>=0.32"]),
        ("newer", [".[newer]"]),
    ],
)
def test_the_command_names_this_python_and_the_packages(extra, packages, tmp_path, monkeypatch):
    (tmp_path / "bernie-1.dist-info").mkdir()
    (tmp_path / "bernie-1.dist-info/METADATA").write_text(METADATA)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(BernieError, match="needs no_such_module") as caught, needs_extra(extra):
        import no_such_module  # noqa: F401
    command = shlex.split(str(caught.value).splitlines()[-1])
    assert command == [sys.executable, "-m", "pip", "install", *packages]
