"""The encoder as a shared trunk, under a tower for understanding and one for generation."""

from typing import cast

from torch import Tensor, nn

from bernie.checkpoint.config import EncoderConfig, Side, TowersConfig
from bernie.data.batch import Batch
from bernie.ernie3.memory import generation_states
from bernie.nn.encoder import Stack
from bernie.nn.network import Network
from bernie.nn.walk import Stage


class Tower(nn.Module):
    def __init__(self, trunk: EncoderConfig, config: TowersConfig) -> None:
        super().__init__()
        self.bridged = config.bridge
        if config.bridge:
            self.bridge_norm = nn.LayerNorm(trunk.width, trunk.norm_eps)
            self.bridge = nn.Linear(trunk.width, config.width, bias=False)
        self.blocks = Stack(config.stack(trunk))
        self.final_norm = nn.LayerNorm(config.width, trunk.norm_eps) if trunk.pre_norm else None

    def enter(self, x: Tensor) -> Tensor:
        return self.bridge(self.bridge_norm(x)).float() if self.bridged else x

    def leave(self, x: Tensor) -> Tensor:
        return self.final_norm(x) if self.final_norm else x


class TwoTowerNetwork(Network):
    @property
    def towers_config(self) -> TowersConfig:
        assert self.spec.towers is not None
        return self.spec.towers

    def add_upper_layers(self) -> None:
        config = self.towers_config
        self.towers = nn.ModuleDict({side: Tower(self.config, config) for side in config.sides})

    def tower(self, side: Side) -> Tower:
        return cast(Tower, self.towers[side])

    def upper_stages(self, side: Side) -> list[Stage]:
        tower = self.tower(side)
        return [tower.enter, *tower.blocks.each(), tower.leave]

    def output_states(self, side: Side, batch: Batch, trunk: Tensor | None) -> Tensor:
        if side == "generation":
            return generation_states(self, self.towers_config, batch)
        return super().output_states(side, batch, trunk)
