"""The CRC-32 checksums in bernie.json, by which a damaged file is told from the one saved."""

import json
import zlib
from pathlib import Path
from typing import Any

from bernie.checkpoint.files import SPEC_FILE, ModelFiles
from bernie.errors import BernieError

KEY = "checksums"  # in bernie.json: file name to checksum. Format 1 has none.


def of_bytes(data: bytes | memoryview) -> str:
    return f"{zlib.crc32(data):08x}"


def of_values(values: Any) -> str:
    """For a parsed text file, whose line ends and layout an editor or git may change."""
    return of_bytes(json.dumps(values, sort_keys=True).encode())


def of_file(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x}"


def recorded(files: ModelFiles, name: str) -> str | None:
    return files.json(SPEC_FILE).get(KEY, {}).get(name)


def verify(path: Path, found: str, expected: str | None) -> None:
    if expected not in (None, found):
        raise BernieError(
            f"{path} is damaged: it is not the file that Bernie saved with this model.\n"
            "Copy or download the model again. If you changed the file on purpose, delete its "
            f'entry under "{KEY}" in {SPEC_FILE}.'
        )
