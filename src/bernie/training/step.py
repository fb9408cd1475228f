"""One optimizer step: micro-batches, loss normalisation, clipping and AdamW."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bernie.accel.cuda_graphs import use_cuda_graphs
from bernie.accel.flash_attention import use_flash_attention
from bernie.accel.process import keep_freed_pages
from bernie.backends.torch import TorchBackend, batch_tokens, loss_counts
from bernie.data.batch import TASK, Floats, LongText, Sequence, pack
from bernie.losses import loss_of
from bernie.nn.hardware import Hardware, on_device
from bernie.nn.loss_sums import loss_sum
from bernie.nn.network import Network
from bernie.training.long_texts import oversized, pooled, split_into_passes, window_logits
from bernie.training.whole_step import WholeStep

WEIGHT_DECAY = 0.01
MAX_GRAD_NORM = 1.0


class Learner:
    """A network with its optimizer, in one process."""

    def __init__(self, network: Network, hardware: Hardware, freeze_trunk: bool = False) -> None:
        keep_freed_pages(training=True)
        self.network, self.hardware = network, hardware
        self.frozen, self.dropout = freeze_trunk, 1.0
        self.trunk_states: dict[int, Tensor] = {}  # of a frozen trunk, by the id of a sequence
        self.sharpness: tuple[float, ...] = ()  # of the pooling over a long text's windows
        if freeze_trunk:
            network.embeddings.requires_grad_(False)
            network.blocks.requires_grad_(False)
            network.scale_dropout(1.0, trunk_share=0.0)
        use_flash_attention(network, hardware)
        self.module = self.place(network)
        groups: dict[tuple[float, bool], list[Tensor]] = {}
        for name, parameter in network.named_parameters():
            decay = WEIGHT_DECAY if parameter.ndim > 1 else 0.0
            groups.setdefault((decay, name.startswith(f"heads.{TASK}.")), []).append(parameter)
        self.optimizer = torch.optim.AdamW(
            [
                {"params": parameters, "weight_decay": decay, "factor": 1.0, "is_head": is_head}
                for (decay, is_head), parameters in groups.items()
            ],
            eps=1e-6,
            fused=True,
        )
        scaled = hardware.precision == "fp16"
        self.scaler = torch.amp.GradScaler(hardware.device.type, enabled=scaled)
        # Steps that changed no weight because a gradient was not finite: in all, and in a row.
        self.skipped = torch.zeros(2, device=hardware.device)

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
        loss = self.accumulate(sequences)
        gradients = []
        for group in self.optimizer.param_groups:
            group["lr"] = lr * group["factor"]
            gradients += [p.grad for p in group["params"] if p.grad is not None]
        if gradients:
            self.update(gradients)
        # An idle head then has no gradient, so it gets neither momentum nor decay.
        self.optimizer.zero_grad(set_to_none=True)
        return loss

    def accumulate(self, sequences: list[Sequence]) -> Tensor:
        """Gradients equal those of one big batch, however it is cut."""
        heads, counts = self.network.declared, loss_counts(self.network, sequences)
        total = torch.zeros((), device=self.hardware.device)
        sequences = [sequence for sequence in sequences if sequence.is_read]
        known: dict[LongText, Floats] = {}
        whole_steps: dict[str, WholeStep] = {}
        joint = [name for name in counts if loss_of(heads[name]).whole_step]
        if (spread := self.spread_texts(sequences)) or joint:
            with self.predicting() as backend:
                known = window_logits(spread, backend) if spread else {}
                whole_steps = {n: WholeStep(n, heads[n], sequences, backend) for n in joint}
        for part in self.passes(sequences):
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

    def passes(self, sequences: list[Sequence]) -> Iterator[list[Sequence]]:
        return iter(split_into_passes(sequences, batch_tokens(self.network, self.hardware)))

    def spread_texts(self, sequences: list[Sequence]) -> dict[LongText, list[Sequence]]:
        """The long texts whose windows `passes` may part."""
        return oversized(sequences, batch_tokens(self.network, self.hardware))

    def backward(self, loss: Tensor) -> None:
        self.scaler.scale(loss).backward()

    def update(self, gradients: list[Tensor]) -> None:
        self.scaler.unscale_(self.optimizer)
        norm = torch.nn.utils.get_total_norm(gradients)
        # The fused kernel divides by `grad_scale` as it goes, which saves clipping its own pass,
        # and leaves the weights alone when `found_inf` is set.
        self.optimizer.grad_scale = (norm / MAX_GRAD_NORM).clamp(min=1.0)  # type: ignore[attr-defined]
        self.optimizer.found_inf = self.count_if_skipped(norm)  # type: ignore[attr-defined]
        self.optimizer.step()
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
        parts = ("network", "optimizer", "scaler")
        return {name: getattr(self, name).state_dict() for name in parts}

    def load(self, state: dict[str, Any], shards: Path) -> None:
        for name, part in state.items():
            getattr(self, name).load_state_dict(part)
