"""Downloads from the Hugging Face Hub, through its cache."""

import warnings
from pathlib import Path
from typing import Any

from bernie.errors import BernieError

with warnings.catch_warnings():
    # In a notebook without ipywidgets, tqdm warns and then draws a text bar, which will do.
    warnings.filterwarnings("ignore", "IProgress not found")
    import huggingface_hub as hub
    from huggingface_hub import constants, errors
    from huggingface_hub.utils import tqdm


class _NoBar(tqdm):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords | {"disable": True})


def download(name: str, patterns: list[str], progress: bool) -> Path:
    """The folder that holds those files of `owner/name[@revision]` that match."""
    repo, _, revision = name.partition("@")
    # The client would otherwise describe this machine in its requests.
    was_disabled, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        bar = None if progress else _NoBar
        return Path(
            hub.snapshot_download(
                repo, revision=revision or None, allow_patterns=patterns, tqdm_class=bar
            )
        )
    except (
        errors.HfHubHTTPError,
        errors.LocalEntryNotFoundError,
        errors.HFValidationError,
    ) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise BernieError(
            f"Cannot load {name!r}: it is no folder, and the Hugging Face Hub did not serve it.\n"
            f"({cause})\n"
            "Check the name and the network; HF_ENDPOINT selects a mirror, HF_TOKEN a login."
        ) from error
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = was_disabled
