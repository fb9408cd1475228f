"""Reads Paddle's .pdparams, a pickle of NumPy arrays, without Paddle and without running it."""

import codecs
import collections
import pickle
from pathlib import Path
from typing import Any

import numpy as np
from numpy._core import multiarray
from numpy.typing import NDArray


class _Unpickler(pickle.Unpickler):
    """Only the constructors that a file of plain arrays needs."""

    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core", "numpy._core").replace("__builtin__", "builtins")
        if (module, name) not in _ALLOWED:
            raise pickle.UnpicklingError(f"it would call {module}.{name}, which weights never need")
        return _ALLOWED[module, name]


def _dtype(*arguments: Any) -> np.dtype:
    dtype = np.dtype(*arguments)
    if dtype.kind not in "biuf":
        raise pickle.UnpicklingError(f"it holds an array of {dtype}, not of numbers")
    return dtype


def _empty_array(*_: Any) -> NDArray:
    """The pickle sets shape and contents next. Its own arguments could ask for object arrays."""
    return np.empty(0, np.int8)


_ALLOWED: dict[tuple[str, str], Any] = {
    ("numpy", "ndarray"): None,  # only ever passed to _reconstruct, never called
    ("numpy", "dtype"): _dtype,
    ("numpy._core.multiarray", "_reconstruct"): _empty_array,
    ("numpy._core.multiarray", "scalar"): multiarray.scalar,
    ("collections", "OrderedDict"): collections.OrderedDict,
    ("_codecs", "encode"): codecs.encode,
    ("builtins", "tuple"): tuple,
    ("builtins", "bytes"): bytes,
}


def read_pdparams(path: Path) -> dict[str, NDArray]:
    with path.open("rb") as file:
        saved = _Unpickler(file, encoding="latin1").load()
    saved.pop("StructuredToParameterName@@", None)
    for name, parts in saved.pop("UnpackBigParamInfor@@", {}).items():
        flat = np.concatenate([saved.pop(part) for part in parts["slices"]])
        saved[name] = flat.reshape(parts["OriginShape"])
    arrays = {
        name: value[1] if isinstance(value, tuple) else value for name, value in saved.items()
    }
    # Paddle stores bfloat16 as uint16: the upper half of a float32.
    return {
        name: (array.astype(np.uint32) << 16).view(np.float32)
        if array.dtype == np.uint16
        else array
        for name, array in arrays.items()
    }
