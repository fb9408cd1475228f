"""Finds the parts that Bernie is made of: tasks, heads, losses, families, layouts and objectives.

A built-in part has a short name, and is the class in the file of that name in its kind's folder:
the task `multilabel` is in tasks/multilabel.py. A user's own is named `file.py:Class`. Only a file
that the caller names is run, so a name that a saved model holds can never cause code to run.
"""

import hashlib
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module, util
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

from bernie.errors import BernieError

T = TypeVar("T")
Part = str | os.PathLike[str] | type  # a file, a module's name, or a class itself

_supplied: dict[str, type] = {}  # by `name_of`


@dataclass(frozen=True)
class Kind(Generic[T]):
    noun: str
    package: str
    base: Any  # the class that every part of this kind derives from

    def find(self, name: str) -> type[T]:
        """A built-in part, or one that has been supplied."""
        if is_own(name):
            require_supplied([name], _supplied)
            if not issubclass(_supplied[name], self.base):
                raise BernieError(f"{name} is no {self.noun}: derive it from {self.base.__name__}.")
            return _supplied[name]
        if found := self._built_in(name):
            return found
        raise BernieError(
            f"Unknown {self.noun} {name!r}. The choices are {', '.join(self.built_in())}, "
            "or FILE.py:Class for one of your own."
        )

    def __getitem__(self, name: str) -> type[T]:
        return self.find(name)

    def supplied(self) -> dict[str, type[T]]:
        """All of this kind that any call has supplied."""
        return self.among(_supplied)

    def built_in(self) -> dict[str, type[T]]:
        files = pkgutil.iter_modules(import_module(self.package).__path__)
        found = {(name := file.name.replace("_", "-")): self._built_in(name) for file in files}
        return {name: part for name, part in found.items() if part}

    def among(self, names: Iterable[str]) -> dict[str, type[T]]:
        """Those of the supplied `names` that are of this kind."""
        return {name: _supplied[name] for name in names if issubclass(_supplied[name], self.base)}

    @cache  # noqa: B019 - a kind lasts as long as the process
    def _built_in(self, name: str) -> type[T] | None:
        module = f"{self.package}.{name.replace('-', '_')}"
        if not re.fullmatch(r"[a-z][a-z0-9-]*", name) or not util.find_spec(module):
            return None
        parts = (part for part in _classes(import_module(module)) if issubclass(part, self.base))
        return next((p for p in parts if p is not self.base and not inspect.isabstract(p)), None)


def is_own(name: str) -> bool:
    return ":" in name


def name_of(part: type) -> str:
    """As a saved model has it. That of a user's part holds no folder, so the model can be moved."""
    if part.__module__.startswith("bernie."):
        return part.__module__.rpartition(".")[2].replace("_", "-")
    file = getattr(sys.modules.get(part.__module__), "__file__", None)
    return f"{Path(file).name if file else part.__module__}:{part.__name__}"


def supply(parts: Iterable[Part]) -> list[str]:
    """Run the files that the caller names. Returns the names of the classes in them."""
    classes = [c for p in parts for c in ([p] if isinstance(p, type) else _classes(_run(p)))]
    _supplied.update(named := {name_of(part): part for part in classes})
    return list(named)


def supplied(names: Iterable[str]) -> list[type]:
    """The classes behind those of the names that are a user's own."""
    return [_supplied[name] for name in names if is_own(name)]


def chosen(part: str | type, folder: Path | None = None) -> str:
    """The name of a part that the caller chooses. `--task file.py:Class` supplies that file.

    A relative file is found from `folder`.
    """
    if isinstance(part, type):
        supply([part])
        return name_of(part)
    if not is_own(part):
        return part
    source, _, wanted = part.rpartition(":")
    module = _run(folder / source if folder and source.endswith(".py") else source)
    if not isinstance(found := getattr(module, wanted, None), type):
        raise BernieError(f"{source} has no class {wanted!r}.")
    supply([*_classes(module), found])
    return name_of(found)


def require_supplied(
    names: Iterable[str], supplied: Iterable[str], model: str = "The model"
) -> None:
    if missing := sorted({name for name in names if is_own(name)}.difference(supplied)):
        file = missing[0].partition(":")[0]
        raise BernieError(
            f"{model} needs {', '.join(missing)}, which is not part of Bernie. Opening a model "
            f"never runs its code.\nIf you trust that file, give it: --parts {file}"
        )


def _classes(module: ModuleType) -> list[type]:
    values = vars(module).values()
    return [v for v in values if isinstance(v, type) and v.__module__ == module.__name__]


def _run(source: str | os.PathLike[str]) -> ModuleType:
    """A file runs once, unless it has changed."""
    if not (text := os.fspath(source)).endswith(".py"):
        try:
            return import_module(text)
        except (ModuleNotFoundError, TypeError, ValueError) as error:
            raise BernieError(f"{text} is no .py file, and cannot be imported: {error}.") from None
    path = Path(os.path.expanduser(text)).resolve()  # noqa: PTH111 - Path's raises for an unknown user
    if not path.is_file():
        raise BernieError(f"{text}: no such file. Check the path.")
    name = f"_bernie_part_{hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
