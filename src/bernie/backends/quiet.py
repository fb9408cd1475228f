"""Imports OpenVINO and NNCF without their telemetry, and without touching the user's settings."""

import sys
from importlib import import_module
from typing import Any

from bernie.errors import needs_extra

# Both packages do without these when the import fails. The converter reports its own import.
_REPORTERS = ("openvino_telemetry", "openvino.tools.ovc")


def import_quietly(name: str) -> Any:
    before = {reporter: sys.modules.get(reporter) for reporter in _REPORTERS}
    sys.modules.update(dict.fromkeys(_REPORTERS))  # type: ignore[arg-type]
    try:
        with needs_extra("compress" if name == "nncf" else "serve"):
            return import_module(name)
    finally:
        for reporter, module in before.items():
            del sys.modules[reporter]
            if module:
                sys.modules[reporter] = module
