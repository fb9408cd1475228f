"""The generation side in training: long sequences chunk by chunk, with recurrence memory.

Each layer attends to its memory, the last states that it saw of the same sequence, and to the
chunk so far. Memory carries no gradient, and begins empty for every sequence.
"""

import numpy as np
import torch
from torch import Tensor

from bernie.checkpoint.config import TowersConfig
from bernie.data.batch import Batch, Ints, ranges
from bernie.nn import attention
from bernie.nn.attention import Layout
from bernie.nn.encoder import Block
from bernie.nn.network import Network
from bernie.nn.walk import Route, walk


def remembered(config: TowersConfig, block_input: Tensor, block_output: Tensor) -> Tensor:
    """ERNIE-Doc keeps a layer's own output, and Transformer-XL that of the layer below."""
    return (block_output if config.recurrence == "same-layer" else block_input).detach()


def generation_states(network: Network, config: TowersConfig, batch: Batch) -> Tensor:
    """The generation tower's output at the batch's output rows."""
    chunk_of = batch.positions // config.chunk
    is_output = np.zeros(len(chunk_of), dtype=bool)
    is_output[batch.output_rows] = True
    by_chunk = np.argsort(chunk_of, kind="stable")
    memory: list[Tensor] = []
    states, places = [], []
    for number, tokens in enumerate(np.split(by_chunk, np.cumsum(np.bincount(chunk_of))[:-1])):
        left = batch.lengths[batch.lengths > number * config.chunk] - number * config.chunk
        read = np.flatnonzero(is_output[tokens])
        route = _ChunkRoute(network, config, left, memory)
        # A chunk that no head reads reaches the loss only through memory.
        with torch.set_grad_enabled(torch.is_grad_enabled() and len(read) > 0):
            x = network.embed(batch, tokens, config.chunk)
            x = walk(network.stages("generation"), x, route)
        memory = route.next_memory
        states.append(x.index_select(0, network.tensor(read)))
        places.append(tokens[read])
    return torch.cat(states).index_select(0, network.tensor(np.argsort(np.concatenate(places))))


class _ChunkRoute(Route):
    """`left` is what remains of each sequence. A layer's memory is [sequences, states, width]."""

    def __init__(
        self, network: Network, config: TowersConfig, left: Ints, memory: list[Tensor]
    ) -> None:
        self.config, self.memory, self.device = config, memory, network.device
        self.next_memory: list[Tensor] = []
        self.layouts: dict[int, Layout] = {}  # by number of heads
        lengths, going_on = np.minimum(left, config.chunk), left > config.chunk
        held = memory[0].shape[1] if memory else 0
        self.lengths, self.held, self.going_on = lengths, held, int(going_on.sum())
        # Where each sequence's keys lie in [all memory; all tokens]. The last are the next memory.
        within, owners = ranges(held + lengths), np.repeat(np.arange(len(left)), held + lengths)
        starts = len(left) * held + np.cumsum(lengths) - lengths
        keys = np.where(within < held, owners * held + within, starts[owners] + within - held)
        kept = keys[going_on[owners] & (within >= held + config.chunk - config.memory)]
        self.key_rows, self.kept_rows = network.tensor(keys), network.tensor(kept)

    def layout(self, layer: int, block: Block, last: bool) -> Layout:
        if (heads := block.heads) not in self.layouts:
            lengths, held = self.lengths, self.held
            self.layouts[heads] = attention.layout(
                lengths, held + lengths, heads, self.device, held + ranges(lengths), causal=True
            )
        return self.layouts[heads]

    def split(self, layer: int, x: Tensor, last: bool) -> tuple[Tensor, Tensor | None]:
        return x, self._after_memory(layer, x, self.key_rows) if self.memory else None

    def remember(self, layer: int, x: Tensor, output: Tensor) -> None:
        if len(self.kept_rows):
            states = self._after_memory(layer, remembered(self.config, x, output), self.kept_rows)
            self.next_memory.append(states.unflatten(0, (self.going_on, -1)))

    def _after_memory(self, layer: int, x: Tensor, rows: Tensor) -> Tensor:
        old = self.memory[layer].flatten(0, 1) if self.memory else x[:0]
        return torch.cat([old, x]).index_select(0, rows)
