"""One optimizer step: micro-batches, loss normalisation, clipping and the update."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bernie.accel.cuda_graphs import use_cuda_graphs
from bernie.accel.flash_attention import use_flash_attention
from bernie.accel.process import PageReturner, keep_freed_pages
from bernie.backends.torch import TorchBackend, batch_tokens, loss_counts
from bernie.data.batch import TASK, Floats, LongText, Sequence, leading, pack
from bernie.losses import loss_of
from bernie.nn.encoder import Block
from bernie.nn.hardware import Hardware, on_device
from bernie.nn.loss_sums import loss_sum
from bernie.nn.network import Network
from bernie.training.long_texts import (
    long_texts,
    oversized,
    pooled,
    split_into_passes,
    window_logits,
)
from bernie.training.method import BERT, Method
from bernie.training.muon import Muon
from bernie.training.sampled_softmax import SampledSoftmax
from bernie.training.whole_step import WholeStep

WEIGHT_DECAY = 0.01
MAX_GRAD_NORM = 1.0
FIRST_PASS_ON_CPU = 3  # times the usual size


class Learner:
    """A network with its optimizers, in one process."""

    muon_kind = Muon

    def __init__(
        self,
        network: Network,
        hardware: Hardware,
        freeze_trunk: bool = False,
        method: Method = BERT,
    ) -> None:
        keep_freed_pages(training=True)
        self.pages = PageReturner()
        self.network, self.hardware = network, hardware
        self.frozen, self.dropout = freeze_trunk, 1.0
        self.trunk_states: dict[int, Tensor] = {}  # of a frozen trunk, by the id of a sequence
        self.sharpness: tuple[float, ...] = ()  # of the pooling over a long text's windows
        self.sampled_softmax: SampledSoftmax | None = None
        if freeze_trunk:
            network.embeddings.requires_grad_(False)
            network.blocks.requires_grad_(False)
            network.scale_dropout(1.0, trunk_share=0.0)
        use_flash_attention(network, hardware)
        self.module = self.place(network)
        matrices = _block_matrices(network) if method.muon else []
        self.optimizer = _adamw(network, leave_out=set(matrices))
        dtype = torch.bfloat16 if hardware.precision == "bf16" else torch.float32
        self.muon = self.muon_kind(matrices, WEIGHT_DECAY, dtype) if matrices else None
        scaled = hardware.precision == "fp16"
        self.scaler = torch.amp.GradScaler(hardware.device.type, enabled=scaled)
        # Steps that changed no weight because a gradient was not finite: in all, and in a row.
        self.skipped = torch.zeros(2, device=hardware.device)

    @property
    def optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.optimizer, self.muon] if self.muon else [self.optimizer]

    def scale_head_rate(self, factor: float) -> None:
        for group in self.optimizer.param_groups:
            if group["is_head"]:
                group["factor"] = factor

    def place(self, network: Network) -> Any:
        """Put the network on the device. Returns what a training pass calls."""
        use_cuda_graphs(network.to(self.hardware.device), self.hardware)
        return network

    def backend(self) -> TorchBackend:
        return TorchBackend(self.network, self.hardware)

    @contextmanager
    def predicting(self) -> Iterator[TorchBackend]:
        """The network as it is now, without dropout."""
        self.network.eval()
        yield self.backend()
        self.network.train()

    def step(self, sequences: list[Sequence], lr: float, dropout: float = 1.0) -> Tensor:
        """Learn from these sequences. Returns the sum of each head's mean loss, on the device."""
        if dropout != self.dropout:
            self.dropout = dropout
            self.network.scale_dropout(dropout, trunk_share=0.0 if self.frozen else dropout)
        if self.sampled_softmax:
            with self.sampled_softmax.narrowing(self.network, sequences) as narrowed:
                loss = self.accumulate(narrowed)
        else:
            loss = self.accumulate(sequences)
        gradients = []
        for group in [group for optimizer in self.optimizers for group in optimizer.param_groups]:
            group["lr"] = lr * group["factor"]
            gradients += [p.grad for p in group["params"] if p.grad is not None]
        if gradients:
            self.update(gradients)
        # An idle head then has no gradient, so it gets neither momentum nor decay.
        for optimizer in self.optimizers:
            optimizer.zero_grad(set_to_none=True)
        self.pages.after_step()
        return loss

    def accumulate(self, sequences: list[Sequence]) -> Tensor:
        """Gradients equal those of one big batch, however it is cut."""
        heads, counts = self.network.declared, loss_counts(self.network, sequences)
        total = torch.zeros((), device=self.hardware.device)
        sequences = [sequence for sequence in sequences if sequence.is_read]
        known: dict[LongText, Floats] = {}
        whole_steps: dict[str, WholeStep] = {}
        joint = [name for name in counts if loss_of(heads[name]).whole_step]
        first = self.first_pass(sequences) if joint else []
        if (spread := self.spread_texts(sequences)) or joint:
            with self.predicting() as backend:
                known = window_logits(spread, backend) if spread else {}
                whole_steps = {n: WholeStep(n, heads[n], sequences, first, backend) for n in joint}
        for part in chain(filter(None, [first]), self.passes(sequences[len(first) :])):
            batch, trunk = pack(part), None
            if self.trunk_states:
                trunk = torch.cat([self.trunk_states[id(sequence)] for sequence in part])
                trunk = on_device(trunk, self.hardware.device)
            with self.hardware.autocast():
                outputs = self.module(batch, trunk)
            if self.sharpness:
                centred = loss_of(heads[TASK]).labels == "class"
                outputs[TASK] = pooled(outputs[TASK], part, known, self.sharpness, centred)
            loss = torch.zeros_like(total)
            for name in filter(outputs.__contains__, counts):
                # Popped, so that the backward pass can free a vocabulary's worth of logits.
                if name in whole_steps:
                    loss += whole_steps[name].loss_sum(part, outputs.pop(name)) / counts[name]
                else:
                    own = batch.targets[name]
                    loss += loss_sum(heads[name], own, outputs.pop(name)) / counts[name]
            self.backward(loss)
            total += loss.detach()
        return total

    def first_pass(self, sequences: list[Sequence]) -> list[Sequence]:
        """Under a whole-step loss only this pass is computed once, so a CPU takes a large one."""
        passes = FIRST_PASS_ON_CPU if self.hardware.device.type == "cpu" else 1
        tokens = passes * batch_tokens(self.network, self.hardware)
        return [] if long_texts(sequences) else leading(sequences, tokens)

    def passes(self, sequences: list[Sequence]) -> Iterator[list[Sequence]]:
        return iter(split_into_passes(sequences, batch_tokens(self.network, self.hardware)))

    def spread_texts(self, sequences: list[Sequence]) -> dict[LongText, list[Sequence]]:
        """The long texts whose windows `passes` may part."""
        return oversized(sequences, batch_tokens(self.network, self.hardware))

    def backward(self, loss: Tensor) -> None:
        self.scaler.scale(loss).backward()

    def update(self, gradients: list[Tensor]) -> None:
        for optimizer in self.optimizers:
            self.scaler.unscale_(optimizer)
        norm = torch.nn.utils.get_total_norm(gradients)
        clipping, skip = (norm / MAX_GRAD_NORM).clamp(min=1.0), self.count_if_skipped(norm)
        # The fused kernel divides by `grad_scale` as it goes, which saves clipping its own pass,
        # and leaves the weights alone when `found_inf` is set.
        self.optimizer.grad_scale, self.optimizer.found_inf = clipping, skip  # type: ignore[attr-defined]
        self.optimizer.step()
        if self.muon:
            self.muon.update(clipping, skip)
        self.scaler.update()

    def count_if_skipped(self, norm: Tensor) -> Tensor:
        """1 if gradients of this norm must be skipped, else 0. It does not wait for the device."""
        skip = (~norm.isfinite()).float()
        self.skipped[1] *= skip
        self.skipped += skip
        return skip

    def weights(self) -> dict[str, Tensor]:
        """A copy, on the CPU."""
        return {name: w.to("cpu", copy=True) for name, w in self.network.state_dict().items()}

    def save(self, shards: Path) -> dict[str, Any]:
        """What resuming needs. A learner may write what is too large for that to `shards`."""
        parts = {name: getattr(self, name) for name in ("network", "optimizer", "muon", "scaler")}
        return {name: part.state_dict() for name, part in parts.items() if part}

    def load(self, state: dict[str, Any], shards: Path) -> None:
        for name, part in state.items():
            getattr(self, name).load_state_dict(part)


def _block_matrices(network: Network) -> list[Tensor]:
    blocks = (module for module in network.modules() if isinstance(module, Block))
    return [weight for block in blocks for weight in block.parameters() if weight.ndim == 2]


def _adamw(network: Network, leave_out: set[Tensor]) -> torch.optim.AdamW:
    groups: dict[tuple[float, bool], list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        if parameter not in leave_out:
            decay = WEIGHT_DECAY if parameter.ndim > 1 else 0.0
            groups.setdefault((decay, name.startswith(f"heads.{TASK}.")), []).append(parameter)
    return torch.optim.AdamW(
        [
            {"params": own, "weight_decay": decay, "factor": 1.0, "is_head": is_head}
            for (decay, is_head), own in groups.items()
        ],
        eps=1e-6,
        fused=True,
    )
