"""Attention over packed sequences: the only place that knows where one ends and the next begins."""

from dataclasses import dataclass
from itertools import repeat
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from bernie.data.batch import Ints
from bernie.nn.dropout import dropout
from bernie.nn.hardware import in_fp32, on_device
from bernie.nn.relative import Relative

# Takes a score out of the softmax. Being finite, it cannot leave a padding query with no key at
# all, and int8 calibration and half precision can take it.
HIDDEN_SCORE = -1e4
# Scores that a bucket may waste on padding before a further bucket's fixed cost is the lesser.
_SPARE_SCORES = {"cpu": 20_000, "cuda": 8_000_000}
# More would not fit the cache, and the allocator would fetch fresh pages for them in every layer.
_SCORES_AT_ONCE = 2**21
# Not cuDNN's kernel, which is compiled anew for every shape.
_GPU_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Layout(Protocol):
    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, rate: float, relative: Relative | None
    ) -> Tensor:
        """[queries, width] from [queries, width] and twice [keys, width], with dropout `rate`."""


def layout(
    queries: Ints,
    keys: Ints,
    heads: int,
    device: torch.device,
    places: Ints | None = None,
    causal: bool = False,
    radius: int | None = None,
) -> Layout:
    """How to attend, given each sequence's number of queries and of keys.

    Relative, causal and local attention also need `places`: where each query stands among its keys.
    With a `radius`, a query sees only the keys that are at most so far from it.
    """
    if places is None and len({*queries.tolist()}) == len({*keys.tolist()}) == 1:
        return EqualLengths(len(keys), heads)
    return Buckets(queries, keys, heads, device, places, causal, radius)


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, rate: float) -> Tensor:
    """On [sequences, heads, length, head width]. `bias` is added to the scores."""
    if bias is not None:
        bias = bias.to(query.dtype)
    if query.is_cuda:
        with sdpa_kernel(_GPU_KERNELS):
            return functional.scaled_dot_product_attention(query, key, value, bias, rate)
    half = query.dtype != torch.float32
    if not rate and query.requires_grad and half:
        # In half precision, the fused kernel's backward pass takes nine times as long.
        with in_fp32("cpu"):
            return attend(query.float(), key.float(), value.float(), bias, rate).to(query.dtype)
    if not rate and not (half and _has_many_scores(query, key)):
        return functional.scaled_dot_product_attention(query, key, value, bias)
    # The fused CPU kernel has no dropout, and multiplies half precision at half of oneDNN's speed.
    at_once = max(1, _SCORES_AT_ONCE // (query.shape[1:3].numel() * key.shape[2]))
    if not rate and len(query) > at_once:
        biases = repeat(bias) if bias is None or len(bias) == 1 else bias.split(at_once)
        parts = zip(*(x.split(at_once) for x in (query, key, value)), biases, strict=False)
        return torch.cat([attend(q, k, v, own, rate) for q, k, v, own in parts])
    scores = (query * query.shape[-1] ** -0.5) @ key.mT
    if bias is not None:
        scores += bias
    return dropout(scores.softmax(-1), rate, training=True) @ value


def _has_many_scores(query: Tensor, key: Tensor) -> bool:
    """Enough to pay for oneDNN's kernels, which a decoder's growing cache would need anew."""
    return query.shape[2] > 1 and query.shape[:3].numel() * key.shape[2] > 40_000


@dataclass
class EqualLengths:
    """The packed tokens already form a rectangle."""

    sequences: int
    heads: int

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, rate: float, relative: Relative | None
    ) -> Tensor:
        shape = (self.sequences, -1, self.heads, query.shape[-1] // self.heads)
        q, k, v = (x.view(shape).transpose(1, 2) for x in (query, key, value))
        return attend(q, k, v, None, rate).transpose(1, 2).reshape(query.shape)


class Buckets:
    """Sequences of about the same length form a rectangle, padded for this one operation."""

    def __init__(
        self,
        queries: Ints,
        keys: Ints,
        heads: int,
        device: torch.device,
        places: Ints | None,
        causal: bool,
        radius: int | None = None,
    ) -> None:
        groups = _group(queries, keys, _SPARE_SCORES.get(device.type, 0) // heads)
        self.keys = _Slots(keys, groups, heads, device)
        self.queries = self.keys if queries is keys else _Slots(queries, groups, heads, device)
        self.longest = int(keys.max())
        self.lowest = 0 if causal else 1 - self.longest  # of the distances
        self.biases: list[Tensor | None] = []
        self.distances: list[tuple[slice, Tensor]] = []  # a bucket's part of the table, and columns
        for group, rows in zip(groups, self.queries.rows, strict=True):
            count = int(keys[group].max())
            bias = attention_bias((np.arange(count) >= keys[group, None])[:, None, None], device)
            if places is not None:
                # These are as large as the scores, so they are made where they are used.
                slots = np.arange(count)[None] if queries is keys else places[rows] * (rows >= 0)
                own = on_device(slots, device)
                distances = own[:, None, :, None] - torch.arange(count, device=device)
                if causal:
                    bias = torch.where(distances < 0, -torch.inf, 0.0 if bias is None else bias)
                if radius is not None:
                    far = (distances.abs_() > radius) * HIDDEN_SCORE
                    bias = far if bias is None else bias + far
                else:
                    lowest = max(self.lowest, 1 - count)
                    part = slice(lowest - self.lowest, count - self.lowest)
                    self.distances.append((part, (distances - lowest).clamp_(min=0)))
            self.biases.append(bias)

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, rate: float, relative: Relative | None
    ) -> Tensor:
        parts = self.queries.spread(query), self.keys.spread(key), self.keys.spread(value)
        table = relative.table(self.lowest, self.longest - 1) if relative else None
        results = []
        for number, (q, k, v, bias) in enumerate(zip(*parts, self.biases, strict=True)):
            if relative and table is not None:
                own, columns = self.distances[number]
                q, by_position = relative(q, table[..., own], columns)
                bias = by_position if bias is None else by_position + bias
            results.append(attend(q, k, v, bias, rate))
        return self.queries.collect(results).view(query.shape)


def _group(queries: Ints, keys: Ints, spare: int) -> list[list[int]]:
    groups: list[list[int]] = []
    most_queries = most_keys = real = 0
    order = np.argsort(-keys, kind="stable")
    for i, q, k in zip(order.tolist(), queries[order].tolist(), keys[order].tolist(), strict=True):
        most_queries, real = max(most_queries, q), real + q * k
        if groups and (len(groups[-1]) + 1) * most_queries * most_keys - real <= spare:
            groups[-1].append(i)
        else:
            groups.append([i])
            most_queries, most_keys, real = q, k, q * k
    return groups


def attention_bias(hidden: NDArray[np.bool_], device: torch.device) -> Tensor | None:
    """The bias that takes these scores out of the softmax."""
    if not hidden.any():
        return None
    bias = np.where(hidden, np.float32("-inf"), np.float32(0))
    return on_device(bias, device)


class _Slots:
    """Moves each head's slice of each token between the packed order and the buckets."""

    def __init__(
        self, lengths: Ints, groups: list[list[int]], heads: int, device: torch.device
    ) -> None:
        starts = np.cumsum(lengths) - lengths
        self.heads = heads
        self.rows = []  # by bucket, [sequences, length]: the packed row in each slot, or -1
        for group in groups:
            steps = np.arange(max(1, lengths[group].max()))
            self.rows.append(
                np.where(steps < lengths[group, None], starts[group, None] + steps, -1)
            )
        self.shapes = [(len(rows), heads, rows.shape[1]) for rows in self.rows]
        parts = [(rows[:, None] * heads + np.arange(heads)[:, None]).ravel() for rows in self.rows]
        self.sizes = [len(part) for part in parts]
        source = np.concatenate(parts)
        filled = np.flatnonzero(source >= 0)
        slot = np.empty_like(filled)
        slot[source[filled]] = filled
        self.source, self.slot, self.padding = (
            on_device(index, device) for index in (source.clip(0), slot, np.flatnonzero(source < 0))
        )

    def spread(self, packed: Tensor) -> list[Tensor]:
        rows = packed.view(len(packed) * self.heads, -1)
        parts = _Gather.apply(rows, self.source, self.slot, None).split(self.sizes)
        return [part.view(*shape, -1) for part, shape in zip(parts, self.shapes, strict=True)]

    def collect(self, buckets: list[Tensor]) -> Tensor:
        rows = torch.cat([bucket.flatten(0, 2) for bucket in buckets])
        return _Gather.apply(rows, self.slot, self.source, self.padding)


class _Gather(torch.autograd.Function):
    """Reorders rows. Padding carries no gradient, so the backward pass is a gather as well."""

    @staticmethod
    def forward(
        ctx: Any, rows: Tensor, index: Tensor, back: Tensor, unread: Tensor | None
    ) -> Tensor:
        ctx.back, ctx.unread = back, unread
        return rows.index_select(0, index)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        grad = grad.index_select(0, ctx.back)
        if ctx.unread is not None:
            grad.index_fill_(0, ctx.unread, 0)
        return grad, None, None, None
