"""Weights laid out once for prediction, where training has to leave them as they are."""

import platform

import torch
from torch import Tensor, nn

from bernie.accel.flash_attention import use_flash_attention
from bernie.data.batch import LM
from bernie.nn.encoder import Block
from bernie.nn.hardware import Hardware, fastest_precision
from bernie.nn.heads.vocabulary import VocabularyHead
from bernie.nn.network import Network

_LARGEST_REUSED_BYTES = 2**25 - 2**16
SMALLEST_PACKED = 2**16  # weights; below this, oneDNN's cost per call outweighs its speed


class PackedLinear(nn.Module):
    """In oneDNN's own layout: two or three times as fast on a few rows, about even on many."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight, None)
        self.shift = weight.new_zeros(len(weight)) if bias is None else bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        x = x if x.dtype == self.shift.dtype else x.to(self.shift.dtype)
        return torch.ops.mkldnn._linear_pointwise.default(
            x, self.packed, self.shift, "none", [], ""
        )


def prepare_for_prediction(network: Network, hardware: Hardware, vocabulary: Hardware) -> Network:
    """The last layer of generation may have a precision of its own, that of `vocabulary`."""
    use_flash_attention(network, hardware)
    # glibc keeps freed blocks for reuse only up to the largest that it has yet seen freed. After
    # this one, a pass's tensors need no fresh pages, which take a sixth of a long text's time.
    torch.empty(_LARGEST_REUSED_BYTES, dtype=torch.uint8)
    network.eval().requires_grad_(False).to(hardware.device)
    for module in list(network.modules()):
        if isinstance(module, Block):
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, _fast(child, hardware))
    if isinstance(head := getattr(network.heads, LM, None), VocabularyHead):
        linear = nn.Linear(1, 1, device="meta")
        for name, tensor in zip(("weight", "bias"), head.tied(network), strict=True):
            setattr(linear, name, None if tensor is None else nn.Parameter(tensor, False))
        head.untied = _fast(linear, vocabulary if _packs(linear, vocabulary) else hardware)
    return network


def _fast(linear: nn.Linear, hardware: Hardware) -> nn.Module:
    linear.to(hardware.dtype)  # once, where autocast would do it on every call
    return PackedLinear(linear.weight, linear.bias) if _packs(linear, hardware) else linear


def _packs(linear: nn.Linear, hardware: Hardware) -> bool:
    x86 = platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()
    native = hardware.precision in ("fp32", fastest_precision(hardware.device))
    large = linear.weight.numel() >= SMALLEST_PACKED
    return hardware.device.type == "cpu" and x86 and native and large
