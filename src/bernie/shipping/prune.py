"""A student keeps its teacher's depth, and the heads and feed-forward units that matter most.

Each attention and feed-forward branch ends in a linear layer. When units that feed it are removed,
least squares makes the remaining ones stand in for them, as in Optimal Brain Surgeon (Hassibi and
Stork 1993). What is lost is weighed by how much the logits depend on that layer's output.
"""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from bernie.backends.build import build
from bernie.backends.torch import micro_batches
from bernie.checkpoint.load import Checkpoint
from bernie.data.batch import TASK, Sequence
from bernie.nn.hardware import Hardware

WATCHED_TOKENS = 12_000
UNITS_AT_ONCE = 64  # of a feed-forward layer, so that its width suits vector instructions
DAMPING = 0.01


@dataclass
class _Branch:
    feeders: list[str]  # the layers that have a row for each unit
    name: str  # of the last layer, which has a column for each
    last: nn.Linear
    group: int  # units that go together: a head's, or one
    inputs: Tensor  # second moments of the last layer's inputs and a constant 1
    gradients: Tensor  # and of the logits' gradient at its outputs
    origin: Tensor | None = None  # of the inputs: near their mean, or rounding hides their variance

    def watch(self, module: nn.Module, given: tuple[Tensor], output: Tensor) -> None:
        output.register_hook(partial(self._record, given[0].detach()))

    def _record(self, x: Tensor, gradient: Tensor) -> None:
        gradient = gradient.float()
        # Half of the weight goes to the tokens that the logits are sensitive to.
        sway = gradient.square().sum(1, keepdim=True)
        weights = (0.5 + 0.5 * sway / sway.mean().clamp(min=1e-30)).sqrt()
        if self.origin is None:
            self.origin = x.float().mean(0)
        x = nn.functional.pad(x - self.origin, (0, 1), value=1.0) * weights
        self.inputs.addmm_(x.T, x)
        self.gradients.addmm_(gradient.T, gradient)

    def moments(self) -> tuple[Tensor, Tensor]:
        """The inputs' mean and damped covariance."""
        assert self.origin is not None
        moments = self.inputs.double() / self.inputs[-1, -1]
        mean = moments[-1, :-1]
        covariance = moments[:-1, :-1] - mean.outer(mean)
        covariance.diagonal().add_(DAMPING * covariance.diagonal().mean() + 1e-12)
        return mean + self.origin, covariance

    def removals(self) -> list[tuple[float, Tensor]]:
        """Greedily, the cheapest first: what each removal loses, and the units left after it."""
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(self.moments()[1]))
        sizes, directions = torch.linalg.eigh(self.gradients.double())
        weight = (directions * sizes.clamp(min=0).sqrt()).T @ self.last.weight.double()
        left = torch.arange(len(inverse), device=inverse.device)
        at_once = self.group if self.group > 1 else max(1, min(UNITS_AT_ONCE, len(left) // 16))
        steps = []
        while len(left) >= 2 * at_once:
            pick = _cheapest_head if self.group > 1 else _cheapest_units
            gone = torch.zeros_like(left, dtype=torch.bool)
            gone[pick(weight, inverse, at_once)] = True
            kept = ~gone
            pivot, shared = torch.linalg.inv(inverse[gone][:, gone]), inverse[gone][:, kept]
            loss = (weight[:, gone] @ pivot * weight[:, gone]).sum()
            weight = weight[:, kept] - weight[:, gone] @ pivot @ shared
            inverse = inverse[kept][:, kept] - shared.T @ (pivot @ shared)
            left = left[kept]
            steps.append((loss.item(), left))
        return steps

    def refit(self, kept: Tensor) -> tuple[Tensor, Tensor]:
        """The last layer's weight and bias that give the nearest outputs from these units."""
        mean, covariance = self.moments()
        old = self.last.weight.double()
        new = torch.linalg.solve(covariance[kept][:, kept], covariance[kept] @ old.T).T
        return new, self.last.bias + old @ mean - new @ mean[kept]


def _cheapest_head(weight: Tensor, inverse: Tensor, width: int) -> Tensor:
    heads = torch.arange(len(inverse), device=inverse.device).view(-1, width)
    columns, own = weight.T[heads], inverse[heads[:, :, None], heads[:, None]]
    return heads[(columns * torch.linalg.solve(own, columns)).sum((1, 2)).argmin()]


def _cheapest_units(weight: Tensor, inverse: Tensor, count: int) -> Tensor:
    """One by one from a short list: each of two twins is cheap only while the other stays."""
    listed = (weight.square().sum(0) / inverse.diagonal()).argsort(stable=True)[: 3 * count]
    products = (weight[:, listed].T @ weight[:, listed]).cpu().numpy()
    own, taken = inverse[listed][:, listed].cpu().numpy(), np.zeros(len(listed), dtype=bool)
    for _ in range(count):
        free = np.flatnonzero(~taken)
        unit = free[(products.diagonal()[free] / own.diagonal()[free]).argmin()]
        shares, taken[unit] = own[unit] / own[unit, unit], True
        products -= np.outer(shares, products[unit])
        products -= np.outer(products[:, unit], shares)
        own -= np.outer(shares, own[unit])
    return listed[np.flatnonzero(taken)]


class Pruner:
    """Watches a model on some sequences, once, and can then cut it to any size."""

    def __init__(self, model: Checkpoint, sequences: list[Sequence], hardware: Hardware) -> None:
        self.model = model = _with_biases(model)
        network = build(model).eval().requires_grad_(False).to(hardware.device)
        self.branches: list[_Branch] = []
        # Relative attention has further weights for each head, so there the heads all stay.
        encoder = model.spec.encoder
        for number, block in enumerate(network.blocks.each()):
            head = block.heads * encoder.head_width if encoder.relative else encoder.head_width
            for feeders, name, group in [
                (["query", "key", "value"], "attention_out", head),
                (["up", "gate"] if encoder.gated else ["up"], "down", 1),
            ]:
                last, prefix = getattr(block, name), f"blocks.{number}."
                sums = (last.weight.new_zeros(n, n) for n in (last.in_features + 1, encoder.width))
                branch = _Branch([prefix + f for f in feeders], prefix + name, last, group, *sums)
                last.register_forward_hook(branch.watch)
                self.branches.append(branch)
        start = network.embeddings.norm.weight.requires_grad_()
        generator = torch.Generator().manual_seed(0)
        for _, batch in micro_batches(sequences, network, hardware):
            with hardware.autocast():
                logits = network(batch)[TASK]
            # On average, random directions measure the whole Jacobian. No label is needed.
            direction = torch.randn(logits.shape, generator=generator).to(logits)
            torch.autograd.grad(logits, start, direction)
        self.removals = [branch.removals() for branch in self.branches]

    def student(self, share: float) -> Checkpoint:
        """With about this share of the weights in the branches that can be pruned."""
        weights = dict(self.model.weights)
        left = self._kept(share)
        for branch, kept in zip(self.branches, left, strict=True):
            refitted = branch.refit(kept)
            for part, tensor in zip(("weight", "bias"), refitted, strict=True):
                weights[f"{branch.name}.{part}"] = tensor.float().cpu().contiguous()
                for feeder in branch.feeders:
                    weights[f"{feeder}.{part}"] = weights[f"{feeder}.{part}"][kept.cpu()]
        head_width = self.model.spec.encoder.head_width
        if (by_distance := weights.pop("distance_bias.weight", None)) is not None:
            for layer, kept in enumerate(left[::2]):
                columns = kept[::head_width].cpu() // head_width
                weights[f"blocks.{layer}.relative.weight"] = by_distance[:, columns]
        heads = [len(kept) // head_width for kept in left[::2]]
        shapes = tuple(zip(heads, map(len, left[1::2]), strict=True))
        return with_shapes(replace(self.model, weights=weights), shapes).copy()

    def _kept(self, share: float) -> list[Tensor]:
        """Take the removals that lose least for each weight that they save."""
        kept = [torch.arange(b.last.in_features, device=b.inputs.device) for b in self.branches]
        costs = [len(branch.feeders) + 1 for branch in self.branches]  # of a unit
        prunable = (n for n, removals in enumerate(self.removals) if removals)
        excess = (1 - share) * sum(len(kept[n]) * costs[n] for n in prunable)
        queue: list[tuple[float, int, int]] = []

        def offer(n: int, step: int) -> None:
            if step < len(self.removals[n]):
                loss, left = self.removals[n][step]
                heapq.heappush(queue, (loss / ((len(kept[n]) - len(left)) * costs[n]), n, step))

        for n in range(len(kept)):
            offer(n, 0)
        while queue and excess > 0:
            _, n, step = heapq.heappop(queue)
            left = self.removals[n][step][1]
            excess -= (len(kept[n]) - len(left)) * costs[n]
            kept[n] = left
            offer(n, step + 1)
        return kept


def with_shapes(checkpoint: Checkpoint, shapes: Iterable[tuple[int, int]]) -> Checkpoint:
    """The weights must have them already. A model folder does not record them."""
    checkpoint = _with_biases(checkpoint)
    return _with_fields(checkpoint, pruned=tuple(shapes))


def _with_biases(checkpoint: Checkpoint) -> Checkpoint:
    """Zeros where the blocks have none, since a bias makes up for the mean of what is removed."""
    zeros = {
        name.replace(".weight", ".bias"): torch.zeros(len(tensor))
        for name, tensor in checkpoint.weights.items()
        if name.startswith("blocks.") and tensor.ndim == 2 and ".relative." not in name
    }
    lacking = checkpoint.spec.encoder.no_bias
    no_bias = tuple(part for part in lacking if part not in ("attention", "ffn"))
    return _with_fields(replace(checkpoint, weights=zeros | checkpoint.weights), no_bias=no_bias)


def _with_fields(checkpoint: Checkpoint, **fields: object) -> Checkpoint:
    encoder = checkpoint.spec.encoder.model_copy(update=fields)
    return replace(checkpoint, spec=checkpoint.spec.model_copy(update={"encoder": encoder}))
