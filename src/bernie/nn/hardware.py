"""Which device and number format to run in, and how tensors and memory are handled there."""

import math
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import torch
from numpy.typing import NDArray

from bernie.errors import BernieError
from bernie.nn.cores import keep_within_quota, share_cores
from bernie.options import RunOptions

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str

    @classmethod
    def choose(cls, options: RunOptions) -> "Hardware":
        keep_within_quota()
        device = _device(options.device)
        return cls(
            device, fastest_precision(device) if options.precision == "auto" else options.precision
        )

    @property
    def dtype(self) -> torch.dtype:
        return _DTYPES[self.precision]

    @property
    def batch_tokens(self) -> int:
        """Tokens in one pass: enough for full speed. More would only take memory."""
        if self.device.type == "cpu":
            return 2048 if self.precision != "fp32" else 1280
        memory = torch.cuda.get_device_properties(self.device).total_memory
        return int(min(32768, max(2048, memory // 2**21)))

    def autocast(self) -> AbstractContextManager[object]:
        """Around every pass of the model."""
        if (kind := self.device.type) == "cpu":
            share_cores()
        return in_fp32(kind) if self.precision == "fp32" else torch.autocast(kind, self.dtype)

    def __str__(self) -> str:
        return f"{self.device} in {self.precision}"


def in_fp32(device: str) -> AbstractContextManager[object]:
    casting = torch.is_autocast_enabled(device)
    return torch.autocast(device, enabled=False) if casting else nullcontext()


def _device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    gpus = [f"cuda:{i}" for i in range(torch.cuda.device_count())]
    available = ["cpu", "cuda", *gpus] if gpus else ["cpu"]
    if name not in available:
        raise BernieError(
            f"--device {name} is not on this machine. It has: {', '.join(available)}."
        )
    return torch.device(name)


def fastest_precision(device: torch.device) -> str:
    if device.type == "cuda":
        return "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp16"
    # Without these instructions bf16 is emulated, many times slower than fp32.
    cpu = torch.cpu.get_capabilities()
    native = cpu.get("avx512_bf16") or cpu.get("amx_bf16")
    # The second check fails where oneDNN is held to an older instruction set.
    return "bf16" if native and torch.ops.mkldnn._is_mkldnn_bf16_supported() else "fp32"


def on_device(values: NDArray | torch.Tensor, device: torch.device) -> torch.Tensor:
    """From pinned memory, so that the host goes on to the next batch while the device works."""
    tensor = torch.as_tensor(values)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def finite(outputs: torch.Tensor) -> torch.Tensor:
    if not math.isfinite(outputs.sum(dtype=torch.float32).item()):
        raise BernieError(
            "The model's outputs are not finite. Try --precision fp32, or a lower --lr."
        )
    return outputs
