"""The generation side in training: long sequences chunk by chunk, with recurrence memory.

Each layer attends to its memory, the last states that it saw of the same sequence, and to the
chunk so far. Memory carries no gradient, and begins empty for every sequence.
"""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from bernie.checkpoint.config import TowersConfig
from bernie.data.batch import Batch, Ints, ranges
from bernie.model.attention import layout

if TYPE_CHECKING:
    from bernie.model.network import Network


def remembered(config: TowersConfig, block_input: Tensor, block_output: Tensor) -> Tensor:
    """ERNIE-Doc keeps a layer's own output, and Transformer-XL that of the layer below."""
    return (block_output if config.recurrence == "same-layer" else block_input).detach()


def generation_states(network: "Network", batch: Batch) -> Tensor:
    """The generation tower's output at the batch's kept tokens."""
    config = network.towers_config
    chunk_of = batch.positions // config.chunk
    is_kept = np.zeros(len(chunk_of), dtype=bool)
    is_kept[batch.kept] = True
    by_chunk = np.argsort(chunk_of, kind="stable")
    memory: list[Tensor] = []
    states, places = [], []
    for number, tokens in enumerate(np.split(by_chunk, np.cumsum(np.bincount(chunk_of))[:-1])):
        left = batch.lengths[batch.lengths > number * config.chunk] - number * config.chunk
        read = np.flatnonzero(is_kept[tokens])
        # A chunk that no head reads reaches the loss only through memory.
        with torch.set_grad_enabled(torch.is_grad_enabled() and len(read) > 0):
            x = network.embed(batch, tokens, config.chunk)
            x, memory = _run_chunk(network, x, left, memory)
        states.append(x.index_select(0, network.tensor(read)))
        places.append(tokens[read])
    return torch.cat(states).index_select(0, network.tensor(np.argsort(np.concatenate(places))))


def _run_chunk(
    network: "Network", x: Tensor, left: Ints, memory: list[Tensor]
) -> tuple[Tensor, list[Tensor]]:
    """`left` is what remains of each sequence. A layer's memory is [sequences, states, width]."""
    config = network.towers_config
    lengths, going_on = np.minimum(left, config.chunk), left > config.chunk
    held = memory[0].shape[1] if memory else 0
    # Where each sequence's keys lie in [all memory; all tokens]. Their last are the next memory.
    within, owners = ranges(held + lengths), np.repeat(np.arange(len(left)), held + lengths)
    starts = len(left) * held + np.cumsum(lengths) - lengths
    keys = np.where(within < held, owners * held + within, starts[owners] + within - held)
    kept = keys[going_on[owners] & (within >= held + config.chunk - config.memory)]
    key_rows, kept_rows = network.tensor(keys), network.tensor(kept)

    layouts = {
        heads: layout(lengths, held + lengths, heads, x.device, held + ranges(lengths), causal=True)
        for heads in {network.config.attention_heads, config.attention_heads}
    }
    next_memory = []
    for number, (block, tower) in enumerate(network.path("generation")):
        if tower:
            x = tower.enter(x)
        old = memory[number].flatten(0, 1) if memory else x[:0]
        context = torch.cat([old, x]).index_select(0, key_rows) if memory else None
        output = block(x, layouts[block.heads], context=context)
        if len(kept):
            states = torch.cat([old.detach(), remembered(config, x, output)])
            next_memory.append(states.index_select(0, kept_rows).unflatten(0, (going_on.sum(), -1)))
        x = output
    return network.tower("generation").leave(x), next_memory
