"""requirements-serve.txt is enough to predict with a compressed model and to serve it."""

import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def installed_with(names):
    found, todo = set(), list(names)
    while todo:
        if (name := canonicalize_name(todo.pop())) not in found:
            found.add(name)
            needs = map(Requirement, metadata.requires(name) or ())
            todo += [
                need.name
                for need in needs
                if not need.marker or need.marker.evaluate({"extra": ""})
            ]
    return found


def test_nothing_else_is_imported():
    lines = (ROOT / "requirements-serve.txt").read_text().splitlines()
    allowed = installed_with(Requirement(line).name for line in lines if line[:1].isalpha()) | {
        "bernie"
    }
    hidden = [
        module
        for module, owners in metadata.packages_distributions().items()
        if allowed.isdisjoint(map(canonicalize_name, owners))
    ]
    assert "torch" in hidden
    code = """
import sys
sys.modules.update({name: None for name in sys.argv[2:] if name not in sys.modules})
import bernie, bernie.cli, bernie.serve.server
print(bernie.load(sys.argv[1]).evaluate([{"text": "好", "label": "pos"}])["examples"])
"""
    model = ROOT / "tests/formats/v1/compressed"
    assert subprocess.check_output([sys.executable, "-c", code, model, *hidden]).strip() == b"1"
