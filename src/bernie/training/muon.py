"""Muon (Jordan et al. 2024): momentum whose update of a matrix is made orthogonal, so that weak
directions learn as fast as strong ones.

torch's own always multiplies in bf16, which many CPUs only emulate. It also takes one matrix at a
time, and cannot skip a step without waiting for the GPU.
"""

from collections import defaultdict
from collections.abc import Iterator

import torch
from torch import Tensor

MOMENTUM = 0.95
ITERATIONS, COEFFICIENTS = 5, (3.4445, -4.7750, 2.0315)
ADAM_RMS = 0.2  # updates get the size of AdamW's, so that one rate suits both (Liu et al. 2025)
_AT_ONCE = 2**24  # numbers in a stack of matrices, which bounds the memory of a step


def orthogonalised(stack: Tensor) -> Tensor:
    """[matrices, rows, columns], with singular values moved near 1 by Newton-Schulz iteration."""
    if stack.shape[1] > stack.shape[2]:
        return orthogonalised(stack.mT).mT
    a, b, c = COEFFICIENTS
    x = stack / stack.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    for _ in range(ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay, "factor": 1.0})
        self.dtype = dtype

    @torch.no_grad()
    def update(self, grad_scale: Tensor, skip: Tensor) -> None:
        """Gradients are divided by `grad_scale`. Where `skip` is 1, nothing changes."""
        (group,) = self.param_groups
        for matrices in self._stacks():
            gradients = torch.stack([m.grad for m in matrices if m.grad is not None])
            gradients = gradients.div_(grad_scale).nan_to_num_(0, 0, 0)
            buffers = [self.momentum(matrix) for matrix in matrices]
            momentum = torch.stack(buffers)
            momentum += (gradients - momentum) * ((1 - MOMENTUM) * (1 - skip))
            for buffer, new in zip(buffers, momentum.unbind(), strict=True):
                buffer.copy_(new)
            nesterov = gradients.lerp_(momentum, MOMENTUM).to(self.dtype)
            size = ADAM_RMS * max(nesterov.shape[1:]) ** 0.5
            change = torch.stack(matrices).mul_(group["weight_decay"])
            change.add_(self.direction(nesterov), alpha=size).mul_(group["lr"] * (1 - skip))
            torch._foreach_sub_(matrices, change.unbind())

    def direction(self, stack: Tensor) -> Tensor:
        return orthogonalised(stack)

    def momentum(self, matrix: Tensor) -> Tensor:
        if not (state := self.state[matrix]):
            state["momentum"] = torch.zeros_like(matrix)
        return state["momentum"]

    def _stacks(self) -> Iterator[list[Tensor]]:
        """Matrices of one shape. Those of an idle tower have no gradient, and stay as they are."""
        by_shape = defaultdict(list)
        for matrix in self.param_groups[0]["params"]:
            if matrix.grad is not None:
                by_shape[matrix.shape].append(matrix)
        for shape, matrices in by_shape.items():
            count = max(1, _AT_ONCE // shape.numel())
            yield from (matrices[i : i + count] for i in range(0, len(matrices), count))
