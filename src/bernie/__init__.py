"""BERT and ERNIE for Chinese and English: pre-train, fine-tune and predict."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bernie.errors import BernieError

if TYPE_CHECKING:
    from bernie.data.result_files import write_results
    from bernie.predictor import Predictor, load
    from bernie.shipping.compression import compress
    from bernie.shipping.export import export
    from bernie.training.comparison.compare import compare
    from bernie.training.finetune import finetune
    from bernie.training.inspect import inspect
    from bernie.training.pretrain import pretrain

__all__ = [
    "BernieError",
    "Predictor",
    "compare",
    "compress",
    "export",
    "finetune",
    "inspect",
    "load",
    "pretrain",
    "write_results",
]

# Imported on first use, since torch alone takes seconds.
_MODULES = {
    "Predictor": "bernie.predictor",
    "load": "bernie.predictor",
    "compare": "bernie.training.comparison.compare",
    "compress": "bernie.shipping.compression",
    "export": "bernie.shipping.export",
    "finetune": "bernie.training.finetune",
    "inspect": "bernie.training.inspect",
    "pretrain": "bernie.training.pretrain",
    "write_results": "bernie.data.result_files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'bernie' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
