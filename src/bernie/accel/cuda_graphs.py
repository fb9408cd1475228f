"""Training passes through a stack as CUDA graphs.

At BERT's sizes a GPU finishes each kernel before Python has launched the next. A graph launches a
whole pass at once, but fixes its shapes, so a batch is padded to one of a few token counts.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from bernie.accel.flash_attention import Ragged, suits
from bernie.data.batch import Ints
from bernie.nn.encoder import Block, Stack
from bernie.nn.hardware import Hardware, on_device
from bernie.nn.network import Network
from bernie.nn.walk import Route, walk

_WIDEST = 1024  # wider layers keep the device busy anyway, and need the memory


def use_cuda_graphs(network: Network, hardware: Hardware) -> None:
    if suits(network.config, hardware) and network.config.width <= _WIDEST:
        network.fast_blocks = CudaGraphs(network.blocks, hardware)


@dataclass
class _FixedRoute(Route):
    """Every block has the one layout, whose tensors a graph reads at fixed addresses."""

    ragged: Ragged

    def layout(self, layer: int, block: Block, last: bool) -> Ragged:
        return self.ragged


def _rounded(count: int, least_step: int, bits: int) -> int:
    """Up to a number with so many significant bits."""
    step = max(least_step, 2 ** (count.bit_length() - bits))
    return -(-count // step) * int(step)


class _Weights:
    """Those of one number format: the real ones, the graphs' copies, and the copies' gradients."""

    def __init__(self, pairs: list[tuple[nn.Parameter, nn.Parameter]]) -> None:
        self.real: list[Tensor] = [real for real, _ in pairs]
        self.copies: list[Tensor] = [copy for _, copy in pairs]
        self.flat = self.copies[0].new_empty(sum(copy.numel() for copy in self.copies))

    def gradients(self) -> list[Tensor]:
        """New tensors, since the next pass overwrites `flat`."""
        flat = self.flat.to(torch.float32, copy=True)
        return list(torch._utils._unflatten_dense_tensors(flat, self.real))


class CudaGraphs:
    """Each pass must be followed by its backward pass: all graphs share one pool of memory."""

    def __init__(self, stack: Stack, hardware: Hardware) -> None:
        self.blocks, self.hardware, self.copy = stack.each(), hardware, deepcopy(stack)
        for module in self.copy.modules():
            if isinstance(module, nn.Linear):
                module.to(hardware.dtype)
        pairs = list(zip(stack.parameters(), self.copy.parameters(), strict=True))
        self.weights = [
            _Weights([pair for pair in pairs if pair[1].dtype == dtype])
            for dtype in (hardware.dtype, torch.float32)
        ]
        self.stream = torch.cuda.Stream(hardware.device)
        self.rates = self.blocks[0].rate, self.blocks[0].attention_rate
        self.limits = (0, 0, 0)  # tokens, sequences, and the longest of them
        self.by_tokens: dict[int, tuple[torch.cuda.CUDAGraph, torch.cuda.CUDAGraph]] = {}

    def __call__(self, x: Tensor, lengths: Ints) -> Tensor | None:
        """The stack's output, or nothing while the dropout rates, which graphs fix, are moving."""
        rates = self.blocks[0].rate, self.blocks[0].attention_rate
        if rates != self.rates:
            self.rates, self.limits = rates, (0, 0, 0)
            self.by_tokens.clear()
            return None
        tokens, longest = _rounded(len(x), 64, 4), _rounded(int(lengths.max()), 128, 4)
        # The padding is cut into sequences too, or attention would leave its rows unwritten.
        ends = np.concatenate([[0], np.cumsum(lengths), np.arange(len(x), tokens, longest)[1:]])
        needed = tokens, _rounded(len(ends), 16, 2), longest
        if (limits := tuple(np.maximum(needed, self.limits).tolist())) != self.limits:
            self._grow(limits, x)
        if tokens not in self.by_tokens:
            self.by_tokens[tokens] = self._capture(tokens)
        ends = np.pad(ends, (0, len(self.ends) - len(ends)), constant_values=tokens)
        self.ends.copy_(on_device(ends.astype(np.int32), x.device))
        real = (weight for weights in self.weights for weight in weights.real)
        return _GraphedPass.apply(self, tokens, x, *real)

    def _grow(self, limits: tuple[int, ...], like: Tensor) -> None:
        """Start a new pool, so that it is no larger than its largest graph needs."""
        self.by_tokens.clear()
        tokens, sequences, longest = self.limits = limits  # type: ignore[assignment]
        self.pool = torch.cuda.graph_pool_handle()
        self.below, self.above = (like.new_zeros(tokens, like.shape[1]) for _ in range(2))
        steps = torch.arange(sequences + 1, dtype=torch.int32, device=like.device)
        self.ends = (steps * longest).clamp(max=tokens)
        for block in self.copy.each():
            block.rate, block.attention_rate = self.rates
        torch.cuda.empty_cache()
        # Libraries set themselves up on a stream's first call, which a capture does not allow.
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream), torch.random.fork_rng([like.device]):
            self._forward(tokens)()
        torch.cuda.current_stream().wait_stream(self.stream)

    def _capture(self, tokens: int) -> tuple[torch.cuda.CUDAGraph, torch.cuda.CUDAGraph]:
        graphs = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        # In the default mode, a call from NCCL's watchdog thread would spoil the capture.
        settings = self.pool, self.stream, "thread_local"
        with torch.cuda.graph(graphs[0], *settings):
            backward = self._forward(tokens)
        with torch.cuda.graph(graphs[1], *settings):
            backward()
        return graphs

    def _forward(self, tokens: int) -> Callable[[], None]:
        """From states `below` to states `above`. What it returns takes gradients back down."""
        with torch.no_grad():
            for weights in self.weights:
                torch._foreach_copy_(weights.copies, weights.real)
        longest, head_width = self.limits[2], self.copy.config.head_width
        layout = Ragged(self.ends, self.ends, longest, longest, head_width)
        x = self.below[:tokens].detach().requires_grad_()
        y = walk(self.copy.each(), x, _FixedRoute(layout))
        self.above[:tokens] = y.detach()

        @torch.autocast("cuda", enabled=False)
        def backward() -> None:
            copies = [copy for weights in self.weights for copy in weights.copies]
            gradients = iter(torch.autograd.grad(y, [x, *copies], self.above[:tokens]))
            self.below[:tokens] = next(gradients)
            for weights in self.weights:
                torch.cat([next(gradients).flatten() for _ in weights.copies], out=weights.flat)

        return backward


class _GraphedPass(torch.autograd.Function):
    """The weights are arguments, so that their gradients accumulate, and reach DDP, as usual."""

    @staticmethod
    def forward(ctx: Any, graphs: CudaGraphs, tokens: int, x: Tensor, *weights: Tensor) -> Tensor:
        ctx.graphs, ctx.tokens = graphs, tokens
        return _run(graphs.by_tokens[tokens][0], x, graphs.below, graphs.above)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        graphs = ctx.graphs
        below = _run(graphs.by_tokens[ctx.tokens][1], gradient, graphs.above, graphs.below)
        return None, None, below, *(g for weights in graphs.weights for g in weights.gradients())


def _run(graph: torch.cuda.CUDAGraph, rows: Tensor, source: Tensor, target: Tensor) -> Tensor:
    source[: len(rows)] = rows
    source[len(rows) :].zero_()
    graph.replay()
    return target[: len(rows)].clone()
