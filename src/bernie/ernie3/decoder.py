"""The generation side in prediction: the same blocks, fed a few tokens at a time, with a cache."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from bernie.data.batch import LM, Floats, Ints, Sequence
from bernie.ernie3.memory import remembered
from bernie.ernie3.network import TwoTowerNetwork
from bernie.nn.attention import Layout, attend, attention_bias
from bernie.nn.encoder import Block
from bernie.nn.hardware import Hardware, finite
from bernie.nn.relative import Relative
from bernie.nn.walk import Route, walk

_Index = tuple[slice, slice] | tuple[Tensor, Tensor]


@dataclass
class _Slots:
    """Where the tokens that are being fed go, and what each may look at."""

    rows: slice  # of the cache
    places: _Index  # picks [rows, tokens] of the cache
    shape: tuple[int, ...]  # those two numbers
    keys: int  # places in use, in the fullest row
    distances: Tensor  # [rows, 1, tokens, keys]
    future: Tensor | None  # like `distances`: minus infinity where a key is not yet written


class _LayerCache:
    """Each row holds its memory and then its chunk so far. It is a block's attention layout."""

    slots: _Slots

    def __init__(self, block: Block, rows: int, size: int, hardware: Hardware) -> None:
        assert block.relative is not None
        width, self.heads = block.config.width, block.config.attention_heads
        self.block = block
        # Indexed [row, place, key or value, head], but a head's places lie together.
        shape = (rows, 2, self.heads, size, width // self.heads)
        self.pairs = torch.zeros(shape, dtype=hardware.dtype, device=hardware.device).movedim(3, 1)
        self.states = torch.zeros(rows, size, width, device=hardware.device)  # the memory to be
        self.table = block.relative.table(0, size - 1).contiguous()

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, rate: float, relative: Relative | None
    ) -> Tensor:
        assert relative is not None
        slots = self.slots
        q, k, v = (x.view(*slots.shape, self.heads, -1) for x in (query, key, value))
        self.pairs[slots.places] = torch.stack([k, v], 2)
        q, bias = relative(q.transpose(1, 2), self.table[..., : slots.keys], slots.distances)
        if slots.future is not None:
            bias += slots.future
        k, v = self.pairs[slots.rows, : slots.keys].permute(2, 0, 3, 1, 4).unbind()
        return attend(q, k, v, bias, rate).transpose(1, 2).reshape(query.shape)

    def turn_over(self, row: int, used: int, memory: int) -> None:
        """At a chunk's end, the last states become the memory."""
        if memory:
            states = self.states[row, :memory] = self.states[row, used - memory : used].clone()
            pairs = torch.stack(self.block.keys_values(states), 1)
            self.pairs[row, :memory] = pairs.view(memory, 2, self.heads, -1)

    def select(self, rows: Tensor) -> None:
        self.pairs, self.states = self.pairs.movedim(1, 3)[rows].movedim(3, 1), self.states[rows]


class CachedDecoder(Route):
    """Time and memory for a token are the same however long the text has grown."""

    def __init__(self, network: TwoTowerNetwork, hardware: Hardware, rows: int) -> None:
        self.network, self.hardware, self.config = network, hardware, network.towers_config
        size = self.config.memory + self.config.chunk
        self.stages = network.stages("generation")
        blocks = [stage for stage in self.stages if isinstance(stage, Block)]
        with torch.inference_mode(), hardware.autocast():
            self.caches = [_LayerCache(block, rows, size, hardware) for block in blocks]
        widths = sum(block.config.width for block in blocks)
        self.capacity = min(max(2**25 // (size * widths), 32), 256)
        # By row: states in memory, tokens in the chunk, and the last token's type.
        self.held, self.position, self.type_ids = np.zeros((3, rows), dtype=np.int64)

    @torch.inference_mode()
    def read_all(self, sequences: list[Sequence]) -> Floats:
        lasts, first = [], 0
        with self.hardware.autocast():
            for _, group in groupby(sequences, len):
                (states,) = deque(self._chunks(first, alike := list(group)), maxlen=1)
                lasts.append(states.unflatten(0, (len(alike), -1))[:, -1])
                first += len(alike)
            return self._logits(torch.cat(lasts)).float().cpu().numpy()

    @torch.inference_mode()
    def negative_log_likelihood(self, row: int, sequence: Sequence, targets: Ints) -> float:
        total, labels = 0.0, self.network.tensor(targets.astype(np.int64))
        with self.hardware.autocast():
            for states in self._chunks(row, [sequence]):
                own, labels = labels[: len(states)], labels[len(states) :]
                logits = self._logits(states).float()
                total += torch.nn.functional.cross_entropy(logits, own, reduction="sum").item()
        return total

    @torch.inference_mode()
    def step(self, tokens: Ints) -> Floats:
        with self.hardware.autocast():
            states = self._feed(slice(0, len(tokens)), tokens[:, None], self.type_ids[:, None])
            return self._logits(states).float().cpu().numpy()

    @torch.inference_mode()
    def select(self, rows: Ints) -> None:
        index = self.network.tensor(rows)
        for cache in self.caches:
            cache.select(index)
        self.held, self.position = self.held[rows], self.position[rows]
        self.type_ids = self.type_ids[rows]

    def _chunks(self, first: int, sequences: list[Sequence]) -> Iterator[Tensor]:
        """Start rows afresh, from the `first` on, with sequences of one length."""
        rows = slice(first, first + len(sequences))
        ids, type_ids = np.array([(s.ids, s.type_ids) for s in sequences]).swapaxes(0, 1)
        self.held[rows] = self.position[rows] = 0
        self.type_ids[rows] = type_ids[:, -1]
        for start in range(0, ids.shape[1], self.config.chunk):
            own = slice(start, start + self.config.chunk)
            yield self._feed(rows, ids[:, own], type_ids[:, own])

    def _logits(self, states: Tensor) -> Tensor:
        return finite(self.network.apply_head(LM, states))

    def _feed(self, rows: slice, ids: Ints, type_ids: Ints) -> Tensor:
        """[rows, tokens] that fit in each row's chunk. Returns their final states, packed."""
        network, config = self.network, self.config
        for row in rows.start + np.flatnonzero(self.position[rows] == config.chunk):
            used = int(self.held[row]) + config.chunk
            self.held[row], self.position[row] = min(used, config.memory), 0
            for cache in self.caches:
                cache.turn_over(row, used, int(self.held[row]))
        positions = self.position[rows, None] + np.arange(ids.shape[1])
        places = self.held[rows, None] + positions
        self.position[rows] += ids.shape[1]
        keys = int(places.max()) + 1
        distances = (places[:, :, None] - np.arange(keys))[:, None]
        index: _Index = rows, slice(first := keys - ids.shape[1], keys)
        if places.min() < first:  # the rows are unequally full, so slices do not serve
            numbers = np.arange(rows.start, rows.stop)[:, None]
            index = network.tensor(numbers), network.tensor(places)
        self.slots = _Slots(
            rows,
            index,
            ids.shape,
            keys,
            network.tensor(np.maximum(distances, 0)),
            attention_bias(distances < 0, self.hardware.device),
        )
        inputs = np.array([ids, positions, type_ids, np.zeros_like(ids)], dtype=np.int64)
        x = network.embeddings(*network.tensor(inputs.reshape(4, -1)), None)
        return walk(self.stages, x, self)

    def layout(self, layer: int, block: Block, last: bool) -> Layout:
        self.caches[layer].slots = self.slots
        return self.caches[layer]

    def remember(self, layer: int, x: Tensor, output: Tensor) -> None:
        states = remembered(self.config, x, output).view(*self.slots.shape, -1)
        self.caches[layer].states[self.slots.places] = states
