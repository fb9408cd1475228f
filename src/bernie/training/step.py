"""One optimizer step: micro-batches, loss normalisation, clipping and AdamW."""

from typing import Any

import torch
from torch import Tensor

from bernie.backends.torch import loss_counts, micro_batches
from bernie.data.batch import TASK, Sequence
from bernie.model.hardware import Hardware, keep_freed_pages
from bernie.model.losses import loss_sum
from bernie.model.network import Network

WEIGHT_DECAY = 0.01
MAX_GRAD_NORM = 1.0
TASK_HEAD_LR = 10.0  # a fine-tuning head starts from noise, on an encoder that is already good


class Learner:
    """A network with its optimizer."""

    def __init__(self, network: Network, hardware: Hardware, freeze_trunk: bool = False) -> None:
        keep_freed_pages()
        self.network = network.to(hardware.device)
        self.hardware = hardware
        self.frozen, self.dropout = freeze_trunk, 1.0
        self.trunk_states: dict[int, Tensor] = {}  # of a frozen trunk, by the id of a sequence
        if freeze_trunk:
            network.embeddings.requires_grad_(False)
            network.blocks.requires_grad_(False)
            network.scale_dropout(1.0, trunk_share=0.0)
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, parameter in network.named_parameters():
            decay = WEIGHT_DECAY if parameter.ndim > 1 else 0.0
            factor = TASK_HEAD_LR if name.startswith(f"heads.{TASK}.") else 1.0
            groups.setdefault((decay, factor), []).append(parameter)
        self.optimizer = torch.optim.AdamW(
            [
                {"params": parameters, "weight_decay": decay, "factor": factor}
                for (decay, factor), parameters in groups.items()
            ],
            eps=1e-6,
            fused=True,
        )
        self.scaler = torch.amp.GradScaler(
            hardware.device.type, enabled=hardware.precision == "fp16"
        )

    def step(self, sequences: list[Sequence], lr: float, dropout: float = 1.0) -> Tensor:
        """Learn from these sequences. Returns the sum of each head's mean loss, on the device."""
        if dropout != self.dropout:
            self.dropout = dropout
            self.network.scale_dropout(dropout, trunk_share=0.0 if self.frozen else dropout)
        loss = self.accumulate(sequences)
        gradients = [p.grad for p in self.network.parameters() if p.grad is not None]
        if not gradients:
            return loss
        for group in self.optimizer.param_groups:
            group["lr"] = lr * group["factor"]
        self.scaler.unscale_(self.optimizer)
        norm = torch.nn.utils.get_total_norm(gradients)
        # The fused kernel divides by `grad_scale` as it goes, which saves clipping its own pass,
        # and leaves the weights alone when `found_inf` is set.
        self.optimizer.grad_scale = (norm / MAX_GRAD_NORM).clamp(min=1.0)  # type: ignore[attr-defined]
        self.optimizer.found_inf = (~norm.isfinite()).float()  # type: ignore[attr-defined]
        self.optimizer.step()
        self.scaler.update()
        # An idle head then has no gradient, so it gets neither momentum nor decay.
        self.optimizer.zero_grad(set_to_none=True)
        return loss

    def accumulate(self, sequences: list[Sequence]) -> Tensor:
        """Gradients equal those of one big batch, however it is cut."""
        network = self.network
        counts = loss_counts(network, sequences)
        total = torch.zeros((), device=self.hardware.device)
        for indices, batch in micro_batches(sequences, network, self.hardware):
            trunk = None
            if self.trunk_states:
                parts = [self.trunk_states[id(sequences[i])] for i in indices]
                trunk = torch.cat(parts).to(self.hardware.device, non_blocking=True)
            with self.hardware.autocast():
                outputs = network(batch, trunk)
            loss = torch.stack(
                [
                    loss_sum(network.declared[name], batch.reads[name], logits) / counts[name]
                    for name, logits in outputs.items()
                    if name in counts
                ]
            ).sum()
            del outputs
            self.scaler.scale(loss).backward()
            total += loss.detach()
        return total

    def state_dict(self) -> dict[str, Any]:
        return {
            name: getattr(self, name).state_dict() for name in ("network", "optimizer", "scaler")
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in state.items():
            getattr(self, name).load_state_dict(part)
