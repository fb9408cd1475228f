"""The PyTorch back end, for prediction and for validation during training."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from bernie.accel.packed_weights import prepare_for_prediction
from bernie.accel.process import dismiss_helper_threads
from bernie.backends.build import build
from bernie.checkpoint.load import Checkpoint
from bernie.data.backend import Sums
from bernie.data.batch import LM, Batch, Floats, Ints, Sequence, Target, pack, split_by_tokens
from bernie.ernie3.decoder import CachedDecoder
from bernie.ernie3.network import TwoTowerNetwork
from bernie.nn.hardware import Hardware, finite
from bernie.nn.loss_sums import loss_count, sequence_sums
from bernie.nn.network import Network
from bernie.options import RunOptions

# Below these widths, a CPU loses more on casts and calls than it gains from bf16.
NARROWEST_HALF, NARROWEST_HALF_DECODER = 128, 257


class TorchBackend:
    def __init__(self, network: Network, hardware: Hardware, fixed: bool = False) -> None:
        self.network = network
        self.hardware = hardware
        self.fixed = fixed  # no training follows, which could not use what inference mode makes

    @classmethod
    def for_prediction(cls, checkpoint: Checkpoint, options: RunOptions) -> "TorchBackend":
        spec, hardware = checkpoint.spec, Hardware.choose(options)
        vocabulary = hardware  # whose one product is large enough to gain at any width
        least = NARROWEST_HALF_DECODER if LM in spec.heads else NARROWEST_HALF
        narrow = spec.encoder.width < least
        if narrow and hardware.device.type == "cpu" and options.precision == "auto":
            hardware = replace(hardware, precision="fp32")
        network = prepare_for_prediction(build(checkpoint), hardware, vocabulary)
        return cls(network, hardware, fixed=True)

    def decoder(self, rows: int) -> CachedDecoder:
        assert isinstance(self.network, TwoTowerNetwork)
        return CachedDecoder(self.network, self.hardware, rows)

    def run(self, sequences: list[Sequence], head: str) -> list[Floats]:
        results: dict[int, Floats] = {}
        for indices, batch, outputs in self._passes(sequences):
            rows = outputs[head].float().cpu().numpy()
            if self.network.declared[head].per_sequence:
                parts = list(rows[:, None])
            else:
                ends = batch.targets[head].counts.cumsum().tolist()
                parts = [rows[start:end] for start, end in pairwise([0, *ends])]
            results.update(zip(indices.tolist(), parts, strict=True))
        return [results[i] for i in range(len(sequences))]

    def measure(self, sequences: list[Sequence]) -> dict[str, dict[str, float]]:
        sums = self.sums(sequences)
        return {
            name: {key: float(own.sum()) / count for key, own in sums[name].items()}
            for name, count in loss_counts(self.network, sequences).items()
        }

    def sums(self, sequences: list[Sequence]) -> Sums:
        sums: Sums = defaultdict(lambda: defaultdict(lambda: np.zeros(len(sequences))))
        for indices, batch, outputs in self._passes(sequences):
            for name, logits in outputs.items():
                owners = [i for i in indices if name in sequences[i].targets]
                scores = sequence_sums(self.network.declared[name], batch.targets[name], logits)
                for key, values in scores.items():
                    sums[name][key][owners] = values
        return {name: dict(scores) for name, scores in sums.items()}

    def _passes(self, sequences: list[Sequence]) -> Iterator[tuple[Ints, Batch, dict[str, Tensor]]]:
        for indices, batch in micro_batches(sequences, self.network, self.hardware):
            with (
                torch.inference_mode() if self.fixed else torch.no_grad(),
                self.hardware.autocast(),
            ):
                outputs = self.network(batch)
            yield indices, batch, {name: finite(rows) for name, rows in outputs.items()}


def leave_cores_to(thread: Executor) -> None:
    """This thread then computes alone, so that no second team of helpers slows that one's."""
    dismiss_helper_threads()
    thread.submit(torch.get_num_threads).result()  # a thread keeps the number that it first sees
    torch.set_num_threads(1)


def batch_tokens(network: Network, hardware: Hardware) -> int:
    """A narrow model takes more tokens in a pass, for about the same bytes per layer."""
    return hardware.batch_tokens * max(768, network.config.width) // network.config.width


def micro_batches(
    sequences: list[Sequence], network: Network, hardware: Hardware
) -> Iterator[tuple[Ints, Batch]]:
    for indices in split_by_tokens(sequences, batch_tokens(network, hardware)):
        batch = pack([sequences[i] for i in indices])
        if len(batch.output_rows):
            yield indices, batch


def loss_counts(network: Network, sequences: list[Sequence]) -> dict[str, float]:
    """The denominator of each head's mean loss. Idle heads are left out."""
    targets: dict[str, list[Target]] = defaultdict(list)
    for sequence in sequences:
        for name, target in sequence.targets.items():
            targets[name].append(target)
    counts = {name: loss_count(network.declared[name], own) for name, own in targets.items()}
    return {name: count for name, count in counts.items() if count}
