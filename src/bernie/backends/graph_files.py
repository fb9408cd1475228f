"""An OpenVINO graph's two files: its layers in NAME.xml, and its weights in NAME.bin."""

from pathlib import Path
from typing import Any

from bernie.backends.quiet import import_quietly
from bernie.checkpoint import checksums
from bernie.checkpoint.files import ModelFiles, as_damage, damaged

_ZERO_TAIL = bytes(256)  # a graph ends with its head's weights, which are never zero


def write_graph(graph: Any, folder: Path, name: str) -> dict[str, str]:
    """Returns the files' checksums."""
    layers, weights = folder / f"{name}.xml", folder / f"{name}.bin"
    import_quietly("openvino").save_model(graph, layers, compress_to_fp16=False)
    return {
        layers.name: checksums.of_bytes(_read_xml(layers)),
        weights.name: checksums.of_file(weights),
    }


def read_graph(files: ModelFiles, name: str) -> Any:
    """From memory: given paths, OpenVINO would map the weights, and read them as it compiles."""
    openvino = import_quietly("openvino")
    layers, weights = files.require(f"{name}.xml"), files.require(f"{name}.bin")
    xml = _read_xml(layers)
    tensor = openvino.Tensor(openvino.Type.u8, [weights.stat().st_size])
    with weights.open("rb") as file:
        file.readinto(data := tensor.data.data)
    for path, content in [(layers, xml), (weights, data)]:
        checksums.verify(path, checksums.of_bytes(content), checksums.recorded(files, path.name))
    if not checksums.recorded(files, weights.name) and data[-len(_ZERO_TAIL) :] == _ZERO_TAIL:
        raise damaged(weights, "its end is all zeros")
    with as_damage(layers):
        return openvino.Core().read_model(xml.decode(), tensor)


def _read_xml(path: Path) -> bytes:
    with as_damage(path):
        return path.read_text("utf-8").encode()  # with any line ends, as git may change them
