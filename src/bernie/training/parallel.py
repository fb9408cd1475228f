"""A step across processes: PyTorch's DDP, or FSDP2 for a model too large for one device."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed.checkpoint as dcp
from torch import Tensor
from torch.distributed._composable import checkpoint
from torch.distributed.checkpoint.state_dict import StateDictOptions, get_model_state_dict
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, distribute_tensor
from torch.nn.parallel import DistributedDataParallel

from bernie.backends.torch import TorchBackend, batch_tokens
from bernie.data.batch import LongText, Sequence, Target, split_by_tokens
from bernie.nn.encoder import Block
from bernie.nn.hardware import Hardware
from bernie.nn.network import Network
from bernie.training.long_texts import long_texts
from bernie.training.method import BERT, Method
from bernie.training.muon import Muon, orthogonalised
from bernie.training.step import MAX_GRAD_NORM, Learner
from bernie.training.world import SharedBackend, World


class Replicated(Learner):
    """Every rank builds the whole step, takes a share of it, and holds the whole model."""

    def __init__(
        self,
        network: Network,
        hardware: Hardware,
        freeze_trunk: bool,
        world: World,
        method: Method = BERT,
    ) -> None:
        self.world = world
        super().__init__(network, hardware, freeze_trunk, method)

    def place(self, network: Network) -> Any:
        # Objectives take turns, so some heads are idle in most steps.
        return DistributedDataParallel(super().place(network), find_unused_parameters=True)

    def backend(self) -> TorchBackend:
        return SharedBackend(super().backend(), self.world)

    def passes(self, sequences: list[Sequence]) -> Iterator[list[Sequence]]:
        """Every rank makes the same number of passes, through the same weights."""
        budget = batch_tokens(self.network, self.hardware)
        shares = [[sequences[i] for i in share] for share in self.world.share(sequences)]
        splits = [split_by_tokens(share, budget) for share in shares]
        own, count = splits[self.world.rank], max(map(len, splits))
        fillers = self._fillers(sequences)
        for number in range(count):
            indices: list[int] = own[number].tolist() if number < len(own) else []
            with self.module.no_sync() if self._defers(number, count) else nullcontext():
                yield [shares[self.world.rank][i] for i in indices] + fillers

    def first_pass(self, sequences: list[Sequence]) -> list[Sequence]:
        return []  # each rank needs the rows of all others beforehand

    def spread_texts(self, sequences: list[Sequence]) -> dict[LongText, list[Sequence]]:
        return long_texts(sequences)  # any may be dealt to several ranks

    def _defers(self, number: int, count: int) -> bool:
        return number < count - 1

    def _fillers(self, sequences: list[Sequence]) -> list[Sequence]:
        """For each head of the step, the shortest input that reaches it, with no weight."""
        fillers, towers = {}, self.network.spec.towers
        for sequence in sorted(sequences, key=len):
            for name, target in sequence.targets.items():
                if target.labels is None or not len(target.labels):
                    continue
                places = np.zeros(1, dtype=np.int64)
                if towers and self.network.side_of(name) == "generation":
                    places = np.arange(0, len(sequence), towers.chunk)  # each chunk of the longest
                ids = np.zeros(places[-1] + 1, dtype=np.int64)
                labels = np.repeat(target.labels[:1], len(places), axis=0)
                targets = {name: Target(places, labels, weight=0.0)}
                fillers[name, sequence.roles] = Sequence(ids, ids, targets, 0, sequence.roles)
        return list(fillers.values())

    def backward(self, loss: Tensor) -> None:
        super().backward(loss * self.world.size)  # PyTorch averages over ranks, and a sum is wanted


class ShardedMuon(Muon):
    def direction(self, stack: Tensor) -> Tensor:
        """A matrix can only be made orthogonal whole, so each rank gathers it."""
        assert isinstance(stack, DTensor)
        whole = orthogonalised(stack.full_tensor()).contiguous()
        return distribute_tensor(whole, stack.device_mesh, stack.placements, src_data_rank=None)


class Sharded(Replicated):
    """Each rank holds a slice of every tensor, and recomputes a block's activations."""

    muon_kind = ShardedMuon

    def place(self, network: Network) -> Any:
        mesh = init_device_mesh(self.hardware.device.type, (self.world.size,))
        for block in [module for module in network.modules() if isinstance(module, Block)]:
            checkpoint(block)
            fully_shard(block, mesh=mesh)
        return fully_shard(network, mesh=mesh, reshard_after_forward=True)

    def backend(self) -> TorchBackend:
        """A pass gathers weights from all ranks, so all must make the same passes."""
        return TorchBackend(self.network, self.hardware)

    def _defers(self, number: int, count: int) -> bool:
        return False  # unreduced gradients would take the whole model's memory

    def update(self, gradients: list[Tensor]) -> None:
        norm: Any = torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRAD_NORM)
        if not (skip := self.count_if_skipped(norm.full_tensor())):
            self.optimizer.step()
            if self.muon:
                self.muon.update(torch.ones_like(skip), skip)

    def weights(self) -> dict[str, Tensor]:
        """Whole, on the first rank alone."""
        options = StateDictOptions(full_state_dict=True, cpu_offload=True)
        return dict(get_model_state_dict(self.network, options=options))  # type: ignore[arg-type]

    def save(self, shards: Path) -> dict[str, Any]:
        try:
            dcp.save(self._tensors(), checkpoint_id=shards)
        except dcp.CheckpointException as error:
            raise OSError(f"Cannot write {shards}") from error
        return {}

    def load(self, state: dict[str, Any], shards: Path) -> None:
        try:
            dcp.load(self._tensors(), checkpoint_id=shards)
        except dcp.CheckpointException as error:
            raise OSError(f"Cannot read {shards}") from error

    def _tensors(self) -> dict[str, Any]:
        """Loaded in place. A weight with no gradient so far gets its starting state."""
        tensors: dict[str, Any] = {}
        matrices = set(self.muon.param_groups[0]["params"] if self.muon else ())
        for name, parameter in self.network.named_parameters():
            if self.muon and parameter in matrices:
                momentum = self.muon.momentum(parameter)
                tensors[name] = {"momentum": momentum, "weight": parameter.detach()}
            elif parameter.requires_grad:
                state = self.optimizer.state[parameter]
                if not state:
                    state["step"] = torch.zeros((), device=self.hardware.device)
                    state |= {key: torch.zeros_like(parameter) for key in ("exp_avg", "exp_avg_sq")}
                tensors[name] = state | {"weight": parameter.detach()}
        return tensors
