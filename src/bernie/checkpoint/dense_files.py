"""The Dense layers of a compressed embedder, as plain files that need no torch."""

from pathlib import Path

from bernie.checkpoint import checksums
from bernie.checkpoint.config import ModelSpec
from bernie.checkpoint.files import ModelFiles
from bernie.tasks.vectors import Dense


def store_dense(spec: ModelSpec, folder: Path) -> dict[str, str]:
    """Returns the files' checksums."""
    sums = {}
    for number, step in enumerate(spec.embedding.steps):
        if isinstance(step, Dense) and spec.task is None:
            (folder / _name(number)).write_bytes(step.weights)
            sums[_name(number)] = checksums.of_bytes(step.weights)
    return sums


def with_stored_dense(spec: ModelSpec, files: ModelFiles) -> ModelSpec:
    steps = list(spec.embedding.steps)
    for number, step in enumerate(steps):
        if isinstance(step, Dense) and spec.task is None:
            weights = (path := files.require(_name(number))).read_bytes()
            expected = checksums.recorded(files, path.name)
            checksums.verify(path, checksums.of_bytes(weights), expected)
            steps[number] = step.model_copy(update={"weights": weights})
    embedding = spec.embedding.model_copy(update={"steps": tuple(steps)})
    return spec.model_copy(update={"embedding": embedding})


def _name(step: int) -> str:
    return f"dense-{step}.bin"
