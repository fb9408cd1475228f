"""Baidu's released ERNIE models: BERT, and from version 2.0 on a task embedding."""

from typing import TYPE_CHECKING, Any

from bernie.families.base import UnsupportedSetting
from bernie.families.bert import Bert

if TYPE_CHECKING:
    from bernie.checkpoint.config import EncoderConfig


class Ernie(Bert):
    model_type = tensor_prefix = "ernie"
    class_prefix = "Ernie"

    def read_config(self, config: dict[str, Any]) -> dict[str, Any]:
        if config.get("pool_act", "tanh") != "tanh":  # PaddleNLP's
            raise UnsupportedSetting("pool_act")
        return super().read_config(config)

    def write_config(self, encoder: "EncoderConfig") -> dict[str, Any]:
        tasks = {"use_task_id": True, "task_type_vocab_size": encoder.tasks}
        return super().write_config(encoder) | (tasks if encoder.tasks else {"use_task_id": False})
