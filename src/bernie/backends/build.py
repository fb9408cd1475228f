"""From a checkpoint to a network, with every tensor accounted for."""

import math

import psutil
import torch
from torch import Tensor

from bernie.checkpoint.load import Checkpoint
from bernie.ernie3.network import TwoTowerNetwork
from bernie.errors import BernieError
from bernie.nn.network import Network

INIT_STD = 0.02


def build(checkpoint: Checkpoint) -> Network:
    """The network takes over the checkpoint's tensors. Fresh parts draw on torch's generator."""
    with torch.device("meta"):
        kind = TwoTowerNetwork if checkpoint.spec.towers else Network
        network = kind(checkpoint.spec, len(checkpoint.tokenizer))
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    size, memory = 4 * sum(map(math.prod, shapes.values())), psutil.virtual_memory().total
    if size > memory:
        raise BernieError(
            f"The weights of {checkpoint.name} alone take {size / 2**30:.0f} GiB, and this machine "
            f"has {memory / 2**30:.0f}. Choose a smaller model."
        )
    weights = checkpoint.weights | {
        name: _initial(name, shape)
        for name, shape in shapes.items()
        if name not in checkpoint.weights and name.startswith(checkpoint.fresh)
    }
    faults = [f"lacks {name}" for name in shapes if name not in weights]
    for name, tensor in weights.items():
        if name not in shapes:
            faults.append(f"has an unexpected tensor {name}")
        elif tensor.shape != shapes[name]:
            faults.append(f"has {name} of shape {list(tensor.shape)}, not {list(shapes[name])}")
    if faults:
        more = f" (and {len(faults) - 1} more like it)" if len(faults) > 1 else ""
        raise BernieError(
            f"{checkpoint.name}: the weights do not fit the config. The file {faults[0]}{more}.\n"
            "Copy or download the model again, with its own config.json."
        )
    network.load_state_dict(weights, assign=True)
    return network


def _initial(name: str, shape: torch.Size) -> Tensor:
    if name.endswith("bias"):
        return torch.zeros(shape)
    if name.endswith("norm.weight"):
        return torch.ones(shape)
    return torch.nn.init.trunc_normal_(torch.empty(shape), 0, INIT_STD, -2 * INIT_STD, 2 * INIT_STD)
