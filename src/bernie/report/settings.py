"""A run's settings as a reader wants them. run.json keeps them all, with the fingerprints."""

import re
from typing import Any

_FINGERPRINT = re.compile(r"^[0-9a-f]{32,}$|, [0-9a-f]{12}$")


def readable(settings: dict[str, Any]) -> dict[str, str]:
    shown = {}
    for name, value in settings.items():
        if name == "stages":
            for number, stage in enumerate(value, 1):
                steps = (f"{objective} {count:,}" for objective, count in stage.items())
                shown[f"steps in stage {number}"] = ", ".join(steps)
        elif value is True:
            shown[name] = "yes"
        elif value is not False and name != "recipe" and (name, value) != ("pooling", "cls"):
            shown[name] = _FINGERPRINT.sub("", str(value))
    return {name: text for name, text in shown.items() if text}
