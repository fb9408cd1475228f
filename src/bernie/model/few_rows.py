"""A module's own `forward`, for inputs so small that each call costs more than its arithmetic."""

import copy
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.nn import functional

from bernie.model.inference import PackedLinear

Layer = Callable[[Tensor], Tensor]

_PANEL = 16  # output columns
_SMALL = 2**18  # weights; above this, oneDNN's cost per call no longer shows
# Packed weights never change, so their copies are kept: by first layer and number of layers.
_COPIES: WeakKeyDictionary[nn.Module, dict[int, Layer]] = WeakKeyDictionary()


def direct(module: nn.Module, **replaced: Layer) -> Any:
    """A stand-in for `module(...)` that spares `nn.Module`'s look-ups and hooks, at any depth."""
    if isinstance(module, nn.LayerNorm):
        shape, weight, bias, eps = module.normalized_shape, module.weight, module.bias, module.eps
        return lambda x: torch.layer_norm(x, shape, weight, bias, eps)
    outputs, inputs = _packed_shape(module)
    if 0 < outputs * inputs <= _SMALL:
        return _in_panels([module], _PANEL)
    if outputs > 8 * inputs:  # the vocabulary: a panel for each core is fastest
        return _in_panels([module], -(-outputs // torch.get_num_threads()))
    twin = copy.copy(module)
    vars(twin).update(module.named_parameters(recurse=False))
    for name, child in module.named_children():
        vars(twin)[name] = replaced.get(name) or direct(child)
    return twin.forward


def side_by_side(*layers: nn.Module) -> Layer:
    """Linear layers on one input, their outputs joined: as one product, where they are small."""
    if all(0 < outputs * inputs <= _SMALL for outputs, inputs in map(_packed_shape, layers)):
        return _in_panels(list(layers), _PANEL)
    calls = [direct(layer) for layer in layers]
    return lambda x: torch.cat([call(x) for call in calls], 1)


def _packed_shape(module: nn.Module) -> tuple[int, ...]:
    in_fp32 = isinstance(module, PackedLinear) and module.packed.dtype == torch.float32
    return tuple(module.packed.shape) if in_fp32 else (0, 0)  # type: ignore[arg-type]


def _in_panels(layers: list[Any], columns: int) -> Layer:
    """One row as a batch of narrow products, which read a copy of the weights in order."""
    copies = _COPIES.setdefault(layers[0], {})
    if len(layers) in copies:
        return copies[len(layers)]
    weight = torch.cat([layer.packed.to_dense() for layer in layers])
    bias = torch.cat([layer.shift for layer in layers])
    # A copy, since the layer itself would keep its own entry in `_COPIES` alive.
    whole = PackedLinear(weight, bias) if len(layers) > 1 else copy.copy(layers[0])
    outputs, spare = len(bias), -len(bias) % columns
    panels = functional.pad(weight, (0, 0, 0, spare)).unflatten(0, (-1, columns)).mT.contiguous()
    bias, count = functional.pad(bias, (0, spare)).view(-1, 1, columns), len(panels)

    def forward(x: Tensor) -> Tensor:
        if x.shape[0] > 1:
            return whole.forward(x)
        product = torch.baddbmm(bias, x.expand(count, -1, -1), panels).view(1, -1)
        return product[:, :outputs] if spare else product

    return copies.setdefault(len(layers), forward)
